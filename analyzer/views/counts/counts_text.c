#include <inttypes.h>

#include "analyzer/views/counts/counts_view.h"
#include "analyzer/views/report/csv_safety.h"

#define UNIT_WIDTH 4
#define METRIC_WIDTH 35
#define INTERVALS_A_HEADING 25

struct printer {
	struct output *output;
	const struct capture *capture;
	const char *separator;
};

/* clang-format off */
static const struct {
	const char *heading;
	int width; /* of the label */
	bool counts_cpus;
} groupings[] = {
	[COUNT_BY_CPU] = { " CPU       ", 10 },
	[COUNT_IN_TOTAL] = { "" },
	[COUNT_BY_SOCKET] = { " socket cpus", 6, true },
	[COUNT_BY_DIE] = { " die          cpus", 12, true },
	[COUNT_BY_CORE] = { " core            cpus", 15, true },
	[COUNT_BY_THREAD] = { "             comm-pid     ", 25 },
	[COUNT_BY_NODE] = { " node   cpus", 6, true },
};
/* clang-format on */

/* Text from the capture, which must not split or start a cell of its own. */
static void put_name(const struct printer *printer, const char *text, int width)
{
	struct buffer *out = &printer->output->text;
	size_t start = out->size;

	buffer_put_safe_padded(out, text, printer->separator ? 0 : width);
	for (size_t i = start; printer->separator && i < out->size; i++) {
		if (out->data[i] == *printer->separator)
			out->data[i] = '.';
	}
}

static void put_label(const struct printer *printer, enum count_grouping grouping,
		      const struct count_row *row)
{
	const char *gap = printer->separator ?: " ";
	const struct count_place *place = &row->place;
	const struct {
		const char *letter;
		int32_t number;
	} parts[] = { { "N", place->node },
		      { "S", place->socket },
		      { "D", place->die },
		      { "C", place->core },
		      { "CPU", place->cpu } };
	struct buffer *out = &printer->output->text;
	size_t start = out->size,
	       width = printer->separator ? 0 : (size_t)groupings[grouping].width;

	if (place->comm) {
		put_name(printer, place->comm, 16);
		buffer_printf(out, "-%" PRId32, place->tid);
	}
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i].number >= 0)
			buffer_printf(out, "%s%s%" PRId32, out->size > start ? "-" : "",
				      parts[i].letter, parts[i].number);
	}
	buffer_fill(out, ' ', width - MIN(out->size - start, width));
	buffer_puts(out, gap);
	if (groupings[grouping].counts_cpus)
		buffer_printf(out, "%*zu%s", printer->separator ? 0 : 4, row->cpus, gap);
}

static void put_count(struct buffer *out, const struct count_row *row, int width)
{
	double scale = row->event->scale;

	if (!row_was_counted(row))
		buffer_printf(out, "%*s", width,
			      row->event->is_supported ? "<not counted>" : "<not supported>");
	else if (scale == 1)
		buffer_printf(out, "%*" PRIu64, width, row->count);
	else
		buffer_printf(out, "%*.*f", width,
			      scale > 1 && scale < 0x1p63 && scale == (double)(uint64_t)scale ? 0 :
												2,
			      (double)row->count * scale);
}

static double running_percent(const struct count_row *row)
{
	return row->sum.enabled ? 100 * (double)row->sum.running / (double)row->sum.enabled : 100;
}

static int decimals_of(const struct count_metric *metric)
{
	return metric->form == METRIC_RATIO || metric->form == METRIC_PERCENT ? 2 : 3;
}

static void put_metric(struct buffer *out, const struct count_metric *metric)
{
	static const char *const signs[] = { [METRIC_RATE] = "",
					     [METRIC_RATIO] = " ",
					     [METRIC_PERCENT] = "%",
					     [METRIC_FINE_PERCENT] = " %" };
	size_t start = out->size;

	if (metric->unit)
		buffer_printf(out, " # %*.*f%s %s", 5 + decimals_of(metric), decimals_of(metric),
			      metric->value, signs[metric->form], metric->unit);
	buffer_fill(out, ' ', METRIC_WIDTH - MIN(out->size - start, METRIC_WIDTH));
}

