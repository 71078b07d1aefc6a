#include "formats/base/hash_table.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "formats/base/pages.h"

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed)
{
	/* Seeding XXH3 itself derives a new secret for every long input. */
	return XXH3_64bits(data, size) ^ hash_u64(seed);
}

struct digest digest_bytes(const void *data, size_t size)
{
	XXH128_hash_t hash = XXH3_128bits(data, size);

	return (struct digest){ hash.low64, hash.high64 };
}

uint64_t hash_string(const char *text)
{
	return hash_bytes(text, strlen(text), 0);
}

/* The first free slot for @hash, or with @replace one that has the same hash. */
static struct hash_slot *slot_for(const struct hash_table *table, uint64_t hash, bool replace)
{
	for (size_t i = (size_t)hash;; i++) {
		struct hash_slot *slot = &table->slots[i & (table->capacity - 1)];

		if (!slot->item || (replace && slot->hash == hash))
			return slot;
	}
}

struct pp_error *hash_table_reserve(struct hash_table *table, size_t count)
{
	struct hash_table grown = { .capacity = MAX(table->capacity, 16), .count = table->count };

	if (count <= table->capacity / 2)
		return NULL;
	if (count > SIZE_MAX / 4 / sizeof(*grown.slots))
		return error_no_memory();
	while (grown.capacity / 2 < count)
		grown.capacity *= 2;
	grown.slots = pages_alloc(grown.capacity * sizeof(*grown.slots));
	if (!grown.slots)
		return error_no_memory();
	for (size_t i = 0; i < table->capacity; i++) {
		if (table->slots[i].item)
			*slot_for(&grown, table->slots[i].hash, false) = table->slots[i];
	}
	hash_table_deinit(table);
	*table = grown;
	return NULL;
}

static struct pp_error *store(struct hash_table *table, uint64_t hash, void *item, bool replace)
{
	struct hash_slot *slot;

	if (table->count >= table->capacity / 2)
		TRY(hash_table_reserve(table, table->count + 1));
	slot = slot_for(table, hash, replace);
	table->count += !slot->item;
	*slot = (struct hash_slot){ hash, item };
	return NULL;
}

struct pp_error *hash_table_insert(struct hash_table *table, uint64_t hash, void *item)
{
	return store(table, hash, item, false);
}

struct pp_error *hash_table_put(struct hash_table *table, uint64_t key, void *item)
{
	return store(table, hash_u64(key), item, true);
}

/* Items after the hole move up into it, unless that would put them before their own slot. */
void hash_table_remove(struct hash_table *table, uint64_t hash, const void *item)
{
	size_t mask = table->capacity - 1, hole = (size_t)hash & mask;

	while (table->slots[hole].item != item)
		hole = (hole + 1) & mask;
	for (size_t i = (hole + 1) & mask; table->slots[i].item; i = (i + 1) & mask) {
		if (((i - (size_t)table->slots[i].hash) & mask) >= ((i - hole) & mask)) {
			table->slots[hole] = table->slots[i];
			hole = i;
		}
	}
	table->slots[hole] = (struct hash_slot){ 0 };
	table->count--;
}

void hash_table_clear(struct hash_table *table)
{
	if (table->count)
		memset(table->slots, 0, table->capacity * sizeof(*table->slots));
	table->count = 0;
}

void hash_table_deinit(struct hash_table *table)
{
	pages_free(table->slots, table->capacity * sizeof(*table->slots));
	*table = (struct hash_table){ 0 };
}
