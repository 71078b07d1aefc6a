#include "analyzer/views/report/report_text.h"

#include <inttypes.h>

#include "analyzer/views/report/block_text.h"
#include "analyzer/views/report/csv_safety.h"
#include "analyzer/views/report/header_text.h"
#include "analyzer/views/report/task_text.h"

#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12
#define LEVEL_INDENT ((size_t)3)

struct column {
	const char *heading;
	const struct sort_key *key; /* NULL for a figure */
	enum figure figure;
	size_t width;
	size_t asked_width; /* by the user, for each event if it is a figure; or 0 */
};

struct printer {
	struct output *output;
	const struct report *report;
	const struct report_style *style;
	const struct report_table *table;
	struct column columns[FIGURE_COUNT + MOST_SORT_KEYS];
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
	if (!list || key_needs_branches(key) || printer->report->options.is_hierarchy ||
	    printer->report->options.has_only_fields ||
	    (printer->report->options.with_children && !(key->traits & KEY_IS_COMM)))
		return NULL;
	return list->count == 1 ? list->items[0] : NULL;
}

void hide_separator(struct buffer *cell, const char *separator)
{
	for (size_t i = 0; separator && i < cell->size; i++) {
		if (cell->data[i] == *separator)
			cell->data[i] = '.';
	}
}

static const char *cell_text(struct printer *printer, const struct sort_key *key,
			     const struct report_entry *entry)
{
	printer->cell.size = 0;
	key_put_text(&printer->cell, key, &entry->subject);
	hide_separator(&printer->cell, printer->style->separator);
	return buffer_string(&printer->cell);
}

/* Cuts the cell, between characters, to a @width that is not 0. */
static const char *cut_cell(struct buffer *cell, size_t width)
{
	cell->size = MIN(cell->size, 4 * width);
	while (cell->size && safe_text_width(buffer_string(cell)) > width) {
		do
			cell->size--;
		while (cell->size && (cell->data[cell->size] & 0xc0) == 0x80);
	}
	return buffer_string(cell);
}

/* Neighbours are often alike in a column. */
static size_t widest_cell(struct printer *printer, const struct sort_key *key)
{
	const struct report_entry *measured = NULL;
	size_t widest = 0, width;

	vector_for_each(entry, &printer->table->entries) {
		entries_look_ahead(entry, (size_t)(vector_last(&printer->table->entries) - entry));
		if (measured && !key_compare(key, &measured->subject, &(*entry)->subject))
			continue;
		measured = *entry;
		width = safe_text_width(cell_text(printer, key, measured));
		widest = MAX(widest, width);
	}
	return widest;
}

static size_t figure_width(const struct column *column)
{
	if (column->asked_width)
		return column->asked_width;
	return column->figure >= FIGURE_SAMPLES ? COUNT_WIDTH : PERCENT_WIDTH;
}

static void add_column(struct printer *printer, struct report_field field)
{
	const struct report_options *options = &printer->report->options;
	struct column *column = &printer->columns[printer->column_count];

	*column = (struct column){ field.key ? field.key->heading : figure_heading(field.figure),
				   field.key, field.figure,
				   .asked_width = printer->style->widths[printer->column_count] };
	printer->column_count++;
	if (!field.key && field.figure == FIGURE_SELF && options->with_children &&
	    !options->has_only_fields)
		column->heading = "Self";
	column->width = field.key ? column->asked_width ?: widest_cell(printer, field.key) :
				    figure_width(column) * printer->table->event_count;
	if (!field.key || !column->asked_width)
		column->width = MAX(column->width, strlen(column->heading));
	if (field.key)
		column->width = MIN(column->width, WIDEST_REPORT_COLUMN);
}

static void list_fields(const struct printer *printer, struct field_list *out)
{
	const struct report_options *options = &printer->report->options;
	const struct report_style *style = printer->style;
	const bool is_default[FIGURE_COUNT] = {
		[FIGURE_CHILDREN] = options->with_children, [FIGURE_SELF] = true,
		[FIGURE_KERNEL] = style->shows_modes,	    [FIGURE_USER] = style->shows_modes,
		[FIGURE_SAMPLES] = style->shows_samples,    [FIGURE_PERIOD] = style->shows_period,
	};

	for (enum figure figure = 0; !options->has_only_fields && figure < FIGURE_COUNT; figure++) {
		if (is_default[figure])
			field_list_add(out, (struct report_field){ .figure = figure });
	}
	for (size_t i = 0; i < options->fields.count; i++) {
		if (!options->is_hierarchy || !options->fields.items[i].key)
			field_list_add(out, options->fields.items[i]);
	}
	for (size_t i = 0; i < options->key_count; i++)
		field_list_add(out, (struct report_field){ options->keys[i] });
}

