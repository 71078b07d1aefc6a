#include "formats/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "formats/base/text.h"

static const char hex_digits[] = "0123456789abcdef";

bool buffer_grow(struct buffer *buffer, size_t more)
{
	char *data = NULL;
	size_t capacity = 0;

	if (!buffer->failed && more < SIZE_MAX / 4) {
		capacity = MAX(buffer->size + more + 1, MAX(buffer->capacity * 2, 128));
		data = realloc(buffer->data, capacity);
	}
	if (!data) {
		buffer->failed = true;
		return false;
	}
	buffer->data = data;
	buffer->capacity = capacity;
	return true;
}

void buffer_fill(struct buffer *buffer, char c, size_t count)
{
	if (count && buffer_reserve(buffer, count)) {
		memset(buffer->data + buffer->size, c, count);
		buffer->size += count;
	}
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	size_t needed = 64;

	while (buffer_reserve(buffer, needed)) {
		size_t room = buffer->capacity - buffer->size;
		va_list args;
		int length;

		va_start(args, format);
		length = vsnprintf(buffer->data + buffer->size, room, format, args);
		va_end(args);
		if (length < 0) {
			buffer->failed = true;
			return;
		}
		needed = (size_t)length;
		if (needed < room) {
			buffer->size += needed;
			return;
		}
	}
}

static inline void put_number(struct buffer *buffer, uint64_t value, unsigned int base,
			      size_t width, char pad)
{
	char digits[20];
	size_t first = sizeof(digits), length;

	do {
		digits[--first] = hex_digits[value % base];
		value /= base;
	} while (value);
	length = sizeof(digits) - first;
	if (width > length)
		buffer_fill(buffer, pad, width - length);
	buffer_put(buffer, digits + first, length);
}

void buffer_put_decimal(struct buffer *buffer, uint64_t value, size_t width, char pad)
{
	put_number(buffer, value, 10, width, pad);
}

void buffer_put_hex(struct buffer *buffer, uint64_t value, size_t width, char pad)
{
	put_number(buffer, value, 16, width, pad);
}

/* The length of the printable character at @text, or 0. A terminator ends any UTF-8 sequence. */
static size_t printable_length(const char *text)
{
	uint8_t lead = (uint8_t)text[0];

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f;
	if (lead == 0xc2 && (uint8_t)text[1] < 0xa0) /* C1 controls */
		return 0;
	return utf8_sequence_length(text, 4);
}

void buffer_put_safe(struct buffer *buffer, const char *text)
{
	while (*text) {
		size_t run = 0;

		for (size_t length; (length = printable_length(text + run));)
			run += length;
		buffer_put(buffer, text, run);
		text += run;
		if (*text) {
			buffer_puts(buffer, "\\x");
			buffer_put_hex(buffer, (uint8_t)*text++, 2, '0');
		}
	}
}

size_t safe_text_width(const char *text)
{
	size_t width = 0;

	while (*text) {
		size_t length = printable_length(text);

		width += length ? 1 : strlen("\\xNN");
		text += length ? length : 1;
	}
	return width;
}

void buffer_put_safe_padded(struct buffer *buffer, const char *text, int width)
{
	size_t wanted = (size_t)abs(width), used = safe_text_width(text);
	size_t padding = wanted > used ? wanted - used : 0;

	buffer_fill(buffer, ' ', width > 0 ? padding : 0);
	buffer_put_safe(buffer, text);
	buffer_fill(buffer, ' ', width < 0 ? padding : 0);
}

const char *buffer_string(struct buffer *buffer)
{
	if (!buffer_reserve(buffer, 0))
		return "";
	buffer->data[buffer->size] = 0;
	return buffer->data;
}

struct pp_error *buffer_check(const struct buffer *buffer)
{
	return buffer->failed ? error_no_memory() : NULL;
}

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
