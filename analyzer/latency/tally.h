/* The running figures that perf's own summaries print. A zeroed tally is empty. */
#pragma once

#include <math.h>

#include "analyzer/intervals/interval.h"

struct tally {
	uint64_t count, total, least, most;
	uint64_t most_begin; /* when the longest began */
	double squares;
};

static inline void tally_add(struct tally *tally, const struct interval *interval)
{
	uint64_t length = interval_length(interval);

	tally->least = tally->count++ ? MIN(tally->least, length) : length;
	tally->total += length;
	tally->squares += (double)length * (double)length;
	if (unlikely(length > tally->most)) {
		tally->most = length;
		tally->most_begin = interval->begin;
	}
}

static inline uint64_t tally_mean(const struct tally *tally)
{
	return tally->count ? tally->total / tally->count : 0;
}

/* What perf calls stddev: the standard error of the mean, as a percentage of the mean. */
static inline double tally_error_percent(const struct tally *tally)
{
	double count = (double)tally->count, total = (double)tally->total;

	if (tally->count < 2 || !tally->total)
		return 0;
	return 100 * sqrt(fmax(tally->squares * count / (total * total) - 1, 0) / (count - 1));
}
