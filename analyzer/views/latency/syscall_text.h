/* System calls, in the layouts of perf trace and perf trace -s. */
#pragma once

#include "analyzer/session/analysis.h"
#include "analyzer/session/filter.h"
#include "formats/io/output.h"

struct trace_style {
	bool lists_calls, has_summary, counts_each_error;
	bool only_failures, has_full_times;
	double least_ms;
	string_vector calls; /* globs; none for all, and a ! before the first turns them round */
	size_t max_stack; /* 0 for no callers */
};

must_check struct pp_error *put_syscall_trace(struct output *output, struct analysis *analysis,
					      const struct filter *filter,
					      const struct trace_style *style);
