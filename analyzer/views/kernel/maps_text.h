/* The places of the kernel and its modules, as text or JSON. */
#pragma once

#include "analyzer/kernel/space/kernel_map.h"
#include "formats/base/buffer.h"

void put_map_regions(struct buffer *out, const struct kernel_map *map);
void put_map_sections(struct buffer *out, const struct kernel_map *map);
void put_map_json(struct buffer *out, const struct kernel_map *map, bool with_sections);
