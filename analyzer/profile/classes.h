/* Gives each distinct tuple of numbers a small number of its own. A zeroed table is empty. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/hash_table.h"

struct class_table {
	struct hash_table by_tuple;
	struct arena arena;
};

must_check struct pp_error *class_of(struct class_table *table, const uint64_t *values,
				     size_t count, uint32_t *out);
void class_table_deinit(struct class_table *table);
