/* A report as the text of `perf report --stdio`, or as JSON. */
#pragma once

#include "analyzer/report/task_list.h"
#include "analyzer/views/report/graph_text.h"
#include "formats/io/output.h"
#include "formats/perf/topology.h"

struct report_style {
	struct graph_style graph;
	double percent_limit;
	const char *separator; /* NULL for aligned columns */
	const char *sort_order; /* for the title of a memory profile; else NULL */
	const struct filter_options *filters;
	bool is_quiet; /* leave out the comment lines */
	bool shows_samples, shows_period, hides_unnamed, has_header;
	bool shows_modes; /* the report must be by mode */
	unsigned int widths[FIGURE_COUNT + MOST_SORT_KEYS]; /* by column; 0 fits the text */
	const struct topology *topology; /* for the header; or NULL */
	const thread_counts *threads; /* to follow the tables; or NULL */
	const struct profile *blocks_of; /* if set, its blocks take the place of the lines */
};

#define WIDEST_REPORT_COLUMN 512

/* As in perf, the separator, which may be NULL, becomes a dot inside a cell. */
void hide_separator(struct buffer *cell, const char *separator);

must_check struct pp_error *put_report_text(struct output *output, const struct capture *capture,
					    const struct report *report,
					    const struct report_style *style);
must_check struct pp_error *put_report_json(struct output *output, const struct capture *capture,
					    const struct report *report,
					    const struct report_style *style);

static inline bool entry_is_large(const struct report_table *table,
				  const struct report_entry *entry,
				  const struct report_style *style)
{
	bool is_large = false;

	for (size_t i = 0; i < table->event_count; i++)
		is_large |= percent_of(entry->children[i].period, table->totals[i].period) >=
			    style->percent_limit;
	return is_large;
}

static inline bool entry_is_shown(const struct report_table *table,
				  const struct report_entry *entry,
				  const struct report_style *style)
{
	return entry_is_large(table, entry, style) &&
	       (!style->hides_unnamed || entry->subject.scope->name);
}

/* A sum in a hierarchy is about many functions, named or not. */
static inline bool outline_shows(const struct report *report, const struct report_table *table,
				 const struct report_entry *entry, const struct report_style *style)
{
	return entry->level + 1u < report->options.key_count ? entry_is_large(table, entry, style) :
							       entry_is_shown(table, entry, style);
}
