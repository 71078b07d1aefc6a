/* A diff as a comment on a merge request. It is short, since such a comment may hold only 64 KB. */
#include "analyzer/views/diff/diff_view.h"

#define MOST_ROWS 30
#define MOST_EXPLAINED 5
#define LONGEST_CODE 400

/* Inside a code span nothing is markup, but a backtick would end it, and a bar a table's cell. */
static void put_code(struct buffer *out, struct buffer *text, bool is_in_table)
{
	auto_buffer struct buffer safe = { 0 };
	const char *start, *c;

	buffer_put_safe(&safe, buffer_string(text));
	text->size = 0;
	start = buffer_string(&safe);
	if (!*start)
		return;
	buffer_putc(out, '`');
	for (c = start; *c && (c - start < LONGEST_CODE || (*c & 0xc0) == 0x80); c++) {
		if (*c == '`' || (*c == '|' && c > start && c[-1] == '\\'))
			buffer_printf(out, "\\x%02x", *c);
		else if (*c == '|' && is_in_table)
			buffer_puts(out, "\\|");
		else
			buffer_putc(out, *c);
	}
	buffer_puts(out, *c ? "...`" : "`");
	out->failed |= safe.failed;
}

static void put_row(struct buffer *out, struct buffer *text, const struct diff_view *view,
		    const struct diff_entry *entry)
{
	const char *sign = view->diff->is_relative ? "" : "%";

	buffer_puts(out, "| ");
	buffer_puts(text, entry->title);
	diff_put_remarks(text, entry);
	put_code(out, text, true);
	buffer_puts(out, " | ");
	buffer_puts(text, entry->name ? entry->image : "");
	put_code(out, text, true);
	buffer_printf(out, " | %s | %s | %+.2f%s | %.2f%s | %s |\n",
		      diff_figure(view, entry, 0).text, diff_figure(view, entry, 1).text,
		      entry->change, sign, entry->noise, sign,
		      entry->has_failed		 ? "**failed**" :
		      diff_entry_is_noise(entry) ? "within noise" :
		      entry->change > 0		 ? "grew" :
						   "shrank");
}

static void put_table(struct buffer *out, struct buffer *text, const struct diff_view *view)
{
	size_t count = 0;

	buffer_printf(out, "| %s | Image | A | B | Change | Noise | Result |\n",
		      view->diff->entries.items[0]->name ? "Function" : "Row");
	buffer_puts(out, "|---|---|--:|--:|--:|--:|---|\n");
	if (!view->diff->is_relative)
		put_row(out, text, view, &view->diff->total);
	vector_for_each(item, &view->diff->entries) {
		const struct diff_entry *entry = *item;

		if (diff_is_shown(view, entry) && count++ < MOST_ROWS)
			put_row(out, text, view, entry);
	}
	if (count > MOST_ROWS)
		buffer_printf(out, "\nRows left out: %zu.\n", count - MOST_ROWS);
}

static void put_places(struct buffer *out, struct buffer *text, const struct diff_view *view)
{
	for (size_t i = 0; i < MIN(view->diff->entries.count, MOST_EXPLAINED); i++) {
		const struct diff_entry *entry = view->diff->entries.items[i];

		if (!entry->paths.count && !entry->lines.count)
			continue;
		buffer_puts(out, "\nWhere ");
		buffer_puts(text, entry->title);
		put_code(out, text, false);
		buffer_puts(out, " grew:\n\n");
		for (size_t index = 0; diff_put_place(text, view, entry, index); index++) {
			buffer_puts(out, "- ");
			put_code(out, text, false);
			buffer_putc(out, '\n');
		}
	}
}

/* These sentences hold names from the captures, so they stand in a block of code. */
static void put_block_line(struct buffer *out, struct buffer *text)
{
	buffer_puts(out, "    ");
	buffer_put_safe(out, buffer_string(text));
	buffer_putc(out, '\n');
	text->size = 0;
}

struct pp_error *diff_put_markdown(const struct diff_view *view, struct output *output)
{
	const struct diff_verdict *verdict = &view->diff->verdict;
	auto_buffer struct buffer text = { 0 };
	struct buffer *out = &output->text;

	buffer_printf(out, "### postperf diff%s%s\n\n", verdict->outcome ? ": " : "",
		      diff_outcome_word(view->diff) ?: "");
	if (verdict->text) {
		buffer_puts(&text, verdict->text);
		put_block_line(out, &text);
	}
	if (verdict->caveat) {
		buffer_puts(&text, verdict->caveat);
		put_block_line(out, &text);
	}
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		diff_put_side(&text, view, side);
		put_block_line(out, &text);
	}
	diff_put_legend(&text, view);
	put_block_line(out, &text);
	buffer_putc(out, '\n');
	put_table(out, &text, view);
	put_places(out, &text, view);
	return buffer_check(&text);
}
