/* What --header -I adds. */
#pragma once

#include "formats/base/json.h"
#include "formats/perf/topology.h"

/* perf prints these three parts between other lines of the header. */
void put_topology_cpus(struct buffer *out, const struct topology *topology);
void put_topology_caches(struct buffer *out, const struct topology *topology);
void put_topology_memory(struct buffer *out, const struct topology *topology);

void put_topology_json(struct json *json, const struct topology *topology);