static void put_row(const struct printer *printer, const struct count_round *round,
		    const struct count_row *row)
{
	const char *separator = printer->separator, *gap = separator ?: " ";
	struct buffer *out = &printer->output->text;

	if (round->is_interval)
		buffer_printf(out, "%6" PRIu64 ".%09" PRIu64 "%s", round->time / NS_PER_SECOND,
			      round->time % NS_PER_SECOND, gap);
	if (round->grouping != COUNT_IN_TOTAL)
		put_label(printer, round->grouping, row);
	put_count(out, row, separator ? 0 : 18);
	buffer_puts(out, gap);
	put_name(printer, row->event->unit, -UNIT_WIDTH);
	buffer_puts(out, gap);
	put_name(printer, row->event->event->name, row_was_counted(row) ? -32 : -25);
	if (separator) {
		buffer_printf(out, "%s%" PRIu64 "%s%.2f%s", gap, row->sum.running, gap,
			      running_percent(row), gap);
		if (row->metric.unit)
			buffer_printf(out, "%.*f", decimals_of(&row->metric), row->metric.value);
		buffer_printf(out, "%s%s", gap, row->metric.unit ?: "");
	} else {
		put_metric(out, &row->metric);
		if (row->sum.running != row->sum.enabled)
			buffer_printf(out, "  (%.2f%%)", running_percent(row));
	}
	buffer_putc(out, '\n');
}

static void put_title(struct buffer *out, const struct capture *capture)
{
	const string_vector *words = &capture->features.command_line;

	buffer_puts(out, "\n Performance counter stats for '");
	for (size_t i = 0; i < words->count; i++) {
		buffer_fill(out, ' ', i != 0);
		buffer_put_safe(out, words->items[i]);
	}
	buffer_puts(out, words->count ? "':\n\n" : "pipe':\n\n");
}

static struct pp_error *put_round(void *context, const struct count_round *round)
{
	const struct printer *printer = context;
	struct buffer *out = &printer->output->text;

	if (!printer->separator && !round->is_interval)
		put_title(out, printer->capture);
	else if (!printer->separator && round->number % INTERVALS_A_HEADING == 0)
		buffer_printf(out, "#           time%s             counts unit events\n",
			      groupings[round->grouping].heading);
	vector_for_each(row, &round->rows) {
		size_t start = out->size;

		put_row(printer, round, row);
		if (printer->separator)
			make_csv_safe(out, start, printer->separator);
		TRY(output_drain(printer->output));
	}
	if (!printer->separator && !round->is_interval)
		buffer_printf(out, "\n %7" PRIu64 ".%09" PRIu64 " seconds time elapsed\n\n",
			      round->time / NS_PER_SECOND, round->time % NS_PER_SECOND);
	return NULL;
}

struct pp_error *put_counts_text(struct output *output, const struct capture *capture,
				 const struct count_options *options, const char *separator)
{
	return counts_walk(capture, options, put_round,
			   &(struct printer){ output, capture, separator });
}

static struct pp_error *put_readings(void *context, const struct count_round *round)
{
	struct output *output = context;

	if (!round->number)
		buffer_printf(&output->text, "%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD",
			      "VAL", "ENA", "RUN", "TIME", "EVENT");
	vector_for_each(cell, &round->cells) {
		buffer_printf(&output->text,
			      "%3" PRId32 " %8" PRId32 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64
			      " %15" PRIu64 " ",
			      cell->cpu, cell->tid, cell->added.value, cell->added.enabled,
			      cell->added.running, round->time);
		buffer_put_safe(&output->text, cell->event->event->name);
		buffer_putc(&output->text, '\n');
		TRY(output_drain(output));
	}
	return NULL;
}

struct pp_error *put_count_readings(struct output *output, const struct capture *capture,
				    struct warnings *warnings)
{
	return counts_walk(capture, &(struct count_options){ COUNT_IN_TOTAL, .warnings = warnings },
			   put_readings, output);
}
