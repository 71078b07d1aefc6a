#include "analyzer/views/report/report_text.h"

#include <inttypes.h>

#include "analyzer/views/report/csv_safety.h"
#include "analyzer/views/report/header_text.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12
#define WIDEST_COLUMN 512

enum figure {
	FIGURE_CHILDREN,
	FIGURE_SELF,
	FIGURE_SAMPLES,
	FIGURE_PERIOD
};

struct column {
	const char *heading;
	const struct sort_key *key; /* NULL for a figure */
	enum figure figure;
	size_t width;
};

struct printer {
	struct output *output;
	const struct report *report;
	const struct report_style *style;
	const struct report_table *table;
	struct column columns[FIGURE_PERIOD + 1 + MOST_SORT_KEYS];
	size_t column_count;
	struct buffer cell;
	size_t safe_size; /* how much of the output that waits has been through make_csv_safe() */
	struct call_graph graph;
};

/* The one value that a filter leaves a column, which then moves into the heading. */
static const char *only_value(const struct printer *printer, const struct sort_key *key)
{
	const struct filter_options *filters = printer->style->filters;
	const string_vector *list = key->traits & KEY_IS_COMM	? &filters->comms :
				    key->traits & KEY_IS_IMAGE	? &filters->dsos :
				    key->traits & KEY_IS_SYMBOL ? &filters->symbols :
								  NULL;

	/* Callers may be anywhere. */
	if (!list || key_needs_branches(key) ||
	    (printer->report->options.with_children && !(key->traits & KEY_IS_COMM)))
		return NULL;
	return list->count == 1 ? list->items[0] : NULL;
}

static const char *cell_text(struct printer *printer, const struct sort_key *key,
			     const struct report_entry *entry)
{
	const char *separator = printer->style->separator;

	printer->cell.size = 0;
	key_put_text(&printer->cell, key, &entry->subject);
	for (size_t i = 0; separator && i < printer->cell.size; i++) {
		if (printer->cell.data[i] == *separator)
			printer->cell.data[i] = '.';
	}
	return buffer_string(&printer->cell);
}

/* Neighbours are often alike in a column. */
static size_t widest_cell(struct printer *printer, const struct sort_key *key)
{
	const struct report_entry *measured = NULL;
	size_t widest = 0, width;

	vector_for_each(entry, &printer->table->entries) {
		if (measured && !key_compare(key, &measured->subject, &(*entry)->subject))
			continue;
		measured = *entry;
		width = safe_text_width(cell_text(printer, key, measured));
		widest = MAX(widest, width);
	}
	return widest;
}

static void add_figure(struct printer *printer, const char *heading, enum figure figure)
{
	size_t each = figure <= FIGURE_SELF ? PERCENT_WIDTH : COUNT_WIDTH;

	printer->columns[printer->column_count++] =
		(struct column){ heading, NULL, figure, each * printer->table->event_count };
}

static void choose_columns(struct printer *printer)
{
	const struct report_options *options = &printer->report->options;
	bool any_varies = false;

	printer->column_count = 0;
	if (options->with_children)
		add_figure(printer, "Children", FIGURE_CHILDREN);
	add_figure(printer, options->with_children ? "Self" : "Overhead", FIGURE_SELF);
	if (printer->style->shows_samples)
		add_figure(printer, "Samples", FIGURE_SAMPLES);
	if (printer->style->shows_period)
		add_figure(printer, "Period", FIGURE_PERIOD);
	for (size_t i = 0; i < options->key_count; i++)
		any_varies |= !only_value(printer, options->keys[i]);
	for (size_t i = 0; i < options->key_count; i++) {
		struct column column = { options->keys[i]->heading, options->keys[i],
					 .width = strlen(options->keys[i]->heading) };

		if (any_varies && only_value(printer, column.key))
			continue;
		column.width = MAX(column.width, widest_cell(printer, column.key));
		column.width = MIN(column.width, WIDEST_COLUMN);
		printer->columns[printer->column_count++] = column;
	}
}

/* As in "4K" and "910 ". */
static void put_rounded_count(struct buffer *out, uint64_t count)
{
	const char *unit = " KMG";

	for (; count > 1000 && unit[1]; unit++)
		count /= 1000;
	buffer_printf(out, "%" PRIu64 "%c", count, *unit);
}

static void put_table_title(struct buffer *out, const struct report_table *table,
			    const char *weight)
{
	struct weight total = { 0 };

	for (size_t i = 0; i < table->event_count; i++)
		weight_add(&total, table->totals[i]);
	buffer_puts(out, "# Samples: ");
	put_rounded_count(out, total.samples);
	buffer_puts(out, table->event_count > 1 ? " of events '" : " of event '");
	if (table->event_count > 1) {
		buffer_put_safe(out, table->events[0]->group_name ?: "anon group");
		buffer_putc(out, ' ');
		put_group_members(out, table->events, table->event_count, " ");
	} else {
		buffer_put_safe(out, table->events[0]->name);
	}
	buffer_puts(out, weight ? "'\n# Total of " : "'\n# Event count (approx.)");
	buffer_put_safe(out, weight ?: "");
	buffer_printf(out, ": %" PRIu64 "\n#\n", total.period);
}

