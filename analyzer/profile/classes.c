#include "analyzer/profile/classes.h"

#include <string.h>

struct class
{
	const uint64_t *values;
	size_t size;
	uint32_t number;
};

static bool is_same_class(const void *item, const void *key)
{
	const struct class *a = item, *b = key;

	return a->size == b->size && memcmp(a->values, b->values, a->size) == 0;
}

struct pp_error *class_of(struct class_table *table, const uint64_t *values, size_t count,
			  uint32_t *out)
{
	struct class key = { values, count * sizeof(*values), (uint32_t)table->by_tuple.count };
	uint64_t hash = hash_bytes(values, key.size, 0);
	struct class *class = hash_table_find(&table->by_tuple, hash, is_same_class, &key);

	if (!class) {
		key.values = arena_copy(&table->arena, values, key.size);
		class = key.values ? arena_copy(&table->arena, &key, sizeof(key)) : NULL;
		if (!class)
			return error_no_memory();
		TRY(hash_table_insert(&table->by_tuple, hash, class));
	}
	*out = class->number;
	return NULL;
}

void class_table_deinit(struct class_table *table)
{
	hash_table_deinit(&table->by_tuple);
	arena_deinit(&table->arena);
}
