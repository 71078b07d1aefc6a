#include "formats/ftrace/text_words.h"

#include <fnmatch.h>

#include "formats/ftrace/text_line.h"
#include "formats/tracepoint/trace_format.h"

#define MOST_VALUES 8
#define LONGEST_VALUE 160
#define MINOR_BITS 20

/*
 * A layout is the text with {KIND NAME} for each value, and a space for any number of spaces. It
 * must match the whole text, unless it ends in a star. A value with no name is passed over.
 *
 *   d  a decimal     x  hexadecimal, perhaps without 0x     s  that, for a value with a sign
 *   w  one word      t  text with any spaces                v  a device, as MAJOR,MINOR
 *   c  code, as an address or a symbol
 */
struct event_shape {
	const char *names; /* a glob */
	const char *layouts[4];
	bool is_always_so; /* a text that fits no layout is cut short */
};

#define REQUEST "({t cmd}) {d sector} + {d nr_sector} "
#define SIZED_REQUEST "{v dev} {w rwbs} {d bytes} " REQUEST
#define ENDED_REQUEST "{v dev} {w rwbs} " REQUEST

/* clang-format off */
static const struct event_shape shapes[] = {
	{ "sched_switch", {
	  "prev_comm={t prev_comm} prev_pid={d prev_pid} prev_prio={d prev_prio} prev_state={w prev_state} ==> "
	  "next_comm={t next_comm} next_pid={d next_pid} next_prio={d next_prio}*",
	  "{t prev_comm}:{d prev_pid} [{d prev_prio}] {w prev_state} ==> {t next_comm}:{d next_pid} [{d next_prio}]" }, true },
	{ "sched_wak@(ing|eup|eup_new)", {
	  "comm={t comm} pid={d pid} prio={d prio} target_cpu={d target_cpu}*",
	  "comm={t comm} pid={d pid} prio={d prio} success={d success} target_cpu={d target_cpu}",
	  "{t comm}:{d pid} [{d prio}] CPU:{d target_cpu}",
	  "{t comm}:{d pid} [{d prio}] {t } CPU:{d target_cpu}" }, true },
	{ "sys_enter", { "NR {d id} ({x arg0}, {x arg1}, {x arg2}, {x arg3}, {x arg4}, {x arg5})" }, true },
	{ "sys_exit", { "NR {d id} = {d ret}" }, true },
	{ "sys_exit_*", { "{s ret}" }, true },
	{ "block_rq_@(complete|requeue|error)", {
	  ENDED_REQUEST "[{d error}]", ENDED_REQUEST "{w ioprio} [{d error}]" }, true },
	{ "block_@(rq_insert|rq_issue|rq_merge|io_start|io_done)", {
	  SIZED_REQUEST "[{t comm}]", SIZED_REQUEST "{w ioprio} [{t comm}]" }, true },
	{ "block_bio_complete", { "{v dev} {w rwbs} {d sector} + {d nr_sector} [{d error}]" } },
	{ "block_@(bio_*|getrq)", { "{v dev} {w rwbs} {d sector} + {d nr_sector} [{t comm}]" } },
	{ "softirq_*", { "vec={d vec} [action={w action}]" }, true },
	{ "irq_handler_entry", { "irq={d irq} name={t name}" } },
	{ "workqueue_queue_work", { "work struct={x work} *" } },
	{ "workqueue_*", {
	  "work struct {x work}: function {c function}*", "work struct {x work} *", "work struct {x work}" } },
	{ "contention_begin", { "{x lock_addr} (flags={w flags})", "{x lock_addr} (flags=)" }, true },
	{ "contention_end", { "{x lock_addr} (ret={d ret})" }, true },
	{ "function", {
	  "{c ip} <-- {c parent_ip}*", "{c ip} <-{c parent_ip}*", "{c ip}({t }) <-{c parent_ip}*", "{c ip}*" } },
	{ "funcgraph_entry", { "--> {c func} ({d depth})*" } },
	{ "funcgraph_exit", { "<-- {c func} ({d depth})*" } },
	{ "sys_enter_*" },
};

/* A kprobe has a name of the user's choice. */
static const struct event_shape probe = { "*", {
	"({c __probe_ret_ip} <- {c __probe_func})*", "({c __probe_ret_ip} [{w }] <- {c __probe_func})*",
	"({c __probe_ip})*", "({c __probe_ip} [{w }])*" } };
/* clang-format on */

struct match {
	struct value {
		const char *hole; /* in the layout, after its brace */
		const char *start, *end;
	} values[MOST_VALUES];
	size_t count;
	const char *rest;
	size_t steps_left; /* texts with spaces can be cut in many ways */
};

const struct event_shape *event_shape_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		if (!fnmatch(shapes[i].names, name, FNM_EXTMATCH))
			return &shapes[i];
	}
	return NULL;
}

/* The end of a value that can end in only one place; NULL if there is none. */
static const char *value_end(char kind, const char *at)
{
	const char *start = at;
	uint64_t number;

	if (kind == 'd') {
		at += *at == '-';
		return take_decimal(&at, &number) ? at : NULL;
	}
	if (kind == 'v')
		return take_decimal(&at, &number) && take_text(&at, ",") &&
				       take_decimal(&at, &number) ?
			       at :
			       NULL;
	if (kind == 'c') {
		while (is_word_char((uint8_t)*at) || (*at && strchr(".$+/?", *at)))
			at++;
		return at > start ? at : NULL;
	}
	return take_hex(&at, &number) ? at : NULL;
}

