/* The terminal browser: report --tui and annotate --tui. It draws what the analyses return. */
#pragma once

#include "analyzer/annotate/annotator.h"
#include "analyzer/views/listing/listing_view.h"
#include "analyzer/views/report/report_text.h"

/* Adds to @options what the browser's zooming and listings need of a profile. */
void browser_profile_options(struct profile_options *options);

must_check struct pp_error *browse_report(const struct output *output,
					  const struct profile *profile,
					  const struct report_options *options,
					  const struct report_style *style,
					  const struct annotate_options *annotate);

/* Opens the one function, or a list to choose from. There is at least one. */
must_check struct pp_error *browse_functions(const struct output *output, struct warnings *warnings,
					     struct annotator *annotator,
					     const ranked_vector *functions, bool demangles,
					     const struct listing_style *style);
