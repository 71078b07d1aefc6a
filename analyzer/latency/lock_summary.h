/* Waits for locks by caller, by thread or by lock: what perf lock contention sums up. */
#pragma once

#include "analyzer/intervals/names.h"
#include "analyzer/latency/tally.h"
#include "analyzer/profile/classes.h"
#include "analyzer/session/filter.h"

enum lock_grouping {
	LOCKS_BY_CALLER,
	LOCKS_BY_THREAD,
	LOCKS_BY_ADDRESS,
};

enum lock_figure {
	LOCK_CONTENDED,
	LOCK_WAIT_TOTAL,
	LOCK_WAIT_MAX,
	LOCK_WAIT_MIN,
	LOCK_AVG_WAIT,
};

struct lock_options {
	const struct filter *filter;
	enum lock_grouping grouping;
	enum lock_figure order;
	string_vector types; /* as "rwsem" or "rwsem:W"; none for all */
	string_vector locks; /* symbols or addresses; likewise */
};

struct lock_row {
	struct tally waits;
	const char *type;
	const char *name; /* of the caller, the thread or the lock */
	uint64_t number; /* the thread's id or the lock's address */
};

/* A zeroed summary is empty. */
struct lock_summary {
	const struct lock_options *options;
	VECTOR(struct lock_row) rows; /* the largest first */
	struct class_table classes;
	struct interval_namer namer;
};

must_check struct pp_error *lock_summary_build(struct analysis *analysis,
					       const struct lock_options *options,
					       struct lock_summary *out);
void lock_summary_deinit(struct lock_summary *summary);

uint64_t lock_row_figure(const struct lock_row *row, enum lock_figure figure);
