#include "formats/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "formats/base/text.h"

#define SHORT_PADDING 16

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

/* Pads, makes room for @length digits, and returns where they end; or NULL. */
static inline char *room_for_digits(struct buffer *buffer, size_t length, size_t width, char pad)
{
	size_t size = MAX(length, width);
	char *start;

	if (!buffer_reserve(buffer, size + SHORT_PADDING))
		return NULL;
	start = buffer->data + buffer->size;
	/* A fixed size is one store, where a call would cost more than the digits. */
	if (likely(size - length <= SHORT_PADDING))
		memset(start, pad, SHORT_PADDING);
	else
		memset(start, pad, size - length);
	buffer->size += size;
	return start + size;
}

void buffer_put_decimal(struct buffer *buffer, uint64_t value, size_t width, char pad)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	size_t length = 1;
	char *end;

	for (uint64_t limit = 10; value >= limit && ++length < 20;)
		limit *= 10;
	end = room_for_digits(buffer, length, width, pad);
	if (!end)
		return;
	for (; value >= 100; value /= 100)
		memcpy(end -= 2, pairs + 2 * (value % 100), 2);
	end[-1] = pairs[2 * value + 1];
	if (value >= 10)
		end[-2] = pairs[2 * value];
}

void buffer_put_hex(struct buffer *buffer, uint64_t value, size_t width, char pad)
{
	size_t length = (size_t)(67 - __builtin_clzll(value | 1)) / 4;
	char *end = room_for_digits(buffer, length, width, pad);

	for (; end && length; length--, value >>= 4)
		*--end = "0123456789abcdef"[value & 15];
}

/* The length of the printable character at @text, or 0. A terminator ends any UTF-8 sequence. */
static inline size_t printable_length(const char *text)
{
	uint8_t lead = (uint8_t)text[0];

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f;
	if (lead == 0xc2 && (uint8_t)text[1] < 0xa0) /* C1 controls */
		return 0;
	return utf8_sequence_length(text, 4);
}

/* How much printable ASCII @text starts with: nearly always all of it. */
static inline size_t plain_length(const char *text)
{
	size_t length = 0;

	while ((uint8_t)(text[length] - ' ') < 0x7f - ' ')
		length++;
	return length;
}

void buffer_put_safe(struct buffer *buffer, const char *text)
{
	while (*text) {
		size_t run = plain_length(text);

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
	size_t width = plain_length(text);

	text += width;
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
