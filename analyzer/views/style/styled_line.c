#include "analyzer/views/style/styled_line.h"

struct buffer *styled(struct styled_line *line, enum text_style style)
{
	enum text_style current = line->runs.count ? vector_last(&line->runs)->style : STYLE_PLAIN;

	if (style != current &&
	    !succeeded(vector_push(&line->runs, (struct style_run){ line->text.size, style })))
		line->text.failed = true;
	return &line->text;
}

void styled_line_clear(struct styled_line *line)
{
	line->text.size = line->runs.count = 0;
}

void styled_line_deinit(struct styled_line *line)
{
	buffer_deinit(&line->text);
	vector_deinit(&line->runs);
}

void styled_line_put(struct buffer *out, const struct styled_line *line, bool color)
{
	static const char *const escapes[STYLE_COUNT] = {
		[STYLE_HOT] = "\033[31m",    [STYLE_WARM] = "\033[32m",
		[STYLE_LABEL] = "\033[35m",  [STYLE_SOURCE] = "\033[36m",
		[STYLE_NOTE] = "\033[2m",    [STYLE_PATCH] = "\033[33m",
		[STYLE_MARGIN] = "\033[34m", [STYLE_HEADING] = "\033[1m",
	};
	size_t size = line->text.size, done = 0;

	while (size && line->text.data[size - 1] == ' ')
		size--;
	for (size_t i = 0; color && i < line->runs.count; i++) {
		const struct style_run *run = &line->runs.items[i];
		size_t end = i + 1 < line->runs.count ? MIN(run[1].start, size) : size;

		if (run->style == STYLE_PLAIN || run->start >= end)
			continue;
		buffer_put(out, line->text.data + done, run->start - done);
		buffer_puts(out, escapes[run->style]);
		buffer_put(out, line->text.data + run->start, end - run->start);
		buffer_puts(out, "\033[m");
		done = end;
	}
	if (done < size)
		buffer_put(out, line->text.data + done, size - done);
	buffer_putc(out, '\n');
	out->failed |= line->text.failed;
}
