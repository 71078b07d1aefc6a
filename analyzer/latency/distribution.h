/* A set of durations, in bounded memory. A zeroed one is empty. */
#pragma once

#include "formats/base/vector.h"

#define DURATION_POWERS 65

/* In nanoseconds. */
struct duration_summary {
	uint64_t count, total, mean, least, median, p99, most;
	uint64_t summed; /* the part of @total that came as sums, and is in no other figure */
	bool is_rounded; /* the median and p99 are only within 0.4% */
	/* Item n counts those from 2^(n-1) up to but not including 2^n. Item 0 counts zeros. */
	uint64_t by_power[DURATION_POWERS];
};

struct distribution {
	uint64_t count, total, least, most, summed;
	VECTOR(uint64_t) values; /* every one, until there are many */
	uint64_t *buckets; /* from then on */
};

must_check struct pp_error *distribution_add(struct distribution *set, uint64_t duration);
must_check struct pp_error *distribution_merge(struct distribution *set,
					       const struct distribution *more);
/* Percentiles are by nearest rank: the least value that so large a share does not exceed. */
void distribution_summarize(struct distribution *set, struct duration_summary *out);
void distribution_deinit(struct distribution *set);
