/* A stable sort by a 64-bit key, for arrays too long for qsort's comparisons. */
#pragma once

#include "formats/base/error.h"

struct keyed_index {
	uint64_t key;
	size_t index;
};

must_check struct pp_error *radix_sort(struct keyed_index *items, size_t count);
