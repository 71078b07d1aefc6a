/* A report as the text of `perf report --stdio`, or as JSON. */
#pragma once

#include "analyzer/views/report/graph_text.h"
#include "formats/io/output.h"

struct report_style {
	struct graph_style graph;
	double percent_limit;
	const char *separator; /* NULL for aligned columns */
	const struct filter_options *filters;
	bool is_quiet; /* leave out the comment lines */
	bool shows_samples, shows_period, hides_unnamed, has_header;
};

must_check struct pp_error *put_report_text(struct output *output, const struct capture *capture,
					    const struct report *report,
					    const struct report_style *style);
must_check struct pp_error *put_report_json(struct output *output, const struct capture *capture,
					    const struct report *report,
					    const struct report_style *style);

static inline bool entry_is_shown(const struct report_table *table,
				  const struct report_entry *entry,
				  const struct report_style *style)
{
	bool is_large = false;

	for (size_t i = 0; i < table->event_count; i++)
		is_large |= percent_of(entry->children[i].period, table->totals[i].period) >=
			    style->percent_limit;
	return is_large && (!style->hides_unnamed || entry->subject.scope->name);
}
