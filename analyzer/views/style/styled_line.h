/* One line of escaped text, divided into styled runs that a terminal or the browser colours. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/vector.h"

enum text_style {
	STYLE_PLAIN,
	STYLE_HOT,
	STYLE_WARM,
	STYLE_LABEL,
	STYLE_SOURCE,
	STYLE_NOTE,
	STYLE_PATCH,
	STYLE_MARGIN,
	STYLE_HEADING,
	STYLE_COUNT,
};

struct style_run {
	size_t start;
	enum text_style style;
};

/* A zeroed line is empty. Running out of memory shows in buffer_check(&line->text). */
struct styled_line {
	struct buffer text;
	VECTOR(struct style_run) runs; /* the text before the first is plain */
};

/* What is put into the returned buffer from now on has @style. */
struct buffer *styled(struct styled_line *line, enum text_style style);
void styled_line_clear(struct styled_line *line);
void styled_line_deinit(struct styled_line *line);

#define auto_styled_line cleanup(styled_line_deinit)

/* Appends it, less trailing spaces and with a newline. */
void styled_line_put(struct buffer *out, const struct styled_line *line, bool color);

/* perf's thresholds: hot from 5%, warm from 0.5%. */
static inline enum text_style heat_style(double percent)
{
	return percent >= 5 ? STYLE_HOT : percent >= 0.5 ? STYLE_WARM : STYLE_PLAIN;
}
