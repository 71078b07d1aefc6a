#include "analyzer/views/listing/listing_text.h"

#include <inttypes.h>

#include "analyzer/annotate/hot_lines.h"

#define LEAST_HOT_LINE_PERCENT 0.5

const char *percent_type_name(struct percent_type type)
{
	if (type.is_global)
		return type.by_samples ? "global hits" : "global period";
	return type.by_samples ? "local hits" : "local period";
}

static void put_summary(struct buffer *out, const struct listing *listing,
			const struct listing_style *style)
{
	const struct perf_attr *attr = &listing->events->event->attr;
	struct weight all = { 0 };

	for (size_t i = 0; i < listing->event_count; i++)
		weight_add(&all, listing->totals[i]);
	buffer_printf(out, "Samples: %" PRIu64 " of event%s '", all.samples,
		      listing->event_count > 1 ? "s" : "");
	for (size_t i = 0; i < listing->event_count; i++) {
		buffer_puts(out, i ? ", " : "");
		buffer_put_safe(out, listing->events[i].event->name);
	}
	buffer_puts(out, "', ");
	if (attr_has(attr, ATTR_FREQ))
		buffer_printf(out, "%" PRIu64 " Hz, ", attr->period);
	buffer_printf(out, "Event count (approx.): %" PRIu64 ", [percent: %s]", all.period,
		      percent_type_name(style->percent_type));
}

static void put_hot_line(struct styled_line *line, const struct listing *listing,
			 const struct hot_line *hot, const struct listing_style *style)
{
	styled_line_clear(line);
	for (size_t i = 0; i < listing->event_count; i++) {
		double percent = listing_percent(listing, &hot->counts[i], i, style->percent_type);

		buffer_printf(styled(line, heat_style(percent)), "%7.2f ", percent);
	}
	listing_put_source_line(styled(line, STYLE_PLAIN), hot->frame, style);
}

static struct pp_error *put_hot_lines(struct buffer *out, const struct listing *listing,
				      const struct listing_style *style, bool color)
{
	cleanup(hot_lines_deinit) struct hot_lines hot = { 0 };
	auto_styled_line struct styled_line line = { 0 };

	TRY(hot_lines_init(&hot, listing));
	buffer_puts(out, "\nSorted summary for file ");
	buffer_put_safe(out, listing->image_name);
	buffer_puts(out, "\n----------------------------------------------\n\n");
	if (!hot.lines.count)
		buffer_puts(out, " No sampled instruction has a source line\n");
	vector_for_each(entry, &hot.lines) {
		if (entry->percent < LEAST_HOT_LINE_PERCENT)
			break;
		put_hot_line(&line, listing, entry, style);
		styled_line_put(out, &line, color);
	}
	buffer_putc(out, '\n');
	return NULL;
}

struct pp_error *listing_put_text(struct buffer *out, const struct listing *listing,
				  const struct listing_style *style, bool color)
{
	cleanup(listing_view_deinit) struct listing_view view = { 0 };
	auto_styled_line struct styled_line line = { 0 };

	TRY(listing_view_init(&view, listing, style));
	if (listing->event_count) {
		put_summary(out, listing, style);
		buffer_putc(out, '\n');
	}
	buffer_put_safe(out, listing->name);
	buffer_puts(out, "() ");
	buffer_put_safe(out, listing->image_name);
	buffer_puts(out, listing->is_inferred ? " (placed by inference)\n" : "\n");
	if (style->shows_hot_lines && listing->event_count)
		TRY(put_hot_lines(out, listing, style, color));
	for (size_t row = 0; row < view.rows.count; row++) {
		listing_view_draw(&view, row, &line);
		styled_line_put(out, &line, color);
	}
	return buffer_check(out);
}
