/* Opens the capture that a command was given. */
#pragma once

#include "analyzer/cli/command.h"
#include "analyzer/intervals/interval_events.h"

static inline must_check struct pp_error *open_analysis(struct invocation *call,
							struct analysis **out)
{
	const char *path = call->capture ?: "perf.data";

	output_keep_as_private_as(&call->output, path);
	return analysis_open(path, &call->inputs, &call->warnings, out);
}

/* Comes before filter_init(). Adds the events of intervals that -e names, or says which there are.
 */
static inline must_check struct pp_error *
offer_intervals(struct invocation *call, struct analysis *analysis, const struct filter *filter)
{
	if (!call->filters.events.count)
		TRY(interval_events_mention(analysis));
	return interval_events_add(analysis, &call->filters, &call->custom_pair, filter);
}

static inline void analysis_close_indirect(struct analysis **analysis)
{
	analysis_close(*analysis);
}

#define auto_analysis cleanup(analysis_close_indirect)
