/* A module with a hot loop. */
#include "module.h"

static inline unsigned int rotate(unsigned int value)
{
	return value << 5 | value >> 27;
}

static KEEP unsigned int hash_round(unsigned int state, unsigned int byte)
{
	for (int i = 0; i < 24; i++)
		state = rotate(state ^ byte) + 0x3779;
	return state;
}

KEEP unsigned int hash_update(unsigned int state, const unsigned char *data, unsigned long size)
{
	for (unsigned long i = 0; i < size; i++)
		state = hash_round(state, data[i]);
	return state;
}
