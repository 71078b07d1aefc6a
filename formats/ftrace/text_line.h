/* The columns that start a line of a trace's text, in each layout of tracefs and of trace-cmd. */
#pragma once

#include "formats/ftrace/event_sink.h"

#include "formats/base/text.h"

enum line_clock {
	CLOCK_ABSENT,
	CLOCK_IN_SECONDS,
	CLOCK_IN_TICKS,
};

struct line_head {
	struct bytes instance, task_name; /* each may be empty */
	int32_t pid, tid; /* -1 if the line does not say */
	uint32_t cpu;
	bool has_flags, is_graph; /* the latter in the layout of tracefs's function graph */
	uint8_t flags, preempt_count;
	enum line_clock clock;
	uint64_t time, time_step; /* the step is what its last digit stands for */
	const char *body;
};

/* Steps over the marks of a quoted mail, and the prefix of the kernel's log. */
const char *line_skip_quoting(const char *line);

/* False if @line is no entry. */
bool line_read_head(const char *line, struct line_head *out);

/* "NAME-TID", which is all of @text but for spaces. */
bool line_read_task(struct bytes text, struct line_head *out);

/* Small steps through a line. Each leaves @at alone if it fails. */

static inline const char *past_spaces(const char *at)
{
	while (*at == ' ' || *at == '\t')
		at++;
	return at;
}

static inline bool take_text(const char **at, const char *text)
{
	if (!text_starts_with(*at, text))
		return false;
	*at += strlen(text);
	return true;
}

static inline struct bytes text_between(const char *start, const char *end)
{
	return (struct bytes){ (const uint8_t *)start, (size_t)(end - start) };
}

bool take_decimal(const char **at, uint64_t *out);
/* With or without 0x. */
bool take_hex(const char **at, uint64_t *out);
/* A decimal with any fraction, times @unit. @step is what its last digit stands for. */
bool take_scaled(const char **at, uint64_t unit, uint64_t *out, uint64_t *step);
