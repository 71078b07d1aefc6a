/* The variable-length numbers and framing that DWARF's sections share. */
#pragma once

#include "formats/base/cursor.h"

/* Bits past the 64th are dropped. *@bits is how many were stored. */
static inline uint64_t cursor_leb128(struct cursor *cursor, unsigned int *bits)
{
	uint64_t value = 0;
	uint8_t byte;

	*bits = 0;
	do {
		byte = cursor_u8(cursor);
		if (*bits < 64) {
			value |= (uint64_t)(byte & 0x7f) << *bits;
			*bits += 7;
		}
	} while (byte & 0x80);
	return value;
}

static inline uint64_t cursor_uleb128(struct cursor *cursor)
{
	unsigned int bits;

	return cursor_leb128(cursor, &bits);
}

static inline int64_t cursor_sleb128(struct cursor *cursor)
{
	unsigned int bits;
	uint64_t value = cursor_leb128(cursor, &bits);

	return sign_extend(value, MIN(bits, 64));
}

/* The length that starts a unit, whose form says how large the unit's offsets are. */
static inline uint64_t cursor_dwarf_length(struct cursor *cursor, uint8_t *offset_size)
{
	uint64_t length = cursor_u32(cursor);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	return length == UINT32_MAX ? cursor_u64(cursor) : length;
}

/* Steps over a length and what it covers, which is returned. *@offset_size becomes 4 or 8. */
static inline struct cursor cursor_dwarf_unit(struct cursor *cursor, uint8_t *offset_size)
{
	uint64_t length = cursor_dwarf_length(cursor, offset_size);

	return cursor_over(cursor_bytes(cursor, length), cursor->big_endian);
}

/* A linker leaves the DWARF of code that it dropped, with one of these for its address. */
static inline bool dwarf_addr_is_discarded(uint64_t addr)
{
	return addr <= 1 || addr >= UINT64_MAX - 1 || (addr | 1) == UINT32_MAX;
}
