/* Waits for locks, in the layout of perf lock contention. */
#pragma once

#include "analyzer/latency/lock_summary.h"
#include "formats/io/output.h"

#define MOST_LOCK_COLUMNS 5

struct lock_style {
	enum lock_figure columns[MOST_LOCK_COLUMNS];
	size_t column_count;
	size_t most_rows; /* 0 for all */
};

must_check struct pp_error *put_lock_contention(struct output *output,
						const struct lock_summary *summary,
						const struct lock_style *style);
