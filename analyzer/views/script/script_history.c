/* What in a line depends on the lines before it or on the clock: its times, switches and rounds. */
#include <inttypes.h>

#include "analyzer/views/script/script_text.h"

#define SECONDS_PER_DAY 86400

bool script_is_switched_on(const struct script_format *format, const struct perf_event *event)
{
	struct script_history *history = format->history;
	bool is_on;

	if (!format->switch_on && !format->switch_off)
		return true;
	is_on = format->switch_on ? history->is_switched_on : !history->is_switched_off;
	if (event != (is_on ? format->switch_off : format->switch_on))
		return is_on;
	history->is_switched_on = !is_on;
	history->is_switched_off = is_on;
	return format->shows_on_off;
}

int64_t script_relative_time(const struct script_format *format, uint64_t time)
{
	uint64_t origin = format->history->origin ?: time;

	/* A made-up record has no time to count from or to. */
	if (!time || time >= CLOSING_TIME)
		return 0;
	format->history->origin = format->time_origin == SINCE_LAST_LINE ? time : origin;
	return (int64_t)(time - origin);
}

static void put_fraction(struct buffer *out, const struct script_format *format, uint64_t time)
{
	uint64_t ns = time % NS_PER_SECOND;

	buffer_putc(out, '.');
	buffer_put_decimal(out, format->in_nanoseconds ? ns : ns / 1000,
			   format->in_nanoseconds ? 9 : 6, '0');
}

void script_put_relative_time(struct buffer *out, const struct script_format *format, uint64_t time)
{
	int64_t relative = script_relative_time(format, time);
	uint64_t size = relative < 0 ? -(uint64_t)relative : (uint64_t)relative;
	uint64_t seconds = size / NS_PER_SECOND;

	/* In the file's order, time can go back. */
	if (relative < 0)
		buffer_printf(out, "%*s%" PRIu64,
			      4 - (seconds > 9) - (seconds > 99) - (seconds > 999), "-", seconds);
	else
		buffer_put_decimal(out, seconds, 5, ' ');
	put_fraction(out, format, size);
	buffer_puts(out, ": ");
}

/* gmtime() reads the host's time zone, and follows the leap seconds of some. */
static void put_date(struct buffer *out, uint64_t days)
{
	static const uint8_t lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
	unsigned int year = 1970, month = 0;
	bool is_leap;

	for (;; year++) {
		is_leap = year % 4 == 0 && (year % 100 || year % 400 == 0);
		if (days < 365U + is_leap)
			break;
		days -= 365U + is_leap;
	}
	for (unsigned int length;
	     days >= (length = lengths[month] + (month == 1 && is_leap ? 1U : 0U)); month++)
		days -= length;
	buffer_printf(out, "%u-%02u-%02" PRIu64, year, month + 1, days + 1);
}

bool script_put_time_of_day(struct buffer *out, const struct script_format *format, uint64_t time)
{
	const struct features *features = &format->analysis->capture->features;
	uint64_t wall = features->wall_time + (time - features->clock_time);
	unsigned int second = (unsigned int)(wall / NS_PER_SECOND % SECONDS_PER_DAY);

	if (!time || time >= CLOSING_TIME)
		return false;
	put_date(out, wall / NS_PER_SECOND / SECONDS_PER_DAY);
	buffer_printf(out, " %02u:%02u:%02u", second / 3600, second / 60 % 60, second % 60);
	put_fraction(out, format, wall);
	return true;
}

const struct record *script_next_untimed(const struct script_format *format, uint64_t position)
{
	const struct capture *capture = format->analysis->capture;
	size_t *next = &format->history->untimed_records;

	if (*next == capture->untimed_records.count ||
	    capture->untimed_records.items[*next].position >= position)
		return NULL;
	return &capture->untimed_records.items[(*next)++].record;
}

void script_put_rounds(struct buffer *out, const struct script_format *format, uint64_t position)
{
	const struct record *record;

	while (format->shows_rounds && (record = script_next_untimed(format, position))) {
		if (record->type == RECORD_FINISHED_ROUND)
			buffer_puts(out, "PERF_RECORD_FINISHED_ROUND\n");
	}
}

struct pp_error *script_put_sample_in_turn(void *context, void *worker, const struct sample *sample,
					   struct buffer *out)
{
	script_put_rounds(out, context, sample->moment.position);
	return script_is_switched_on(context, sample->event) ?
		       script_put_sample(context, worker, sample, out) :
		       NULL;
}
