/* The start of script's lines, up to the event's name. Most of it is copied from an earlier line.
 */
#include <inttypes.h>

#include "analyzer/views/script/script_text.h"
#include "formats/base/digits.h"

static void put_task(struct buffer *out, const struct event_format *event, const struct task *task)
{
	if (event->fields.flags & FIELD_COMM) {
		buffer_put_safe_padded(out, task->comm,
				       event->shows_chain && (event->fields.flags & FIELD_IP) ? 0 :
												16);
		buffer_putc(out, ' ');
	}
	if ((event->fields.flags & FIELD_PID) && (event->fields.flags & FIELD_TID)) {
		buffer_printf(out, "%5" PRId32 "/%-5" PRId32 " ", task->pid, task->tid);
	} else if (event->fields.flags & (FIELD_PID | FIELD_TID)) {
		int32_t id = event->fields.flags & FIELD_PID ? task->pid : task->tid;

		/* printf is slow, and a busy machine has more tasks than the table of starts holds.
		 */
		if (id < 0)
			buffer_printf(out, "%5" PRId32, id);
		else
			buffer_put_decimal(out, (uint32_t)id, 5, ' ');
		buffer_putc(out, ' ');
	}
}

static void put_misc(struct buffer *out, const struct perf_sample *raw)
{
	static const char *const letters[MISC_MODE_MASK + 1] = {
		"", "K", "U", "H", "G", "g", "", ""
	};

	buffer_printf(out, "%-6s", letters[sample_mode(raw)]);
}

static void put_second(struct buffer *out, uint64_t second)
{
	buffer_put_decimal(out, second, 5, ' ');
	buffer_putc(out, '.');
}

static inline void put_fraction(struct buffer *out, const struct script_format *format, uint32_t ns)
{
	char *at;

	if (!buffer_reserve(out, 16))
		return;
	at = out->data + out->size;
	if (format->in_nanoseconds) {
		*at = (char)('0' + ns / 100000000);
		at = write_last_digits(at + 1, ns % 100000000, 8);
	} else {
		at = write_last_digits(at, ns / 1000, 6);
	}
	out->size = (size_t)(stpcpy(at, ": ") - out->data);
}

/* Whether the time follows the CPU, and counts from the boot. */
static bool has_plain_time(const struct script_format *format, const struct event_format *event)
{
	return (event->fields.flags & (FIELD_MISC | FIELD_TOD | FIELD_TIME)) == FIELD_TIME &&
	       !format->time_origin;
}

static void compose_start(struct line_start *start, const struct script_format *format)
{
	struct buffer *text = &start->text;

	text->size = 0;
	put_task(text, start->format, start->task);
	if ((start->format->fields.flags & FIELD_CPU) && start->cpu == NO_CPU) {
		buffer_puts(text, "[-01] ");
	} else if (start->format->fields.flags & FIELD_CPU) {
		buffer_putc(text, '[');
		buffer_put_decimal(text, start->cpu, 3, '0');
		buffer_puts(text, "] ");
	}
	if (has_plain_time(format, start->format))
		put_second(text, start->second);
}

static void put_after_cpu(struct buffer *out, const struct script_format *format,
			  unsigned int fields, const struct perf_sample *raw)
{
	if (fields & FIELD_MISC)
		put_misc(out, raw);
	if (fields & FIELD_TOD) {
		if (!script_put_time_of_day(out, format, raw->time))
			buffer_printf(out, "%*s", format->in_nanoseconds ? 29 : 26, "N/A");
		buffer_putc(out, ' ');
	}
	if (format->time_origin && (fields & FIELD_TIME)) {
		script_put_relative_time(out, format, raw->time);
	} else if (fields & FIELD_TIME) {
		put_second(out, raw->time / NS_PER_SECOND);
		put_fraction(out, format, (uint32_t)(raw->time % NS_PER_SECOND));
	}
}

void script_put_start(struct buffer *out, const struct script_format *format,
		      struct script_worker *worker, const struct event_format *event,
		      const struct task *task, const struct perf_sample *raw)
{
	uint64_t second = raw->time / NS_PER_SECOND;
	struct line_start *start =
		&worker->starts[hash_combine((uintptr_t)task, (uintptr_t)event + raw->cpu) %
				ARRAY_SIZE(worker->starts)];

	if (unlikely(start->task != task || start->format != event || start->cpu != raw->cpu ||
		     start->second != second)) {
		*start = (struct line_start){ task, event, raw->cpu, second, start->text };
		compose_start(start, format);
		out->failed |= start->text.failed;
	}
	buffer_put(out, start->text.data, start->text.size);
	if (likely(has_plain_time(format, event)))
		put_fraction(out, format, (uint32_t)(raw->time - second * NS_PER_SECOND));
	else
		put_after_cpu(out, format, event->fields.flags, raw);
}

void script_put_event(struct buffer *out, struct script_worker *worker,
		      const struct event_format *event, uint64_t period)
{
	struct event_words *last = &worker->last_event;

	if (last->format != event || last->period != period) {
		last->format = event;
		last->period = period;
		last->text.size = 0;
		if (event->fields.flags & FIELD_PERIOD) {
			buffer_put_decimal(&last->text, period, 10, ' ');
			buffer_putc(&last->text, ' ');
		}
		if (event->fields.flags & FIELD_EVENT)
			buffer_put(&last->text, event->name.data, event->name.size);
		out->failed |= last->text.failed;
	}
	buffer_put(out, last->text.data, last->text.size);
}
