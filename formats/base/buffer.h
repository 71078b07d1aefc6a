/*
 * A growing array of bytes. A zeroed buffer is empty. It remembers if memory ran out, so a writer
 * appends everything and then calls buffer_check() once.
 */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/error.h"

struct buffer {
	char *data;
	size_t size;
	size_t capacity;
	bool failed;
};

bool buffer_grow(struct buffer *buffer, size_t more);

/* Room for @more bytes at data + size; the caller then advances ->size. */
static inline bool buffer_reserve(struct buffer *buffer, size_t more)
{
	return likely(more < buffer->capacity - buffer->size) || buffer_grow(buffer, more);
}

static inline void buffer_put(struct buffer *buffer, const void *data, size_t size)
{
	if (size && buffer_reserve(buffer, size)) {
		memcpy(buffer->data + buffer->size, data, size);
		buffer->size += size;
	}
}

static inline void buffer_putc(struct buffer *buffer, char c)
{
	if (buffer_reserve(buffer, 1))
		buffer->data[buffer->size++] = c;
}

static inline void buffer_puts(struct buffer *buffer, const char *text)
{
	buffer_put(buffer, text, strlen(text));
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){ (const uint8_t *)buffer->data, buffer->size };
}

/* Binary numbers: of @width bytes, at most 8, and in ULEB128, which is also protobuf's varint. */
void buffer_put_uint(struct buffer *buffer, size_t width, bool big_endian, uint64_t value);
void buffer_put_uleb128(struct buffer *buffer, uint64_t value);

void buffer_fill(struct buffer *buffer, char c, size_t count);
void buffer_printf(struct buffer *buffer, const char *format, ...) printf_like(2, 3);

/* Right-aligned in at least @width columns, filled with @pad. Far cheaper than printf. */
void buffer_put_decimal(struct buffer *buffer, uint64_t value, size_t width, char pad);
void buffer_put_hex(struct buffer *buffer, uint64_t value, size_t width, char pad);

/*
 * Text from a capture or an image, made safe for a terminal and for line-based readers: control
 * characters and invalid UTF-8 become \xNN.
 */
void buffer_put_safe(struct buffer *buffer, const char *text);
/* The same, padded with spaces: on the left, or as in printf on the right if @width is negative. */
void buffer_put_safe_padded(struct buffer *buffer, const char *text, int width);
/* Whether all of @text is printable ASCII, and so is safe as it is. */
bool is_plain_ascii(struct bytes text);
/* How many characters buffer_put_safe() would put. */
size_t safe_text_width(const char *text);

/* The contents with a terminator, valid until the next change. */
const char *buffer_string(struct buffer *buffer);

static inline must_check struct pp_error *buffer_check(const struct buffer *buffer)
{
	return unlikely(buffer->failed) ? error_no_memory() : NULL;
}

void buffer_deinit(struct buffer *buffer);

#define auto_buffer cleanup(buffer_deinit)
