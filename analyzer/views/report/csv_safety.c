#include "analyzer/views/report/csv_safety.h"

#include "formats/base/text.h"

static bool is_negative_number(const char *cell, const char *separator)
{
	const char *end = cell + 1 + strspn(cell + 1, "0123456789");

	end += strspn(end, *separator == ' ' ? "" : " ");
	return *cell == '-' && end > cell + 1 && (*end == '\n' || text_starts_with(end, separator));
}

void make_csv_safe(struct buffer *text, size_t start, const char *separator)
{
	auto_buffer struct buffer original = { 0 };
	bool starts_cell = true, starts_line = true;
	const char *at;

	buffer_puts(&original, buffer_string(text) + (text->failed ? 0 : start));
	text->size = start;
	for (at = buffer_string(&original); *at; at++) {
		/* A call graph is drawn with dashes, after an indent that makes the line text. */
		bool is_drawing = starts_line && at > original.data && at[-1] == ' ' &&
				  text_starts_with(at, "--");

		if (*at == '"' || (starts_cell && strchr("=+-@", *at) && !is_drawing &&
				   !is_negative_number(at, separator))) {
			buffer_printf(text, "\\x%02x", *at);
			starts_cell = starts_line = false;
		} else if (text_starts_with(at, separator) && *at != '\n') {
			buffer_puts(text, separator);
			at += strlen(separator) - 1;
			starts_cell = true;
			starts_line &= *at == ' ';
		} else {
			buffer_putc(text, *at);
			/* In much of Europe a spreadsheet splits at semicolons, whatever we meant.
			 */
			starts_cell = *at == '\n' || *at == ';' || (starts_cell && *at == ' ');
			starts_line = *at == '\n' || (starts_line && *at == ' ');
		}
	}
	text->failed |= original.failed;
}
