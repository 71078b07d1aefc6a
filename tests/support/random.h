/* Numbers that look random and are the same on every host. Any seed will do. */
#pragma once

#include <stdint.h>

static inline uint64_t random_u64(uint64_t *seed)
{
	uint64_t value = *seed += UINT64_C(0x9e3779b97f4a7c15);

	value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
	return value ^ value >> 31;
}

static inline unsigned int random_below(uint64_t *seed, unsigned int limit)
{
	return (unsigned int)(random_u64(seed) % limit);
}
