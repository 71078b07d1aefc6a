/* Digits eight at a time, for the lines that are printed millions of times. */
#pragma once

#include "formats/base/bytes.h"

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* The eight decimal digits of @value, one in each byte, the first in the lowest. */
static inline uint64_t spread_decimal(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f); /* each / 100 */
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f); /* each / 10 */

	return tens | (twos - tens * 10) << 8;
}

/* Likewise in hexadecimal. */
static inline uint64_t spread_hex(uint32_t value)
{
	uint64_t digits = value;

	digits = (digits | digits << 16) & UINT64_C(0x0000ffff0000ffff);
	digits = (digits | digits << 8) & UINT64_C(0x00ff00ff00ff00ff);
	return __builtin_bswap64((digits | digits << 4) & EACH_BYTE(0x0f));
}

static inline uint64_t as_characters(uint64_t digits)
{
	uint64_t are_letters = (digits + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);

	return digits + EACH_BYTE('0') + are_letters * ('a' - '0' - 10);
}

/* Each function below returns the end of what it wrote, and may spoil the eight bytes after it. */

/* The last @count digits of @value, which has at most eight. */
static inline char *write_last_digits(char *at, uint32_t value, size_t count)
{
	store_u64((uint8_t *)at, false,
		  (spread_decimal(value) + EACH_BYTE('0')) >> 8 * (8 - count));
	return at + count;
}

/* An address in sixteen columns, with spaces before it. */
static inline char *write_address(char *at, uint64_t addr)
{
	size_t padding = (size_t)__builtin_clzll(addr | 1) / 4;
	uint64_t leading = addr << 4 * padding;

	memset(at, ' ', 16);
	store_u64((uint8_t *)at + padding, false,
		  as_characters(spread_hex((uint32_t)(leading >> 32))));
	if (padding < 8)
		store_u64((uint8_t *)at + padding + 8, false,
			  as_characters(spread_hex((uint32_t)leading)));
	return at + 16;
}
