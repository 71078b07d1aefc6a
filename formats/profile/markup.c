#include "formats/profile/markup.h"

#include "formats/base/text.h"

void markup_put_text(struct buffer *out, const char *text)
{
	auto_buffer struct buffer safe = { 0 };

	buffer_put_safe(&safe, text);
	for (const char *c = buffer_string(&safe); *c; c++) {
		if (strchr("<>&\"'", *c)) {
			buffer_printf(out, "&#%d;", *c);
		} else if (text_starts_with(c, "\xef\xbf\xbe") ||
			   text_starts_with(c, "\xef\xbf\xbf")) {
			/* Valid UTF-8, but not XML. */
			buffer_printf(out, "\\xef\\xbf\\x%02x", (uint8_t)c[2]);
			c += 2;
		} else {
			buffer_putc(out, *c);
		}
	}
	out->failed |= safe.failed;
}
