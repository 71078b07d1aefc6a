/*
 * The second pass: hands every resolved sample to a visitor, on several threads. Each thread has a
 * worker state of its own. Text that the visitor composes comes out in time order.
 */
#pragma once

#include "analyzer/walk/resolver.h"
#include "analyzer/walk/weight.h"

/* A record that is not a sample. */
struct other_record {
	const struct record *record;
	const struct perf_sample *id; /* its event, time and CPU */
	const struct task *task;
};

struct walk {
	const struct filter *filter; /* NULL for none */
	bool wants_chains;
	bool wants_excluded; /* also visit those with ->is_excluded, which have a task but no frames
			      */
	/*
	 * Code without frame pointers leaves endless stray words in chains. With this, a user
	 * address that nothing maps gets the id PASSING_FRAME, and lasts only while its sample is
	 * visited.
	 */
	bool allows_passing_frames;
	enum stack_keeping keeping;
	bool resolves_nothing; /* a sample then has only its raw, event, period and moment */
	bool in_one_thread; /* then the calls themselves come in time order, if that is wanted */
	bool in_time_order; /* implied by @emit */
	uint64_t record_types; /* a bit for each type that @visit_record is to see */

	void *context;
	size_t worker_size; /* a worker's state starts zeroed */
	/* @out is NULL unless there is an @emit. */
	struct pp_error *(*visit)(void *context, void *worker, const struct sample *sample,
				  struct buffer *out);
	struct pp_error *(*visit_record)(void *context, void *worker,
					 const struct other_record *other, struct buffer *out);
	/*
	 * Optional, for a walk that keeps every stack, with no chains and no order: the sum that
	 * the sample just visited went into. Its repeats, on whichever CPU, are then added there
	 * and not visited.
	 */
	struct weight *(*sum_of)(const struct sample *sample);
	bool sums_by_thread; /* else threads of one name share their sums */
	/* Optional: takes what was put in @out, in order, one call at a time. */
	struct pp_error *(*emit)(void *context, struct bytes text);
	/* Optional: in the calling thread, for each worker, even after a failure. Frees its state.
	 */
	struct pp_error *(*finish_worker)(void *context, void *worker);
};

/* Starts analysis->totals afresh. One walk at a time. */
must_check struct pp_error *analysis_walk(struct analysis *analysis, const struct walk *walk);

/* A walk that only meets every frame, so that all have their source before the walk that prints. */
must_check struct pp_error *analysis_find_sources(struct analysis *analysis,
						  const struct filter *filter, bool wants_chains,
						  enum source_detail detail);
