#include "formats/ftrace/text_line.h"

#include "formats/tracepoint/trace_format.h"

#define TASK_NAME_WIDTH 16
#define FURTHEST_TASK 160 /* columns into a line */
#define WIDEST_GRAPH_COLUMN 40
#define DELAY_MARKS "$@*#!+"
#define SECOND UINT64_C(1000000000)

bool take_decimal(const char **at, uint64_t *out)
{
	const char *end = *at;
	uint64_t value = 0;

	for (; is_digit(*end); end++) {
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, (uint64_t)(*end - '0'), &value))
			return false;
	}
	if (end == *at)
		return false;
	*at = end;
	*out = value;
	return true;
}

bool take_hex(const char **at, uint64_t *out)
{
	const char *start = *at + (text_starts_with(*at, "0x") ? 2 : 0);
	size_t length = strspn(start, "0123456789abcdefABCDEF");

	if (!length || length > 16)
		return false;
	*out = 0;
	for (*at = start; length--; ++*at)
		*out = *out << 4 | digit_value(**at);
	return true;
}

bool take_scaled(const char **at, uint64_t unit, uint64_t *out, uint64_t *step)
{
	const char *end = *at;

	if (!take_decimal(&end, out) || __builtin_mul_overflow(*out, unit, out))
		return false;
	if (end[0] == '.' && is_digit(end[1])) {
		for (end++; is_digit(*end); end++) {
			*out += unit / 10 * (uint64_t)(*end - '0');
			unit = unit / 10;
		}
	}
	*step = MAX(unit, 1);
	*at = end;
	return true;
}

static bool take_id(const char **at, int32_t *out)
{
	uint64_t value;

	if (!take_decimal(at, &value) || value > INT32_MAX)
		return false;
	*out = (int32_t)value;
	return true;
}

static bool take_cpu(const char **at, struct line_head *out)
{
	int32_t cpu;

	if (!take_id(at, &cpu) || cpu >= MOST_CPUS)
		return false;
	out->cpu = (uint32_t)cpu;
	return true;
}

const char *line_skip_quoting(const char *line)
{
	uint64_t time, step;
	const char *at;

	while (*line == '>')
		line += line[1] == ' ' ? 2 : 1;
	if (*line != '[')
		return line;
	at = past_spaces(line + 1);
	if (!take_scaled(&at, SECOND, &time, &step) || step == SECOND || !take_text(&at, "]"))
		return line;
	/* The log may also say who wrote to it, as in [  T123]. */
	if (*at == '[' && at[strcspn(at, "]")])
		at += strcspn(at, "]") + 1;
	return at + (*at == ' ');
}

/* Such as "dNh2.": interrupts, rescheduling, the context and the preempt count. */
static bool take_flags(const char **at, struct line_head *out)
{
	const char *flags = *at;
	size_t length = strcspn(flags, " \t|");

	if (length < 3 || length > 8 || !strchr("dDbX.", flags[0]) || !strchr("ZzHhs.", flags[2]))
		return false;
	out->has_flags = true;
	out->flags = (flags[0] == 'd' || flags[0] == 'D' ? FLAG_IRQS_OFF : 0) |
		     (strchr("Zz", flags[2]) ? FLAG_NMI : 0) |
		     (strchr("ZHh", flags[2]) ? FLAG_HARDIRQ : 0) |
		     (strchr("Hs", flags[2]) ? FLAG_SOFTIRQ : 0);
	if (length > 3 && is_digit(flags[3]))
		out->preempt_count = (uint8_t)(flags[3] - '0');
	*at += length;
	return true;
}

/* Seconds, the ticks of some other clock, or the microseconds that latency tracers print. */
static bool take_time(const char **at, struct line_head *out)
{
	const char *digits = past_spaces(*at), *end = digits + strspn(digits, "0123456789");
	bool is_in_us = text_starts_with(past_spaces(end), "us");

	if (!take_scaled(&digits,
			 *end == '.' ? SECOND :
			 is_in_us    ? 1000 :
				       1,
			 &out->time, &out->time_step))
		return false;
	out->clock = *end == '.' || is_in_us ? CLOCK_IN_SECONDS : CLOCK_IN_TICKS;
	if (is_in_us) {
		digits = past_spaces(end) + strlen("us");
		digits = past_spaces(digits + (*digits && strchr(DELAY_MARKS, *digits)));
	}
	*at = digits;
	return true;
}

