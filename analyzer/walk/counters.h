/*
 * A sample with PERF_SAMPLE_READ stands for one sample of each counter in it, whose period is how
 * far that counter moved since it was last read. So these must be read in time order.
 */
#pragma once

#include "analyzer/walk/merge.h"

struct counter_change {
	const struct merged_record *record;
	const struct perf_event *event;
	uint64_t amount;
};

typedef VECTOR(struct counter_change) counter_change_vector;

struct counters {
	const struct capture *capture;
	bool are_read; /* by any event */
	struct hash_table last_values;
	struct arena arena;
};

void counters_init(struct counters *counters, const struct capture *capture);
void counters_deinit(struct counters *counters);

/* Refills @changes with those of the next @batch. A counter that stood still has none. */
must_check struct pp_error *counters_read(struct counters *counters,
					  const struct merged_batch *batch,
					  counter_change_vector *changes);
