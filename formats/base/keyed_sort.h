/* Sorts an array of structures by one 64-bit member: stably, and in linear time. */
#pragma once

#include "formats/base/error.h"

struct keyed_index {
	uint64_t key;
	size_t index;
};

must_check struct pp_error *radix_sort(struct keyed_index *items, size_t count);
must_check struct pp_error *sort_by_key(void *items, size_t count, size_t item_size,
					size_t key_offset);

#define vector_sort_by(vector, member)                                          \
	sort_by_key((vector)->items, (vector)->count, sizeof(*(vector)->items), \
		    offsetof(__typeof__(*(vector)->items), member))
