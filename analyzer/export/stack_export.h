/* Restates an analysis as a stack set. The set borrows from the analysis. */
#pragma once

#include "analyzer/intervals/custom_pair.h"
#include "analyzer/profile/profile.h"
#include "formats/profile/stack_set.h"

struct stack_export_options {
	const struct filter *filter;
	size_t max_stack; /* 0 for no limit */
	bool keeps_each_sample; /* in time order, and the intervals; else equal samples are summed
				 */
	bool with_turns; /* as intervals: each task's times on a CPU */
	const struct custom_pair *custom_pair; /* optional */
	bool with_lines, with_inlines; /* the second needs the first */
};

/* Walks the capture. @out starts zeroed, and is the caller's to free also on failure. */
must_check struct pp_error *stack_export(struct analysis *analysis,
					 const struct stack_export_options *options,
					 struct stack_set *out);
