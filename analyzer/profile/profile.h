/*
 * A capture's samples summed by what they have in common. Every view that does not need single
 * samples starts from here. Rows are in an order that depends on their content alone, and point
 * into the analysis, which must outlive them.
 */
#pragma once

#include "analyzer/profile/branch_history.h"
#include "analyzer/profile/sample_values.h"
#include "analyzer/walk/walk.h"

/* What keeps rows apart, besides the event and the sampled frame. */
struct profile_options {
	const struct filter *filter; /* NULL for none */
	/* Whatever these keys look at is kept apart too. They outlive the profile. */
	const struct sort_key *const *keys;
	size_t key_count;
	bool by_thread; /* else by command name alone, and a task's pid and tid are 0 */
	bool by_stack; /* else a row's stack is its leaf */
	bool with_branches;
	bool with_branch_history; /* a stack is that of branch_history.h */
	bool in_any_order; /* saves sorting, for a consumer that only sums the rows */
	size_t max_stack; /* 0 for no limit */
};

struct profile_row {
	struct weight weight; /* first, as struct walk_sums asks */
	const struct perf_event *event;
	const struct task *task;
	const struct frame *leaf; /* almost always the stack's first frame too */
	const struct stack *parts[2]; /* use row_frame() */
	const struct sample_values *values; /* NULL if no key reads samples */
	struct branch_sum *history; /* one for each frame of a branch history; else NULL */
	uint32_t depth; /* at least 1 */
};

/* 0 is the innermost. */
static inline const struct frame *row_frame(const struct profile_row *row, size_t index)
{
	size_t inner_depth = row->parts[0] ? row->parts[0]->depth : 0;

	if (index < inner_depth)
		return row->parts[0]->frames[index];
	return row->parts[1] ? row->parts[1]->frames[index - inner_depth] : row->leaf;
}

/* Taken branches that are alike. */
struct branch_row {
	const struct perf_event *event;
	const struct task *task;
	const struct frame *from, *to;
	/* Where the straight run that ends at @from began; NULL if the records cannot tell. */
	const struct frame *block_start;
	const struct sample_values *values; /* NULL if no key reads samples */
	uint16_t cycles; /* of that run, each time; 0 if not counted */
	bool mispredicted, predicted, in_transaction, aborted;
	uint64_t count;
};

struct event_weight {
	struct weight all; /* with the samples that a filter on tasks or places left out */
	struct weight kept;
};

struct profile {
	struct analysis *analysis;
	VECTOR(struct profile_row) rows; /* by event, task, values, leaf and stack */
	VECTOR(struct branch_row) branches;
	struct event_weight *events; /* by event->index */
	struct value_store values;
	struct arena arena;
};

/* Walks the capture. Afterwards functions have their labels. */
must_check struct pp_error *profile_build(struct analysis *analysis,
					  const struct profile_options *options,
					  struct profile **out);
void profile_destroy(struct profile *profile);

static inline void profile_destroy_indirect(struct profile **profile)
{
	profile_destroy(*profile);
}

#define auto_profile cleanup(profile_destroy_indirect)
