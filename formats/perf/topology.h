/* The target's CPUs, caches and memory nodes. Few commands need them, so they are read on demand.
 */
#pragma once

#include "formats/perf/features.h"

struct cpu_place {
	int32_t core, die, socket; /* -1 if unknown */
};

struct numa_node {
	uint32_t number;
	uint64_t total_kib, free_kib;
	const char *cpus;
};

struct cpu_cache {
	uint32_t level, line_size;
	const char *type, *size, *cpus;
};

struct memory_node {
	uint64_t number, size;
	const char *blocks; /* as in 0-11,32 */
};

struct core_type {
	const char *name, *cpus;
};

/* What the capture lacks is empty. */
struct topology {
	string_vector sockets, dies, cores; /* the CPUs that share each */
	VECTOR(struct cpu_place) cpus;
	VECTOR(struct numa_node) nodes;
	VECTOR(struct cpu_cache) caches;
	VECTOR(struct memory_node) memory;
	uint64_t block_size;
	VECTOR(struct core_type) core_types;
	const char *damaged; /* the name of a feature that was cut short, or NULL */
	struct arena arena;
};

/* @out needs topology_deinit(), also on failure. */
must_check struct pp_error *topology_read(const struct features *features, bool big_endian,
					  struct topology *out);
void topology_deinit(struct topology *topology);

#define auto_topology cleanup(topology_deinit)

#define NO_NODE UINT32_MAX

/* Each gives NO_NODE if the capture does not say. */
uint32_t topology_node_of_cpu(const struct topology *topology, uint32_t cpu);
uint32_t topology_node_of_memory(const struct topology *topology, uint64_t physical_addr);

/* Of the first cache for data: a power of two, or 0 if the capture does not say. */
uint32_t topology_line_size(const struct topology *topology);
