#include "formats/base/threads/shared_table.h"

#include "formats/base/pages.h"

#define FIRST_CAPACITY 1024

static void publish(const struct hash_table *table, struct hash_slot entry)
{
	size_t at = (size_t)entry.hash & (table->capacity - 1);

	while (table->slots[at].item)
		at = (at + 1) & (table->capacity - 1);
	table->slots[at].hash = entry.hash;
	__atomic_store_n(&table->slots[at].item, entry.item, __ATOMIC_RELEASE);
}

static struct pp_error *grow(struct shared_table *shared)
{
	const struct hash_table old =
		shared->newest ? shared->newest->table : (struct hash_table){ 0 };
	auto_free struct table_version *version = calloc(1, sizeof(*version));

	if (!version)
		return error_no_memory();
	version->older = shared->newest;
	version->table.capacity = MAX(old.capacity * 2, FIRST_CAPACITY);
	version->table.slots = pages_alloc(version->table.capacity * sizeof(struct hash_slot));
	if (!version->table.slots)
		return error_no_memory();
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].item)
			publish(&version->table, old.slots[i]);
	}
	__atomic_store_n(&shared->newest, take(version), __ATOMIC_RELEASE);
	return NULL;
}

struct pp_error *shared_table_insert(struct shared_table *shared, uint64_t hash, void *item)
{
	if (!shared->newest || shared->count >= shared->newest->table.capacity / 3 * 2)
		TRY(grow(shared));
	publish(&shared->newest->table, (struct hash_slot){ hash, item });
	shared->count++;
	return NULL;
}

void shared_table_deinit(struct shared_table *shared)
{
	while (shared->newest) {
		struct table_version *version = shared->newest;

		shared->newest = version->older;
		hash_table_deinit(&version->table);
		free(version);
	}
	shared->count = 0;
}
