/* Opens the capture that a command was given. */
#pragma once

#include "analyzer/cli/command.h"
#include "analyzer/session/analysis.h"

static inline must_check struct pp_error *open_analysis(struct invocation *call,
							struct analysis **out)
{
	const char *path = call->capture ?: "perf.data";

	output_keep_as_private_as(&call->output, path);
	return analysis_open(path, &call->inputs, &call->warnings, out);
}

static inline void analysis_close_indirect(struct analysis **analysis)
{
	analysis_close(*analysis);
}

#define auto_analysis cleanup(analysis_close_indirect)