static bool matches(const char *layout, const char *at, struct match *match, size_t count);

static bool matches_value(const char *hole, const char *at, struct match *match, size_t count)
{
	const char *after = strchr(hole, '}') + 1;
	struct value *value = &match->values[count];

	*value = (struct value){ hole, at };
	if (*hole != 'w' && *hole != 't') {
		value->end = value_end(*hole, at);
		return value->end && matches(after, value->end, match, count + 1);
	}
	for (value->end = at; value->end - at < LONGEST_VALUE && match->steps_left; value->end++) {
		if ((*hole == 't' || value->end > at) && (*value->end == *after || *after == ' ') &&
		    matches(after, value->end, match, count + 1))
			return true;
		if (!*value->end || (*hole == 'w' && *value->end == ' '))
			break;
	}
	return false;
}

static bool matches(const char *layout, const char *at, struct match *match, size_t count)
{
	match->steps_left -= match->steps_left > 0;
	for (; *layout && *layout != '*'; layout++) {
		if (*layout == '{')
			return matches_value(layout + 1, at, match, count);
		if (*at != *layout)
			return false;
		at = *layout == ' ' ? past_spaces(at) : at + 1;
	}
	match->count = count;
	match->rest = at;
	return *layout || !*at;
}

static bool match_shape(const struct event_shape *shape, const char *text, struct match *out)
{
	out->steps_left = 4096;
	for (size_t i = 0; i < ARRAY_SIZE(shape->layouts) && shape->layouts[i]; i++) {
		if (matches(shape->layouts[i], text, out, 0))
			return true;
	}
	return false;
}

static bool is_address(const struct value *value)
{
	const char *at = value->start;
	uint64_t number;

	return take_hex(&at, &number) && at == value->end && at - value->start >= 6 &&
	       (is_digit(*value->start) || at - value->start >= 8);
}

static void put_value(const struct value *value, struct buffer *out)
{
	const char *name = value->hole + 2, *at = value->start;
	char kind = *value->hole == 'c' && is_address(value) ? 'x' : *value->hole;
	uint64_t number = 0, minor = 0;

	if (*name == '}')
		return;
	buffer_put(out, name, strcspn(name, "}"));
	buffer_putc(out, '=');
	if (kind == 'v' && take_decimal(&at, &number) && take_text(&at, ",") &&
	    take_decimal(&at, &minor)) {
		buffer_put_decimal(out, number << MINOR_BITS | minor, 0, ' ');
	} else if (kind == 's' && take_hex(&at, &number)) {
		buffer_puts(out, number >> 63 ? "-" : "");
		buffer_put_decimal(out, number >> 63 ? -number : number, 0, ' ');
	} else if (kind == 'x' && take_hex(&at, &number)) {
		buffer_puts(out, "0x");
		buffer_put_hex(out, number, 0, ' ');
	} else if (text_starts_with(name, "prev_state}") && text_starts_with(at, "W ")) {
		buffer_putc(out, 'I'); /* trace-cmd's letters are older than the idle state */
	} else if (kind == 'd' && take_decimal(&at, &number)) {
		buffer_put_decimal(out, number, 0, ' ');
	} else {
		buffer_fill(out, '"', kind == 't');
		buffer_put(out, value->start, (size_t)(value->end - value->start));
		buffer_fill(out, '"', kind == 't');
	}
	buffer_putc(out, ' ');
}

/* "fd: 3, buf: 0x7ffc01, count: 100", in which every number is hexadecimal. */
static void put_arguments(const char *text, struct buffer *out)
{
	for (const char *colon; (colon = strstr(text, ": "));) {
		const char *name = colon;
		uint64_t number;

		while (name > text && is_word_char((uint8_t)name[-1]))
			name--;
		text = colon + 2;
		if (name == colon || !take_hex(&text, &number))
			continue;
		buffer_put(out, name, (size_t)(colon - name));
		buffer_puts(out, "=0x");
		buffer_put_hex(out, number, 0, ' ');
		buffer_putc(out, ' ');
	}
}

/* Other events start with a word in brackets too, and trace-cmd puts kmalloc's caller there. */
static bool is_probe(const char *text, struct match *out)
{
	return *text == '(' && match_shape(&probe, text, out) &&
	       !text_starts_with(out->rest, " call_site=") &&
	       (out->count > 1 || is_address(out->values) ||
		memchr(text, '+', (size_t)(out->rest - text)));
}

bool put_words(const struct event_shape *shape, const char *text, struct buffer *out)
{
	struct match match;

	if (shape && !shape->layouts[0]) {
		put_arguments(text, out);
		return true;
	}
	if (!(shape && match_shape(shape, text, &match)) && !is_probe(text, &match))
		return false;
	for (size_t i = 0; i < match.count; i++)
		put_value(&match.values[i], out);
	buffer_puts(out, match.rest);
	return true;
}

bool lacks_its_end(const struct event_shape *shape, const char *text)
{
	struct match match;

	if (shape && shape->is_always_so)
		return !match_shape(shape, text, &match);
	return text_ends_with(text, "=") || (*text == '(' && !strchr(text, ')'));
}
