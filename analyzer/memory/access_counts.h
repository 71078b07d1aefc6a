/* Sampled accesses, counted by what they were and by where they were served. */
#pragma once

#include "formats/perf/perf_sample.h"

enum access_count {
	COUNT_RECORDS,
	COUNT_LOCKED,
	COUNT_BLOCKED_BY_DATA,
	COUNT_BLOCKED_BY_ADDRESS,
	COUNT_UNMAPPED, /* its code or its data is in no map */
	COUNT_NEITHER, /* no load and no store */
	COUNT_LOADS,
	COUNT_LOADS_WITHOUT_ADDRESS,
	COUNT_LOAD_MISSES,
	/* Where a load was served: at most one of these. */
	COUNT_L1,
	COUNT_FILL_BUFFER,
	COUNT_L2,
	COUNT_LAST_CACHE,
	COUNT_LOCAL_HITM,
	COUNT_REMOTE_CACHE,
	COUNT_REMOTE_HITM,
	COUNT_LOCAL_RAM,
	COUNT_REMOTE_RAM,
	COUNT_IO,
	COUNT_UNCACHED_LOADS,
	/* What else it says. */
	COUNT_LOCAL_PEER,
	COUNT_REMOTE_PEER,
	COUNT_SHARED_IN_RAM,
	COUNT_EXCLUSIVE_IN_RAM,
	COUNT_STORES,
	COUNT_STORES_WITHOUT_ADDRESS,
	COUNT_STORE_L1_HITS,
	COUNT_STORE_L1_MISSES,
	COUNT_STORES_WITHOUT_LEVEL,
	COUNT_UNCACHED_STORES,
	ACCESS_COUNTS,
};

/* A set of them. */
typedef uint64_t access_kinds;

#define KINDS_OF_HITM (BIT(COUNT_LOCAL_HITM) | BIT(COUNT_REMOTE_HITM))
#define KINDS_OF_PEER (BIT(COUNT_LOCAL_PEER) | BIT(COUNT_REMOTE_PEER))

struct access_counts {
	uint64_t of[ACCESS_COUNTS];
};

uint64_t access_sum(const struct access_counts *counts, access_kinds kinds);

void access_add(struct access_counts *counts, access_kinds kinds);

/* All that @sample counts as, apart from COUNT_UNMAPPED. */
access_kinds access_kinds_of(const struct perf_sample *sample);
