/* A borrowed run of bytes, and unaligned numbers in either byte order. */
#pragma once

#include <string.h>

#include "formats/base/compiler.h"

#define HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct bytes {
	const uint8_t *data;
	size_t size;
};

static inline bool bytes_hold(struct bytes bytes, uint64_t offset, uint64_t size)
{
	return offset <= bytes.size && size <= bytes.size - offset;
}

/* Empty, with NULL data, unless the whole range is inside. */
static inline struct bytes bytes_slice(struct bytes bytes, uint64_t offset, uint64_t size)
{
	if (!bytes.data || !bytes_hold(bytes, offset, size))
		return (struct bytes){ 0 };
	return (struct bytes){ bytes.data + offset, (size_t)size };
}

static inline struct bytes bytes_from(struct bytes bytes, uint64_t offset)
{
	return bytes_slice(bytes, offset, bytes.size - offset);
}

static inline bool bytes_start_with(struct bytes bytes, const void *prefix, size_t size)
{
	return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

/* The string at @offset, or NULL unless it ends inside @bytes. */
static inline const char *bytes_string(struct bytes bytes, uint64_t offset)
{
	if (offset >= bytes.size)
		return NULL;
	if (bytes.data[bytes.size - 1] &&
	    !memchr(bytes.data + offset, 0, bytes.size - (size_t)offset))
		return NULL;
	return (const char *)bytes.data + offset;
}

/* The loads and stores check nothing: the caller has shown that the bytes are there. */
static inline uint16_t load_u16(const uint8_t *at, bool big_endian)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian != HOST_BIG_ENDIAN ? __builtin_bswap16(value) : value;
}

static inline uint32_t load_u32(const uint8_t *at, bool big_endian)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian != HOST_BIG_ENDIAN ? __builtin_bswap32(value) : value;
}

static inline uint64_t load_u64(const uint8_t *at, bool big_endian)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian != HOST_BIG_ENDIAN ? __builtin_bswap64(value) : value;
}

static inline void store_u64(uint8_t *at, bool big_endian, uint64_t value)
{
	value = big_endian != HOST_BIG_ENDIAN ? __builtin_bswap64(value) : value;
	memcpy(at, &value, sizeof(value));
}

static inline bool is_integer_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* @width is at most 8. */
static inline uint64_t load_uint(const uint8_t *at, size_t width, bool big_endian)
{
	uint64_t value = 0;

	for (size_t i = 0; i < width; i++)
		value = value << 8 | at[big_endian ? i : width - 1 - i];
	return value;
}

static inline void store_uint(uint8_t *at, size_t width, bool big_endian, uint64_t value)
{
	for (size_t i = 0; i < width; i++, value >>= 8)
		at[big_endian ? width - 1 - i : i] = (uint8_t)value;
}
