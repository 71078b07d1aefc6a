#include <inttypes.h>

#include "analyzer/views/latency/latency_views.h"

#define BAR_WIDTH 40
#define FIGURE_WIDTH 10

/* As "12.345 ms", in the unit that suits it. */
static void put_duration(struct buffer *out, uint64_t ns, int width)
{
	static const char *const units[] = { "us", "ms", "s " };
	double value = (double)ns / 1000;
	size_t unit = 0;

	for (; unit + 1 < ARRAY_SIZE(units) && value >= 999.9995; unit++)
		value /= 1000;
	if (ns < 1000)
		buffer_printf(out, "%*" PRIu64 " ns", MAX(width - 3, 0), ns);
	else
		buffer_printf(out, "%*.3f %.*s", MAX(width - 3, 0), value,
			      width || unit < 2 ? 2 : 1, units[unit]);
}

void put_seconds(struct buffer *out, uint64_t ns, size_t width, size_t decimals)
{
	buffer_put_decimal(out, ns / NS_PER_SECOND, width > decimals ? width - decimals - 1 : 0,
			   ' ');
	buffer_putc(out, '.');
	buffer_put_decimal(out, ns % NS_PER_SECOND / (decimals == 9 ? 1 : 1000), decimals, '0');
}

static void put_figures(struct buffer *out, const struct latency_table *table,
			const struct duration_summary *durations, uint64_t errors)
{
	const uint64_t figures[] = { durations->mean, durations->median, durations->p99,
				     durations->most };

	buffer_put_decimal(out, durations->count, 9, ' ');
	if (table->has_results)
		buffer_put_decimal(out, errors, 8, ' ');
	put_duration(out, durations->total, FIGURE_WIDTH + 2);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		buffer_puts(out, durations->is_rounded && (i == 1 || i == 2) ? " ~" : "  ");
		if (durations->count)
			put_duration(out, figures[i], FIGURE_WIDTH);
		else
			buffer_printf(out, "%*s", FIGURE_WIDTH, "-");
	}
}

static const char *key_text(const struct sort_key *key, const struct latency_row *row,
			    struct buffer *text)
{
	text->size = 0;
	key_put_text(text, key, &row->subject);
	return buffer_string(text);
}

/* The headings if @row is NULL. */
static void put_keys(struct buffer *out, const struct latency_table *table,
		     const struct latency_row *row, const size_t *widths)
{
	auto_buffer struct buffer text = { 0 };

	for (size_t i = 0; i < table->key_count; i++) {
		buffer_puts(out, "  ");
		buffer_put_safe_padded(
			out, row ? key_text(table->keys[i], row, &text) : table->keys[i]->heading,
			widths && i + 1 < table->key_count ? -(int)widths[i] : 0);
	}
	buffer_putc(out, '\n');
	out->failed |= text.failed;
}

static struct pp_error *put_rows(struct output *output, const struct latency_table *table)
{
	auto_buffer struct buffer text = { 0 };
	size_t widths[MOST_LATENCY_KEYS];
	struct buffer *out = &output->text;

	for (size_t i = 0; i < table->key_count; i++) {
		widths[i] = safe_text_width(table->keys[i]->heading);
		vector_for_each(row, &table->rows) {
			size_t width = safe_text_width(key_text(table->keys[i], row, &text));

			widths[i] = MAX(widths[i], width);
		}
	}
	buffer_printf(out, "#   Count%s%12s%12s%12s%12s%12s", table->has_results ? "  Errors" : "",
		      "Total", "Mean", "Median", "99%", "Max");
	put_keys(out, table, NULL, widths);
	vector_for_each(row, &table->rows) {
		put_figures(out, table, &row->durations, row->errors);
		put_keys(out, table, row, widths);
		TRY(output_drain(output));
	}
	if (table->rows.count > 1) {
		put_figures(out, table, &table->all, table->errors);
		buffer_puts(out, "  (all)\n");
	}
	return buffer_check(&text);
}

static void put_histogram(struct buffer *out, const struct duration_summary *durations)
{
	size_t first = DURATION_POWERS, last = 0;
	uint64_t tallest = 1;

	for (size_t power = 0; power < DURATION_POWERS; power++) {
		if (!durations->by_power[power])
			continue;
		first = MIN(first, power);
		last = power;
		tallest = MAX(tallest, durations->by_power[power]);
	}
	buffer_printf(out, "# %10s%12s%10s\n", "From", "Below", "Count");
	for (size_t power = first; power <= last; power++) {
		uint64_t count = durations->by_power[power];

		put_duration(out, power ? BIT(power - 1) : 0, 12);
		put_duration(out, power < 64 ? BIT(power) : UINT64_MAX, 12);
		buffer_put_decimal(out, count, 10, ' ');
		buffer_puts(out, count ? "  " : "");
		buffer_fill(out, '*', (size_t)((count * BAR_WIDTH + tallest - 1) / tallest));
		buffer_putc(out, '\n');
	}
}

