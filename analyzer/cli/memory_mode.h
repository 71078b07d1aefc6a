/* What report does differently for a memory profile, which is all that mem report is. */
#pragma once

#include "analyzer/cli/command.h"
#include "analyzer/cli/report_columns.h"
#include "analyzer/views/report/report_text.h"

/* The first member of report's settings, so that the options of mem report can reach it. */
struct memory_settings {
	bool is_on;
	bool counts_samples, is_of_stores, with_physical, with_page_size;
	string_vector types;
	const char *separator;
};

/*
 * If the mode is on, chooses the weight, the style, and the default for @columns. Otherwise says
 * that the mode exists, if it fits @capture. Comes before the filter is made.
 */
must_check struct pp_error *memory_mode_apply(const struct memory_settings *settings,
					      struct invocation *call,
					      const struct analysis *analysis,
					      struct column_choice *columns,
					      struct report_style *style);
