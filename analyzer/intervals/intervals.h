/*
 * A capture's intervals, paired in one ordered pass and given out in the order of their ends.
 * Nothing is stored but what is open, so memory follows the tasks and not the events.
 */
#pragma once

#include "analyzer/intervals/plan.h"
#include "analyzer/walk/walk.h"

/* What a pass did not give out. */
struct interval_losses {
	uint64_t left_open[INTERVAL_KIND_COUNT]; /* no end was recorded */
	uint64_t across_gaps[INTERVAL_KIND_COUNT]; /* events were lost while they were open */
	uint64_t idle_count, idle_time;
};

struct interval_options {
	uint64_t kinds;
	/*
	 * Optional. --time keeps each interval that overlaps it, whole. An interval is of the event
	 * that began it. A filter on tasks also keeps their idle time.
	 */
	const struct filter *filter;
	bool keeps_idle;
	bool wants_chains;
	/* Also give each beginning of a pair as it comes, and ends whose beginning is unknown. */
	bool wants_halves;
	struct interval_losses *losses; /* optional: gets them */
};

/* @sample has the task, the stack and the fields of the interval's beginning. */
typedef struct pp_error *interval_visitor(void *context, const struct interval *interval,
					  const struct sample *sample);

/* On the calling thread. Adds notes on what it left out. */
must_check struct pp_error *intervals_walk(struct interval_plan *plan,
					   const struct interval_options *options,
					   interval_visitor *visit, void *context);

/* Of @origin, only the task, the CPU and the moment are sure to be there. */
typedef struct pp_error *interval_sink(void *context, const struct interval *interval,
				       const struct timed_record *origin, struct stage_output *out);

/* The same with no stacks and no filter on places, which is much faster. */
must_check struct pp_error *intervals_scan(struct interval_plan *plan,
					   const struct interval_options *options,
					   interval_sink *sink, void *context);
