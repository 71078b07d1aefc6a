#include "formats/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "formats/base/digits.h"
#include "formats/base/text.h"

#define SHORT_PADDING 16
#define EIGHT_DECIMAL_DIGITS 100000000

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

void buffer_put_uint(struct buffer *buffer, size_t width, bool big_endian, uint64_t value)
{
	uint8_t stored[sizeof(value)];

	store_uint(stored, width, big_endian, value);
	buffer_put(buffer, stored, width);
}

void buffer_put_uleb128(struct buffer *buffer, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_putc(buffer, (char)(value | 0x80));
	buffer_putc(buffer, (char)value);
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

/* Appends @digits from spread_decimal(), without leading zeros but in at least @width columns. */
static inline void put_digits(struct buffer *buffer, uint64_t digits, size_t width, char pad)
{
	size_t zeros = (size_t)__builtin_ctzll(digits | BIT(56)) / 8, length = 8 - zeros;
	size_t padding = width > length ? width - length : 0;
	char *start;

	if (!buffer_reserve(buffer, padding + SHORT_PADDING))
		return;
	start = buffer->data + buffer->size;
	/* A copy of a fixed size compiles to one store, which is much cheaper than a call. */
	if (likely(padding <= SHORT_PADDING))
		memset(start, pad, SHORT_PADDING);
	else
		memset(start, pad, padding);
	store_u64((uint8_t *)start + padding, false, as_characters(digits) >> 8 * zeros);
	buffer->size += padding + length;
}

static inline size_t width_before_eight(size_t width)
{
	return width > 8 ? width - 8 : 0;
}

void buffer_put_decimal(struct buffer *buffer, uint64_t value, size_t width, char pad)
{
	if (value >= EIGHT_DECIMAL_DIGITS) {
		buffer_put_decimal(buffer, value / EIGHT_DECIMAL_DIGITS, width_before_eight(width),
				   pad);
		value %= EIGHT_DECIMAL_DIGITS;
		width = 8;
		pad = '0';
	}
	put_digits(buffer, spread_decimal((uint32_t)value), width, pad);
}

void buffer_put_hex(struct buffer *buffer, uint64_t value, size_t width, char pad)
{
	if (value > UINT32_MAX) {
		put_digits(buffer, spread_hex((uint32_t)(value >> 32)), width_before_eight(width),
			   pad);
		width = 8;
		pad = '0';
	}
	put_digits(buffer, spread_hex((uint32_t)value), width, pad);
}

/* The length of the printable character at @text, or 0. A terminator ends any UTF-8 sequence. */
static inline size_t printable_length(const char *text)
{
	uint8_t lead = (uint8_t)text[0];
	size_t length;

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f;
	length = utf8_sequence_length(text, 4);
	return utf8_control(text, length) ? 0 : length;
}

/* How much printable ASCII @text starts with: nearly always all of it. */
static inline size_t plain_length(const char *text)
{
	size_t length = 0;

	while ((uint8_t)(text[length] - ' ') < 0x7f - ' ')
		length++;
	return length;
}

bool is_plain_ascii(struct bytes text)
{
	uint64_t marks = 0;
	size_t at = 0;

	/* Subtracting sets the top bit of a control character, and adding that of DEL. */
	for (; at + 8 <= text.size; at += 8) {
		uint64_t word = load_u64(text.data + at, HOST_BIG_ENDIAN);

		marks |= (word - EACH_BYTE(' ')) | (word + EACH_BYTE(1)) | word;
	}
	while (at < text.size && (uint8_t)(text.data[at] - ' ') < 0x7f - ' ')
		at++;
	return at == text.size && !(marks & EACH_BYTE(0x80));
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

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