static void put_task(struct buffer *out, const struct task *task)
{
	buffer_put_safe(out, task->comm);
	if (task->tid != -1)
		buffer_printf(out, "[%" PRId32 "]", task->tid);
}

static void put_name(struct buffer *out, const struct latency_item *item)
{
	buffer_puts(out, item->previous ? "after " : "");
	if (item->previous)
		put_task(out, item->previous);
	else
		buffer_put_safe(out, item->name);
	if (item->key) {
		buffer_putc(out, ' ');
		buffer_put_safe(out, item->key);
	}
	if (item->error)
		buffer_printf(out, " = %s", item->error);
	if (item->waker) {
		buffer_puts(out, ", woken by ");
		put_task(out, item->waker);
	}
	buffer_puts(out, item->is_estimated ? " (end inferred)" : "");
}

static void put_stack(struct buffer *out, const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];

		buffer_putc(out, '\t');
		buffer_put_safe(out, frame->function ? frame->function->name : "");
		buffer_printf(out, "%s0x%" PRIx64 " (", frame->function ? "+" : "",
			      frame->function ? frame->place.offset : frame_address(frame));
		buffer_put_safe(out, frame_object_name(frame));
		buffer_puts(out, ")\n");
	}
}

static void put_slow(struct buffer *out, const struct slow_interval *slow)
{
	const struct latency_item *item = &slow->item;

	buffer_putc(out, '\n');
	put_duration(out, item->end - item->begin, FIGURE_WIDTH);
	buffer_puts(out, "  from ");
	put_seconds(out, item->begin, 0, 6);
	buffer_puts(out, "  ");
	put_task(out, item->task);
	buffer_puts(out, "  ");
	put_name(out, item);
	buffer_putc(out, '\n');
	put_stack(out, &slow->stack);
	if (slow->waker_stack.depth) {
		buffer_puts(out, "    the waker:\n");
		put_stack(out, &slow->waker_stack);
	}
}

static struct pp_error *put_table(struct output *output, const struct latency_table *table,
				  const struct latency_style *style)
{
	const char *kind = interval_kind_name(table->kind);
	struct buffer *out = &output->text;

	buffer_printf(out, "# %s: %s\n# %" PRIu64 " interval%s", kind,
		      interval_kind_meaning(table->kind), table->all.count,
		      table->all.count == 1 ? "" : "s");
	if (table->left_open)
		buffer_printf(out, ", and %" PRIu64 " left open", table->left_open);
	if (table->across_gaps)
		buffer_printf(out, ", and %" PRIu64 " across lost events", table->across_gaps);
	buffer_putc(out, '\n');
	if (!table->rows.count)
		return NULL;
	buffer_puts(out, "#\n");
	TRY(put_rows(output, table));
	if (style->has_histograms && table->all.count) {
		buffer_printf(out, "\n# Histogram of %s\n", kind);
		put_histogram(out, &table->all);
	}
	vector_for_each(row, &table->rows) {
		if (!style->has_row_histograms || table->rows.count == 1 || !row->durations.count)
			continue;
		buffer_printf(out, "\n# Histogram of %s:", kind);
		put_keys(out, table, row, NULL);
		put_histogram(out, &row->durations);
		TRY(output_drain(output));
	}
	if (table->slowest.count)
		buffer_printf(out, "\n# The slowest of %s\n", kind);
	vector_for_each(slow, &table->slowest) {
		put_slow(out, slow);
		TRY(output_drain(output));
	}
	return NULL;
}

static struct pp_error *put_list(struct output *output, const struct latency *latency)
{
	struct buffer *out = &output->text;

	buffer_printf(out, "# %14s%12s  %-8s  %-16s%8s  CPU  Name\n", "Begin", "Duration", "Kind",
		      "Command", "Tid");
	vector_for_each(item, &latency->list) {
		put_seconds(out, item->begin, 16, 9);
		put_duration(out, item->end - item->begin, 12);
		buffer_printf(out, "  %-8s  ", interval_kind_name(item->kind));
		buffer_put_safe_padded(out, item->task->comm, -16);
		buffer_printf(out, "%8" PRId32, item->task->tid);
		if (item->cpu == NO_CPU)
			buffer_puts(out, "    -  ");
		else
			buffer_printf(out, "  %03" PRIu32 "  ", item->cpu);
		put_name(out, item);
		buffer_putc(out, '\n');
		TRY(output_drain(output));
	}
	return NULL;
}

struct pp_error *put_latency_text(struct output *output, const struct latency *latency,
				  const struct latency_style *style)
{
	if (style->lists)
		return put_list(output, latency);
	vector_for_each(table, &latency->tables) {
		buffer_puts(&output->text, table == latency->tables.items ? "" : "\n");
		TRY(put_table(output, table, style));
	}
	return NULL;
}
