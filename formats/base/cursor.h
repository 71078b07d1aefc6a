/*
 * Reads fields one after another from untrusted bytes. Failure is sticky and a failed read yields
 * zero, so a decoder reads all its fields and tests ->overrun once.
 */
#pragma once

#include "formats/base/bytes.h"

struct cursor {
	const uint8_t *at;
	size_t left;
	bool big_endian;
	bool overrun;
};

static inline struct cursor cursor_over(struct bytes bytes, bool big_endian)
{
	return (struct cursor){ .at = bytes.data, .left = bytes.size, .big_endian = big_endian };
}

/* Steps over @count items of @size bytes and returns the first, or NULL. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t count, size_t size)
{
	const uint8_t *start = cursor->at;
	size_t total;

	if (unlikely(__builtin_mul_overflow(count, size, &total) || total > cursor->left)) {
		cursor->left = 0;
		cursor->overrun = true;
		return NULL;
	}
	if (total)
		cursor->at += total;
	cursor->left -= total;
	return start;
}

static inline struct bytes cursor_bytes(struct cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor_take(cursor, size, 1);

	return (struct bytes){ start, start ? (size_t)size : 0 };
}

static inline struct bytes cursor_rest(const struct cursor *cursor)
{
	return (struct bytes){ cursor->at, cursor->left };
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 1, 1);

	return at ? *at : 0;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 1, 2);

	return at ? load_u16(at, cursor->big_endian) : 0;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 1, 4);

	return at ? load_u32(at, cursor->big_endian) : 0;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	const uint8_t *at = cursor_take(cursor, 1, 8);

	return at ? load_u64(at, cursor->big_endian) : 0;
}

/* @width is at most 8. */
static inline uint64_t cursor_uint(struct cursor *cursor, size_t width)
{
	const uint8_t *at = cursor_take(cursor, 1, width);

	return at ? load_uint(at, width, cursor->big_endian) : 0;
}

/* A string and its terminator; "" on overrun. */
static inline const char *cursor_string(struct cursor *cursor)
{
	size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
	const uint8_t *at = cursor_take(cursor, length + 1, 1);

	return at ? (const char *)at : "";
}
