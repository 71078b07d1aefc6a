/*
 * An open-addressed table of non-NULL pointers that it does not own. A zeroed table is empty.
 * One table is used either by hash and comparison, or by integer key, never both.
 */
#pragma once

#include "formats/base/error.h"

struct hash_slot {
	uint64_t hash;
	void *item;
};

struct hash_table {
	struct hash_slot *slots;
	size_t capacity; /* zero or a power of two */
	size_t count;
};

typedef bool hash_equal_fn(const void *item, const void *key);

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);
uint64_t hash_string(const char *text);

/* A hash so wide that two inputs with the same digest can be taken to be equal. */
struct digest {
	uint64_t low, high;
};

struct digest digest_bytes(const void *data, size_t size);

/* No two numbers have the same hash, so comparing the hashes is enough. */
static inline uint64_t hash_u64(uint64_t value)
{
	value = (value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return value ^ value >> 29;
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t value)
{
	return hash_u64(hash * 31 + value);
}

/* With a NULL @equal, the hash alone decides. */
static inline void *hash_table_find(const struct hash_table *table, uint64_t hash,
				    hash_equal_fn *equal, const void *key)
{
	if (!table->capacity)
		return NULL;
	for (size_t i = (size_t)hash;; i++) {
		const struct hash_slot *slot = &table->slots[i & (table->capacity - 1)];

		if (!slot->item || (slot->hash == hash && (!equal || equal(slot->item, key))))
			return slot->item;
	}
}

/* Room for @count items in all, which saves growing step by step. */
must_check struct pp_error *hash_table_reserve(struct hash_table *table, size_t count);

/* Does not look for an equal item first. */
must_check struct pp_error *hash_table_insert(struct hash_table *table, uint64_t hash, void *item);

static inline void *hash_table_get(const struct hash_table *table, uint64_t key)
{
	return hash_table_find(table, hash_u64(key), NULL, NULL);
}

/* Starts fetching the memory that hash_table_find() will read. */
static inline void hash_table_prefetch(const struct hash_table *table, uint64_t hash)
{
	if (table->capacity)
		prefetch(&table->slots[hash & (table->capacity - 1)]);
}

/* Replaces what @key had. */
must_check struct pp_error *hash_table_put(struct hash_table *table, uint64_t key, void *item);

/* @item must be in the table, under @hash. */
void hash_table_remove(struct hash_table *table, uint64_t hash, const void *item);

/* Empties the table, but keeps its room. */
void hash_table_clear(struct hash_table *table);
/* The table can be used again. */
void hash_table_deinit(struct hash_table *table);

static inline void *hash_table_next(const struct hash_table *table, size_t *position)
{
	while (*position < table->capacity) {
		void *item = table->slots[(*position)++].item;

		if (item)
			return item;
	}
	return NULL;
}

/* Sets the variable @item to each item. The order means nothing: never let it reach output. */
#define hash_table_for_each(item, table) \
	for (size_t item##_slot = 0; ((item) = hash_table_next((table), &item##_slot));)
