#include "analyzer/views/report/block_text.h"

#include <inttypes.h>

#include "analyzer/report/hot_blocks.h"

static const struct {
	const char *heading;
	int width;
} columns[] = {
	{ "Sampled Cycles%", 15 }, { "Sampled Cycles", 14 },	    { "Avg Cycles%", 11 },
	{ "Avg Cycles", 10 },	   { "[Program Block Range]", 70 }, { "Shared Object", 20 },
};

static void put_cycles(struct buffer *out, uint64_t cycles)
{
	if (cycles >= 1000000)
		buffer_printf(out, "%.1fM", (double)cycles / 1e6);
	else if (cycles >= 1000)
		buffer_printf(out, "%.1fK", (double)cycles / 1e3);
	else
		buffer_put_decimal(out, cycles, 0, ' ');
}

static void put_cell(struct buffer *out, size_t column, const struct block_table *table,
		     const struct hot_block *block)
{
	uint64_t mean = block->cycles / block->runs;

	if (column == 0)
		put_percent(out, percent_of(block->cycles, table->all_cycles), 0, false);
	else if (column == 2)
		put_percent(out, percent_of(mean, table->sum_of_means), 0, false);
	else if (column < 4)
		put_cycles(out, column == 1 ? block->cycles : mean);
	else if (column == 4)
		buffer_printf(out, "[%s -> %s]", block->first->source_line,
			      block->last->source_line);
	else
		buffer_puts(out, block->last->object_name);
}

static void put_headings(struct buffer *out, const char *separator)
{
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		buffer_printf(out, "%s%*s", i ? separator ?: "  " : "# ", columns[i].width,
			      columns[i].heading);
	for (size_t i = 0; !separator && i < ARRAY_SIZE(columns); i++) {
		buffer_puts(out, i ? "  " : "\n# ");
		buffer_fill(out, '.', (size_t)columns[i].width);
	}
	buffer_puts(out, separator ? "\n" : "\n#\n");
}

static bool is_shown(const struct block_table *table, const struct hot_block *block,
		     const struct report_style *style)
{
	return percent_of(block->cycles, table->all_cycles) >= style->percent_limit;
}

struct pp_error *put_blocks(struct buffer *out, const struct report *report,
			    const struct report_table *table, const struct report_style *style)
{
	cleanup(block_table_deinit) struct block_table found = { 0 };
	auto_buffer struct buffer cell = { 0 };

	TRY(hot_blocks_find(style->blocks_of, report, table, &found));
	if (!style->is_quiet)
		put_headings(out, style->separator);
	vector_for_each(block, &found.blocks) {
		if (!is_shown(&found, block, style))
			break;
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
			cell.size = 0;
			put_cell(&cell, i, &found, block);
			if (i >= 4)
				hide_separator(&cell, style->separator);
			buffer_puts(out, !style->separator ? "  " : i ? style->separator : "");
			buffer_put_safe_padded(out, buffer_string(&cell), columns[i].width);
		}
		buffer_putc(out, '\n');
	}
	return buffer_check(&cell);
}

struct pp_error *put_blocks_json(struct json *json, const struct report *report,
				 const struct report_table *table, const struct report_style *style)
{
	cleanup(block_table_deinit) struct block_table found = { 0 };

	TRY(hot_blocks_find(style->blocks_of, report, table, &found));
	json_uint(json, "cycles", found.all_cycles);
	json_begin_array(json, "blocks");
	vector_for_each(block, &found.blocks) {
		if (!is_shown(&found, block, style))
			break;
		json_begin_object(json, NULL);
		scope_put_json(json, "first", block->first, true, true);
		scope_put_json(json, "last", block->last, true, true);
		json_uint(json, "cycles", block->cycles);
		json_uint(json, "runs", block->runs);
		json_end_object(json);
	}
	json_end_array(json);
	return NULL;
}