static void choose_columns(struct printer *printer)
{
	const struct report_options *options = &printer->report->options;
	struct field_list fields = { 0 };
	bool any_varies = false;

	printer->column_count = 0;
	list_fields(printer, &fields);
	for (size_t i = 0; i < options->key_count; i++)
		any_varies |= !only_value(printer, options->keys[i]);
	for (size_t i = 0; i < fields.count; i++) {
		if (!fields.items[i].key || !any_varies ||
		    !only_value(printer, fields.items[i].key))
			add_column(printer, fields.items[i]);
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
			    const struct report_style *style)
{
	const char *weight = weight_field(style->filters);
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
	if (style->sort_order) {
		buffer_printf(out,
			      "'\n# Total weight : %" PRIu64 "\n# Sort order   : ", total.period);
		buffer_put_safe(out, style->sort_order);
		buffer_puts(out, "\n#\n");
		return;
	}
	buffer_puts(out, weight ? "'\n# Total of " : "'\n# Event count (approx.)");
	buffer_put_safe(out, weight ?: "");
	buffer_printf(out, ": %" PRIu64 "\n#\n", total.period);
}

static void put_headings(struct printer *printer)
{
	const char *separator = printer->style->separator;
	struct buffer *out = &printer->output->text;

	for (size_t i = 0; i < printer->column_count; i++) {
		const struct column *column = &printer->columns[i];

		buffer_puts(out, i ? separator ?: "  " : "# ");
		printer->cell.size = 0;
		buffer_puts(&printer->cell, column->heading);
		buffer_put_safe_padded(out, cut_cell(&printer->cell, column->width),
				       column->key ? -(int)column->width : (int)column->width);
	}
	for (size_t i = 0; !separator && i < printer->column_count; i++) {
		buffer_puts(out, i ? "  " : "\n# ");
		buffer_fill(out, '.', printer->columns[i].width);
	}
	buffer_puts(out, separator ? "\n" : "\n#\n");
}

/* The figures' columns come first, and then one for each level. */
static void put_outline_headings(const struct printer *printer)
{
	const size_t levels = printer->report->options.key_count;
	const struct column *keys = printer->columns + printer->column_count - levels;
	const char *separator = printer->style->separator;
	struct buffer *out = &printer->output->text;
	size_t start, width, keys_width = 0;

	buffer_puts(out, "# ");
	start = out->size;
	buffer_fill(out, ' ', separator ? 0 : LEVEL_INDENT * (levels - 1));
	for (const struct column *column = printer->columns; column < keys; column++)
		buffer_printf(out, "%s%*s", column > printer->columns ? separator ?: "  " : "",
			      (int)column->width, column->heading);
	width = out->size - start;
	buffer_puts(out, separator ?: "  ");
	start = out->size;
	for (size_t i = 0; i < levels; i++) {
		buffer_puts(out, i ? " / " : "");
		buffer_put_safe(out, keys[i].heading + strspn(keys[i].heading, " "));
		while (out->size > start && out->data[out->size - 1] == ' ')
			out->size--;
		keys_width = MAX(keys_width, LEVEL_INDENT * i + keys[i].width);
	}
	keys_width = MAX(keys_width, out->size - start);
	buffer_puts(out, "\n# ");
	buffer_fill(out, '.', width);
	buffer_puts(out, separator ?: "  ");
	buffer_fill(out, '.', keys_width);
	buffer_puts(out, "\n#\n");
}

static void put_figures(const struct printer *printer, const struct column *column,
			const struct report_entry *entry)
{
	const struct weight *weights =
		entry_figure(entry, column->figure, printer->table->event_count);
	size_t width = MAX(figure_width(column), 2);
	struct buffer *out = &printer->output->text;
	bool is_separated = printer->style->separator;
	size_t start = out->size;

	for (size_t i = 0; i < printer->table->event_count; i++) {
		buffer_putc(out, ' ');
		if (column->figure < FIGURE_SAMPLES)
			put_percent(out,
				    percent_of(weights[i].period, printer->table->totals[i].period),
				    is_separated ? 0 : (int)width - 2,
				    printer->output->color && !is_separated);
		else
			buffer_put_decimal(out,
					   column->figure == FIGURE_SAMPLES ? weights[i].samples :
									      weights[i].period,
					   is_separated ? 0 : width - 1, ' ');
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

static void put_key(struct printer *printer, const struct column *column,
		    const struct report_entry *entry, bool is_last)
{
	const char *text = cell_text(printer, column->key, entry);
	bool is_ragged =
		is_last && key_is_of_scope(column->key) && !(column->key->traits & KEY_IS_IMAGE);
	size_t blanks;

	if (unlikely(column->asked_width))
		text = cut_cell(&printer->cell, column->width);
	blanks = printer->report->options.is_hierarchy ? strspn(text, " ") : 0;
	buffer_put_safe_padded(&printer->output->text, text + blanks,
			       is_ragged ? 0 : -(int)(column->width - MIN(blanks, column->width)));
}

static struct pp_error *put_entry(struct printer *printer, const struct report_entry *entry)
{
	const struct report_options *options = &printer->report->options;
	const size_t levels = options->is_hierarchy ? options->key_count : 0;
	const char *separator = printer->style->separator;
	struct buffer *out = &printer->output->text;

	if (levels)
		buffer_fill(out, ' ', LEVEL_INDENT * entry->level);
	for (size_t i = 0; i < printer->column_count - levels; i++) {
		const struct column *column = &printer->columns[i];

		buffer_puts(out, !separator ? "  " : i ? separator : "");
		if (column->key)
			put_key(printer, column, entry, i + 1 == printer->column_count);
		else
			put_figures(printer, column, entry);
	}
	if (levels) {
		buffer_fill(out, ' ', separator ? 0 : LEVEL_INDENT * (levels - 1));
		buffer_puts(out, separator ?: "  ");
		put_key(printer, &printer->columns[printer->column_count - levels + entry->level],
			entry, true);
	}
	buffer_putc(out, '\n');
	if (entry->paths.count &&
	    (options->with_branch_history || event_has_chains(printer->table->events[0]))) {
		TRY(call_graph_build(&printer->graph, printer->report, printer->table, entry));
		TRY(put_call_graph(out, printer->report, printer->table, &printer->graph.root,
				   &printer->style->graph));
	}
	return drain(printer);
}

static struct pp_error *put_outline(struct printer *printer)
{
	const struct report_table *table = printer->table;
	const size_t levels = printer->report->options.key_count;
	struct buffer *out = &printer->output->text;

	vector_for_each(item, &table->outline) {
		const struct report_entry *entry = *item;
		bool has_parts = false;

		if (!outline_shows(printer->report, table, entry, printer->style))
			continue;
		TRY(put_entry(printer, entry));
		for (struct report_entry *const *part = item + 1;
		     !has_parts && part <= vector_last(&table->outline) &&
		     (*part)->level > entry->level;
		     part++)
			has_parts = outline_shows(printer->report, table, *part, printer->style);
		if (has_parts || entry->level + 1u == levels ||
		    !(printer->style->percent_limit > 0))
			continue;
		buffer_fill(out, ' ', 12 + LEVEL_INDENT * (levels + entry->level));
		buffer_printf(out, "no entry >= %.2f%%\n", printer->style->percent_limit);
	}
	return NULL;
}

static struct pp_error *put_lines(struct printer *printer)
{
	bool is_hierarchy = printer->report->options.is_hierarchy;

	if (printer->style->blocks_of)
		return put_blocks(&printer->output->text, printer->report, printer->table,
				  printer->style);
	choose_columns(printer);
	if (!printer->style->is_quiet && is_hierarchy)
		put_outline_headings(printer);
	else if (!printer->style->is_quiet)
		put_headings(printer);
	if (is_hierarchy)
		return put_outline(printer);
	vector_for_each(entry, &printer->table->entries) {
		entries_look_ahead(entry, (size_t)(vector_last(&printer->table->entries) - entry));
		if (entry_is_shown(printer->table, *entry, printer->style))
			TRY(put_entry(printer, *entry));
	}
	return NULL;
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
		if (has_comments)
			put_table_title(out, table, printer->style);
		TRY(put_lines(printer));
		buffer_puts(out, "\n\n");
	}
	if (printer->style->threads)
		TRY(put_thread_counts(out, capture, printer->style->threads));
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
