/*
 * The second pass: resolves every sample and hands it to a consumer. There is one function for each
 * way to consume them. Each starts analysis->totals afresh, and only one may run at a time.
 */
#pragma once

#include "analyzer/session/filter.h"
#include "analyzer/walk/sample.h"
#include "analyzer/walk/stage.h"
#include "analyzer/walk/weight.h"

struct walk {
	const struct filter *filter; /* NULL for none */
	bool wants_chains;
	void *context;
	size_t worker_size; /* of the state that each thread has for itself, which starts zeroed */
	/* Optional. Frees that state: in the calling thread, and even after a failure. */
	struct pp_error *(*finish_worker)(void *context, void *worker);
};

typedef struct pp_error *sample_visitor(void *context, void *worker, const struct sample *sample);

/* On several threads at once. */
must_check struct pp_error *walk_in_any_order(struct analysis *analysis, const struct walk *walk,
					      sample_visitor *visit);
/* On the calling thread. */
must_check struct pp_error *walk_in_time_order(struct analysis *analysis, const struct walk *walk,
					       sample_visitor *visit);

/* The same with @stage in place of all others. */
must_check struct pp_error *walk_stage(struct analysis *analysis, const struct stage *stage,
				       const struct walk *walk, sample_visitor *visit);

/* Only feeds @stage, on the calling thread. Resolves nothing, and ignores what it puts. */
must_check struct pp_error *walk_scanning(struct analysis *analysis, const struct stage *stage);

/* A record as it is in the capture. */
struct other_record {
	const struct record *record;
	const struct perf_sample *id; /* its event, time and CPU */
	const struct task *task;
	struct moment moment;
};

struct walk_printer {
	struct pp_error *(*print_sample)(void *context, void *worker, const struct sample *sample,
					 struct buffer *out);
	/*
	 * Optional. Gets the records whose type has its bit in @record_types. That of a sample
	 * comes before the samples that are made of it.
	 */
	struct pp_error *(*print_record)(void *context, void *worker,
					 const struct other_record *other, struct buffer *out);
	uint64_t record_types;
	/* Takes what was printed, in time order, one call at a time. */
	struct pp_error *(*emit)(void *context, struct bytes text);
	/*
	 * Code without frame pointers leaves endless stray words in chains. With this, a user
	 * address that nothing maps gets the id PASSING_FRAME, and lasts only as its sample does.
	 */
	bool allows_passing_frames;
	bool in_one_thread; /* for lines that depend on the ones before */
	bool in_file_order; /* not in time order */
};

/* Prints on several threads at once. */
must_check struct pp_error *walk_printing(struct analysis *analysis, const struct walk *walk,
					  const struct walk_printer *printer);

/* What decides a sample's sum, besides its event and its frames. */
enum sum_key {
	SUM_BY_ANYTHING,
	SUM_BY_THREAD,
	SUM_BY_COMM,
};

/* A sum is any struct that starts with a struct weight, belongs to one worker, and stays in place.
 */
struct walk_sums {
	enum sum_key key;
	/*
	 * Says which sum @sample goes into; the walk then adds it. Unless the key is
	 * SUM_BY_ANYTHING, samples just like it may be added with no further call. @earlier has,
	 * for each part of the stack, the sum that it last went into, or NULL.
	 */
	struct pp_error *(*find_sum)(void *context, void *worker, const struct sample *sample,
				     void *const earlier[2], void **sum);
	/* Gets what the filters on tasks and places leave out, which still counts towards totals.
	 */
	struct pp_error *(*add_excluded)(void *context, void *worker,
					 const struct perf_event *event, struct weight weight);
};

/* Sums on several threads at once. */
must_check struct pp_error *walk_summing(struct analysis *analysis, const struct walk *walk,
					 const struct walk_sums *sums);

/* Resolves nothing. Adds one to @counts[event->index] for each sample. */
must_check struct pp_error *walk_counting(struct analysis *analysis, uint64_t *counts);

/* Meets every frame and looks up its source, so that all have theirs before the walk that prints.
 */
must_check struct pp_error *analysis_find_sources(struct analysis *analysis,
						  const struct filter *filter, bool wants_chains,
						  enum source_detail detail);
