/* A diff as a table: postperf's own, or perf's for -c. */
#include <math.h>

#include "analyzer/views/diff/diff_view.h"

#define WIDEST_COLUMN 32
#define WIDEST_SYMBOL 60
#define PERIOD_WIDTH 16

struct table {
	const struct diff_view *view;
	struct buffer *out;
	struct buffer text; /* not yet safe */
	VECTOR(struct line {
		const struct diff_entry *entry;
		double rank;
		size_t index;
	}) lines;
	int figure_width, widths[DIFF_MOST_KEYS];
};

static void put_text(struct table *table, const char *before, const char *after)
{
	buffer_puts(table->out, before);
	buffer_put_safe(table->out, buffer_string(&table->text));
	buffer_puts(table->out, after);
	table->text.size = 0;
}

static const char *heading_of(const struct sort_key *key)
{
	return key->heading + strspn(key->heading, " ");
}

/* perf puts the rows that both sides have first, by their value. */
static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return COMPARE(b->rank, a->rank) ?: COMPARE(a->index, b->index);
}

static struct pp_error *choose_lines(struct table *table)
{
	const struct diff_view *view = table->view;
	const struct diff_options *options = view->options;

	for (size_t side = 0; side < DIFF_SIDES; side++)
		table->figure_width =
			MAX(MAX(table->figure_width, 9),
			    2 + (int)strlen(diff_figure(view, &view->diff->total, side).text));
	for (size_t i = 0; i < options->key_count; i++)
		table->widths[i] = (int)strlen(heading_of(options->keys[i]));
	vector_for_each(entry, &view->diff->entries) {
		struct line line = { *entry, .index = table->lines.count };

		if (!diff_is_shown(view, *entry))
			continue;
		if (!diff_compute(view, *entry, &line.rank))
			line.rank = -INFINITY;
		else if (view->computation == COMPUTE_DELTA_ABS)
			line.rank = fabs(line.rank);
		TRY(vector_push(&table->lines, line));
		for (size_t i = 0; i < options->key_count; i++) {
			size_t most = options->keys[i]->traits & KEY_IS_SYMBOL ? WIDEST_SYMBOL :
										 WIDEST_COLUMN;
			int width = (int)MIN(safe_text_width((*entry)->columns[i]), most);

			table->widths[i] = MAX(table->widths[i], width);
		}
	}
	vector_sort(&table->lines, compare_lines);
	return NULL;
}

/* The headings if @entry is NULL. */
static void put_columns(struct table *table, const struct diff_entry *entry)
{
	const struct diff_options *options = table->view->options;

	for (size_t i = 0; i < options->key_count; i++) {
		const struct sort_key *key = options->keys[i];
		bool is_last = i + 1 == options->key_count;

		buffer_puts(table->out, "  ");
		if (table->view->computation && (key->traits & KEY_IS_SYMBOL) && entry)
			buffer_printf(table->out, "[%c] ", entry->mode);
		if (entry == &table->view->diff->total)
			buffer_put_safe_padded(table->out, is_last ? entry->title : "",
					       is_last ? 0 : -table->widths[i]);
		else
			buffer_put_safe_padded(table->out,
					       entry ? entry->columns[i] : heading_of(key),
					       is_last ? 0 : -table->widths[i]);
	}
	if (entry)
		diff_put_remarks(&table->text, entry);
	put_text(table, "", "\n");
}

static void put_period(const struct table *table, const struct diff_entry *entry, size_t side)
{
	if (table->view->shows_periods && entry)
		buffer_printf(table->out, "%*.0f", PERIOD_WIDTH,
			      (double)entry->parts[side].weight.period /
				      (double)table->view->options->sides[side].count);
	else if (table->view->shows_periods)
		buffer_printf(table->out, "%*s", PERIOD_WIDTH, side ? "Period" : "Base period");
}

static void put_own_figures(struct table *table, const struct diff_entry *entry)
{
	const struct diff_view *view = table->view;
	bool is_noise = diff_entry_is_noise(entry), is_painted = view->color && !is_noise;
	const char *sign = view->diff->is_relative ? "" : "%";

	for (size_t side = 0; side < DIFF_SIDES; side++)
		buffer_printf(table->out, "%*s", table->figure_width,
			      diff_figure(view, entry, side).text);
	if (is_painted)
		buffer_puts(table->out, entry->change > 0 ? "\033[31m" : "\033[32m");
	buffer_printf(table->out, " %+8.2f%s%s %c%7.2f%s", entry->change, sign,
		      is_painted ? "\033[m" : "",
		      entry->has_failed ? '!' :
		      is_noise		? '~' :
					  ' ',
		      entry->noise, sign);
	put_period(table, entry, 0);
	put_period(table, entry, 1);
}

