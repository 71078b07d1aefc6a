/* A capture's intervals as the spans of a stack set. */
#pragma once

#include "analyzer/intervals/intervals.h"
#include "formats/profile/stack_set.h"

struct span_options {
	const struct filter *filter; /* its choice of events is for samples, and does not apply */
	const struct custom_pair *custom;
	bool with_turns; /* also each task's time on a CPU */
	/* Gives the set's numbers for the task of @sample and, unless @path is NULL, its stack. */
	struct pp_error *(*number)(void *context, const struct sample *sample, uint32_t *task,
				   uint32_t *path);
	void *context;
};

/* Walks the capture if it has intervals. Leaves analysis->totals as they were. */
must_check struct pp_error *interval_spans_add(struct analysis *analysis,
					       const struct span_options *options,
					       struct stack_set *set);
