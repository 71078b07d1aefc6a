#include "analyzer/views/latency/lock_text.h"

#include <inttypes.h>

static void put_wait(struct buffer *out, uint64_t ns)
{
	static const struct {
		double ns;
		const char *name;
	} units[] = {
		{ 3600e9, "h " }, { 60e9, "m " }, { 1e9, "s " }, { 1e6, "ms" }, { 1e3, "us" }
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if ((double)ns >= units[i].ns) {
			buffer_printf(out, "%9.2f %s ", (double)ns / units[i].ns, units[i].name);
			return;
		}
	}
	buffer_printf(out, "%9" PRIu64 " ns ", ns);
}

static void put_row(struct buffer *out, const struct lock_row *row, enum lock_grouping grouping,
		    const struct lock_style *style)
{
	for (size_t i = 0; i < style->column_count; i++) {
		if (style->columns[i] == LOCK_CONTENDED)
			buffer_printf(out, "%10" PRIu64 " ", row->waits.count);
		else
			put_wait(out, lock_row_figure(row, style->columns[i]));
	}
	if (grouping == LOCKS_BY_CALLER)
		buffer_printf(out, "  %10s   ", row->type);
	else if (grouping == LOCKS_BY_THREAD)
		buffer_printf(out, "  %10" PRId32 "   ", (int32_t)row->number);
	else
		buffer_printf(out, "  %016" PRIx64 "   ", row->number);
	buffer_put_safe(out, row->name);
	if (grouping == LOCKS_BY_ADDRESS)
		buffer_printf(out, " (%.*s)", (int)strcspn(row->type, ":"), row->type);
	buffer_putc(out, '\n');
}

struct pp_error *put_lock_contention(struct output *output, const struct lock_summary *summary,
				     const struct lock_style *style)
{
	static const char *const figures[] = { " contended", "  total wait", "    max wait",
					       "    min wait", "    avg wait" };
	static const char *const subjects[] = { "        type   caller", "         pid   comm",
						"           address   symbol" };
	size_t count = MIN(summary->rows.count, style->most_rows ?: SIZE_MAX);

	for (size_t i = 0; i < style->column_count; i++)
		buffer_printf(&output->text, "%s ", figures[style->columns[i]]);
	buffer_printf(&output->text, "%s\n\n", subjects[summary->options->grouping]);
	for (size_t i = 0; i < count; i++) {
		put_row(&output->text, &summary->rows.items[i], summary->options->grouping, style);
		TRY(output_drain(output));
	}
	return NULL;
}