static void put_headings(const struct printer *printer)
{
	const char *separator = printer->style->separator;
	struct buffer *out = &printer->output->text;

	for (size_t i = 0; i < printer->column_count; i++) {
		const struct column *column = &printer->columns[i];

		buffer_puts(out, i ? separator ?: "  " : "# ");
		buffer_put_safe_padded(out, column->heading,
				       column->key ? -(int)column->width : (int)column->width);
	}
	for (size_t i = 0; !separator && i < printer->column_count; i++) {
		buffer_puts(out, i ? "  " : "\n# ");
		buffer_fill(out, '.', printer->columns[i].width);
	}
	buffer_puts(out, separator ? "\n" : "\n#\n");
}

static void put_figures(const struct printer *printer, const struct column *column,
			const struct report_entry *entry)
{
	const struct weight *weights =
		column->figure == FIGURE_CHILDREN ? entry->children : entry->self;
	struct buffer *out = &printer->output->text;
	bool is_separated = printer->style->separator;
	size_t start = out->size;

	for (size_t i = 0; i < printer->table->event_count; i++) {
		buffer_putc(out, ' ');
		if (column->figure <= FIGURE_SELF)
			put_percent(out,
				    percent_of(weights[i].period, printer->table->totals[i].period),
				    is_separated ? 0 : PERCENT_WIDTH - 2,
				    printer->output->color && !is_separated);
		else
			buffer_put_decimal(out,
					   column->figure == FIGURE_SAMPLES ? weights[i].samples :
									      weights[i].period,
					   is_separated ? 0 : COUNT_WIDTH - 1, ' ');
	}
	if (out->size - start < column->width)
		buffer_fill(out, ' ', column->width - (out->size - start));
}

static struct pp_error *drain(struct printer *printer)
{
	struct output *output = printer->output;

	if (printer->style->separator)
		make_csv_safe(&output->text, printer->safe_size, printer->style->separator);
	TRY(output_drain(output));
	printer->safe_size = output->text.size;
	return NULL;
}

static struct pp_error *put_entry(struct printer *printer, const struct report_entry *entry)
{
	const char *separator = printer->style->separator;
	struct buffer *out = &printer->output->text;

	for (size_t i = 0; i < printer->column_count; i++) {
		const struct column *column = &printer->columns[i];
		bool is_ragged;

		buffer_puts(out, !separator ? "  " : i ? separator : "");
		if (!column->key) {
			put_figures(printer, column, entry);
			continue;
		}
		is_ragged = i + 1 == printer->column_count && key_is_of_scope(column->key) &&
			    !(column->key->traits & KEY_IS_IMAGE);
		buffer_put_safe_padded(out, cell_text(printer, column->key, entry),
				       is_ragged ? 0 : -(int)column->width);
	}
	buffer_putc(out, '\n');
	if (entry->paths.count && event_has_chains(printer->table->events[0])) {
		TRY(call_graph_build(&printer->graph, printer->report, printer->table, entry));
		TRY(put_call_graph(out, printer->report, printer->table, &printer->graph.root,
				   &printer->style->graph));
	}
	return drain(printer);
}

static void put_preamble(const struct printer *printer, const struct capture *capture)
{
	const struct report_options *options = &printer->report->options;
	struct buffer *out = &printer->output->text;

	if (!printer->style->has_header)
		buffer_puts(
			out,
			"# To display the perf.data header info, please use --header/--header-only options.\n#\n");
	for (size_t i = 0; i < options->key_count; i++) {
		if (only_value(printer, options->keys[i])) {
			buffer_printf(out, "# %s: ", options->keys[i]->name);
			buffer_put_safe(out, only_value(printer, options->keys[i]));
			buffer_putc(out, '\n');
		}
	}
	buffer_printf(out, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
		      capture->totals.lost_samples);
}

static struct pp_error *put_tables(struct printer *printer, const struct capture *capture)
{
	struct buffer *out = &printer->output->text;
	bool has_comments = !printer->style->is_quiet;

	if (has_comments)
		put_preamble(printer, capture);
	vector_for_each(table, &printer->report->tables) {
		printer->table = table;
		choose_columns(printer);
		if (has_comments) {
			put_table_title(out, table, weight_field(printer->style->filters));
			put_headings(printer);
		}
		vector_for_each(entry, &table->entries) {
			if (entry_is_shown(table, *entry, printer->style))
				TRY(put_entry(printer, *entry));
		}
		buffer_puts(out, "\n\n");
	}
	return buffer_check(&printer->cell) ?: drain(printer);
}

struct pp_error *put_report_text(struct output *output, const struct capture *capture,
				 const struct report *report, const struct report_style *style)
{
	struct printer printer = { output, report, style };
	struct pp_error *error = put_tables(&printer, capture);

	buffer_deinit(&printer.cell);
	call_graph_deinit(&printer.graph);
	return error;
}