static struct bytes trimmed(struct bytes text)
{
	while (text.size && (text.data[0] == ' ' || text.data[0] == '\t'))
		text = bytes_from(text, 1);
	while (text.size && text.data[text.size - 1] == ' ')
		text.size--;
	return text;
}

/* trace-cmd puts an instance's name and a colon before the task. */
static void set_task_name(struct bytes text, struct line_head *out)
{
	const uint8_t *colon =
		text.size > TASK_NAME_WIDTH ? memmem(text.data, text.size, ": ", 2) : NULL;

	if (colon) {
		out->instance = trimmed((struct bytes){ text.data, (size_t)(colon - text.data) });
		text = bytes_from(text, (size_t)(colon - text.data) + 1);
	}
	out->task_name = trimmed(text);
	if (trace_text_is(out->task_name, "<...>"))
		out->task_name.size = 0;
}

/* What follows a task's name and its dash. */
static bool read_columns(const char *at, struct line_head *out)
{
	*out = (struct line_head){ 0 };
	if (!take_id(&at, &out->tid) || (*at != ' ' && *at != '\t'))
		return false;
	out->pid = out->tid;
	at = past_spaces(at);
	if (take_text(&at, "(")) {
		at += strspn(at, " -");
		take_id(&at, &out->pid);
		if (!take_text(&at, ")"))
			return false;
		at = past_spaces(at);
	}
	if (take_text(&at, "[")) {
		if (!take_cpu(&at, out) || !take_text(&at, "]"))
			return false;
		at = past_spaces(at);
		take_flags(&at, out);
	} else if (!take_cpu(&at, out) || !take_flags(&at, out)) {
		return false;
	}
	if (!take_time(&at, out) || !take_text(&at, ":"))
		return false;
	at = past_spaces(at);
	/* trace-cmd report --ts-diff */
	if (text_starts_with(at, "(+") && strchr(at, ')'))
		at = past_spaces(strchr(at, ')') + 1);
	out->body = at;
	return *at;
}

bool line_read_task(struct bytes text, struct line_head *out)
{
	const char *at, *dash;
	int32_t tid;

	text = trimmed(text);
	dash = text.size ? memrchr(text.data, '-', text.size) : NULL;
	if (!dash)
		return false;
	at = dash + 1;
	if (!take_id(&at, &tid) || at != (const char *)text.data + text.size)
		return false;
	out->pid = out->tid = tid;
	set_task_name(text_between((const char *)text.data, dash), out);
	return true;
}

/* "TIME | CPU) TASK | FLAGS | DURATION | CALL", of which each column but the CPU may be off. */
static bool read_graph_columns(const char *at, struct line_head *out)
{
	const char *timed = at;

	*out = (struct line_head){ .pid = -1, .tid = -1, .is_graph = true };
	if (take_time(&timed, out) && *past_spaces(timed) == '|')
		at = past_spaces(timed) + 1;
	else
		out->clock = CLOCK_ABSENT, out->time = 0;
	at = past_spaces(at);
	if (!take_cpu(&at, out) || !take_text(&at, ") "))
		return false;
	for (bool has_bar = false;; has_bar = true) {
		const char *bar = memchr(at, '|', strnlen(at, WIDEST_GRAPH_COLUMN));
		const char *flags = past_spaces(at);

		if (!bar ||
		    !(line_read_task(text_between(at, bar), out) || take_flags(&flags, out))) {
			out->body = at;
			return bar || has_bar || strstr(at, " => ") || text_ends_with(at, ") {") ||
			       text_ends_with(at, ");") || text_equal(flags, "}");
		}
		at = bar + 1;
	}
}

bool line_read_head(const char *line, struct line_head *out)
{
	const char *dash = line;

	if (read_graph_columns(line, out))
		return true;
	/* A task's name may hold dashes and digits too. */
	while ((dash = strchr(dash, '-')) && dash - line < FURTHEST_TASK) {
		if (read_columns(++dash, out)) {
			set_task_name(text_between(line, dash - 1), out);
			return true;
		}
	}
	return false;
}
