/* Address ranges that come and go. Filled, then finished, then read-only. A zeroed one is empty. */
#pragma once

#include "analyzer/image/object.h"

#define MOST_RANGE_HITS 8

struct timed_range {
	uint64_t start, end;
	uint64_t time; /* it holds from then until the next with the same start */
	void *value; /* NULL ends the one before */
	uint64_t reach; /* the highest end so far */
};

struct range_history {
	VECTOR(struct timed_range) ranges;
};

must_check struct pp_error *range_history_add(struct range_history *history, uint64_t start,
					      uint64_t end, uint64_t time, void *value);
must_check struct pp_error *range_history_finish(struct range_history *history);
void range_history_deinit(struct range_history *history);

/*
 * The values of the ranges around @addr at @time: the newest first, then the nearest. Returns how
 * many, and narrows @valid to the time over which they are the same.
 */
size_t range_history_find(const struct range_history *history, uint64_t addr, uint64_t time,
			  struct time_span *valid, void *values[MOST_RANGE_HITS]);