static void put_perfs_figures(struct table *table, const struct diff_entry *entry)
{
	const struct diff_view *view = table->view;
	int width = view->computation >= COMPUTE_RATIO ? PERIOD_WIDTH : 9;
	double value;

	if (entry->parts[0].weight.samples)
		buffer_printf(table->out, "%9.2f%%", entry->parts[0].percent);
	else
		buffer_fill(table->out, ' ', 10);
	put_period(table, entry, 0);
	if (!diff_compute(view, entry, &value))
		buffer_printf(table->out, "%*s", width,
			      entry->parts[1].weight.samples ? "N/A" : "");
	else if (view->computation >= COMPUTE_RATIO)
		buffer_printf(table->out, " %*.*f", width - 1,
			      view->computation == COMPUTE_RATIO ? 6 : 0, value);
	else
		buffer_printf(table->out, "%+*.2f%%", width - 1, value);
	put_period(table, entry, 1);
}

static void put_row(struct table *table, const struct diff_entry *entry)
{
	(table->view->computation ? put_perfs_figures : put_own_figures)(table, entry);
	put_columns(table, entry);
	for (size_t i = 0; diff_put_place(&table->text, table->view, entry, i); i++)
		put_text(table, "            ", "\n");
}

static void put_perfs_headings(struct table *table)
{
	static const char *const headings[] = { [COMPUTE_DELTA] = "    Delta",
						[COMPUTE_DELTA_ABS] = "Delta Abs",
						[COMPUTE_RATIO] = "           Ratio",
						[COMPUTE_WDIFF] = "   Weighted diff" };

	buffer_puts(table->out, "#\n# Baseline");
	put_period(table, NULL, 0);
	buffer_puts(table->out, table->view->computation == COMPUTE_DELTA_ABS ? " " : "");
	buffer_puts(table->out, headings[table->view->computation]);
	put_period(table, NULL, 1);
}

static void put_own_headings(struct table *table)
{
	const struct diff_view *view = table->view;
	int width = view->diff->is_relative ? 9 : 10;
	size_t beyond_noise = 0;

	vector_for_each(entry, &view->diff->entries)
		beyond_noise += !diff_entry_is_noise(*entry);
	diff_put_legend(&table->text, view);
	put_text(table, "# ", "\n");
	buffer_printf(table->out,
		      "# %zu of %zu %s changed by more than noise; ~ marks the others%s.\n#\n",
		      beyond_noise, view->diff->entries.count,
		      view->diff->entries.items[0]->name ? "functions" : "rows",
		      view->diff->verdict.outcome == DIFF_FAILED ? ", and ! what failed" : "");
	buffer_printf(table->out, "#%*s%*s%*s%*s", table->figure_width - 1, "A",
		      table->figure_width, "B", width, "Change", width, "Noise");
	put_period(table, NULL, 0);
	put_period(table, NULL, 1);
}

static void table_deinit(struct table *table)
{
	buffer_deinit(&table->text);
	vector_deinit(&table->lines);
}

struct pp_error *diff_put_table(const struct diff_view *view, struct output *output)
{
	cleanup(table_deinit) struct table table = { view, &output->text };
	const struct diff *diff = view->diff;

	TRY(choose_lines(&table));
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		diff_put_side(&table.text, view, side);
		put_text(&table, "# ", "\n");
	}
	(view->computation ? put_perfs_headings : put_own_headings)(&table);
	put_columns(&table, NULL);
	if (!view->computation && !diff->is_relative)
		put_row(&table, &diff->total);
	vector_for_each(line, &table.lines) {
		put_row(&table, line->entry);
		TRY(output_drain(output));
	}
	if (diff->verdict.outcome) {
		buffer_printf(&table.text, "%s: %s.", diff_outcome_word(diff), diff->verdict.text);
		put_text(&table, "#\n# ", "\n");
	}
	if (diff->verdict.caveat) {
		buffer_puts(&table.text, diff->verdict.caveat);
		put_text(&table, "# But ", ".\n");
	}
	return buffer_check(&table.text);
}
