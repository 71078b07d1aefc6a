/* What lies at a sample's data address: which object, which variable, and which cache line. */
#pragma once

#include "analyzer/memory/per_cpu.h"
#include "analyzer/walk/sample.h"
#include "formats/perf/topology.h"

struct data_namer {
	struct analysis *analysis;
	struct topology topology;
	uint32_t line_size; /* of the target's caches; a power of two */
	pthread_mutex_t lock; /* of @variables and @lacking */
	struct variable_namer variables;
	struct hash_table lacking; /* the objects whose data had no image to name it */
	struct per_cpu_areas per_cpu;
};

struct data_name {
	const struct object *object; /* NULL if no map covers the address */
	const struct variable_name *variable; /* NULL if it has no name */
	const struct per_cpu_area *area; /* if it is one CPU's copy; else NULL */
	bool is_inferred;
};

/* Equal for two accesses only if they touch the same memory, whatever their processes call it. */
struct line_identity {
	enum line_owner {
		LINE_OF_KERNEL,
		LINE_OF_PROCESS,
		LINE_SHARED,
	} owner;
	int32_t pid; /* of LINE_OF_PROCESS; else 0 */
	uint64_t position;
};

/* It may walk the capture. Call data_namer_deinit() after a failure too. */
must_check struct pp_error *data_namer_init(struct data_namer *namer, struct analysis *analysis);
/* A zeroed one may be passed. */
void data_namer_deinit(struct data_namer *namer);

/* These take a sample as the walk gave it, on any thread. */
must_check struct pp_error *data_name_at(struct data_namer *namer, const struct sample *sample,
					 uint64_t runtime_addr, struct data_name *out);
struct line_identity data_line_of(const struct sample *sample, uint32_t line_size);

/* After the walk: tells of missing images that no warning about frames covers. */
void data_namer_warn(const struct data_namer *namer);

/* The path, and whose copy it is. @name has a variable. */
void data_name_put(struct buffer *out, const struct data_name *name);

/* Whether @capture is from perf mem record or perf c2c record, or has the same fields. */
bool capture_has_latencies(const struct capture *capture);
/* Fails unless its samples say which accesses they are. */
must_check struct pp_error *check_has_accesses(const struct capture *capture, const char *recorder);
