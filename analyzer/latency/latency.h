/* A capture's intervals as tables, with the slowest of each kind. Data only: views print it. */
#pragma once

#include "analyzer/intervals/intervals.h"
#include "analyzer/intervals/names.h"
#include "analyzer/latency/distribution.h"
#include "analyzer/profile/subject.h"

#define MOST_LATENCY_KEYS 16

struct latency_options {
	uint64_t kinds; /* 0 for all that the capture has */
	const struct filter *filter; /* optional: see struct interval_options */
	const struct custom_pair *custom; /* optional */
	string_vector keys; /* none for each kind's own; a + before the first adds to those */
	size_t slowest; /* how many to keep of each kind */
	bool keeps_idle;
	bool lists; /* keep every interval, and make no rows */
};

/* One interval. */
struct latency_item {
	enum interval_kind kind;
	uint32_t cpu;
	uint64_t begin, end;
	const char *name;
	const char *key; /* of the user's own kind; else NULL */
	const char *error; /* NULL unless it failed */
	int64_t result;
	bool has_result, is_idle, is_estimated;
	const struct task *task;
	const struct task *waker; /* NULL if there is none: see interval_peer_task() */
	const struct task *previous; /* had the CPU before a runnable task; or NULL */
};

struct slow_interval {
	struct latency_item item;
	struct stack stack, waker_stack; /* empty where none was recorded */
	struct moment woken_at;
};

struct latency_row {
	struct subject subject; /* for key_put_text() and key_put_json() */
	struct duration_summary durations;
	uint64_t errors;
};

struct latency_table {
	enum interval_kind kind;
	const struct sort_key *keys[MOST_LATENCY_KEYS];
	size_t key_count;
	VECTOR(struct latency_row) rows; /* the largest total first */
	struct duration_summary all;
	uint64_t errors;
	bool has_results; /* so that errors can be counted */
	uint64_t left_open, across_gaps;
	VECTOR(struct slow_interval) slowest; /* the slowest first */
};

struct latency {
	VECTOR(struct latency_table) tables; /* one for each kind that was wanted and recorded */
	VECTOR(struct latency_item) list; /* by beginning */
	uint64_t idle_count, idle_time; /* that were left out */
	struct interval_namer namer;
	struct value_store values;
	struct scope_table scopes;
	struct arena arena;
};

/*
 * Walks the capture, and adds the warnings that this calls for. PP_ENOTFOUND, which says what to
 * record, if it has no events for the kinds. @analysis outlives the result.
 */
must_check struct pp_error *latency_build(struct analysis *analysis,
					  const struct latency_options *options,
					  struct latency **out);
/* One with no tables, for a caller that only wants their keys. */
must_check struct pp_error *latency_create(struct analysis *analysis, struct latency **out);
void latency_destroy(struct latency *latency);

static inline void latency_destroy_indirect(struct latency **latency)
{
	latency_destroy(*latency);
}

#define auto_latency cleanup(latency_destroy_indirect)
