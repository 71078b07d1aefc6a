/*
 * A hash table that any thread reads with no lock, while one at a time adds to it. Nothing is ever
 * replaced. A reader may miss what is being added, and so asks again under the writers' lock.
 * A zeroed table is empty.
 */
#pragma once

#include "formats/base/hash_table.h"

/* When the table grows, the old version is kept, since a reader may still be using it. */
struct table_version {
	struct hash_table table;
	struct table_version *older;
};

struct shared_table {
	struct table_version *newest;
	size_t count;
};

/* With a NULL @equal, the hash alone decides. */
static inline void *shared_table_find(const struct shared_table *shared, uint64_t hash,
				      hash_equal_fn *equal, const void *key)
{
	const struct table_version *version = __atomic_load_n(&shared->newest, __ATOMIC_ACQUIRE);

	if (!version)
		return NULL;
	for (size_t i = (size_t)hash;; i++) {
		const struct hash_slot *slot =
			&version->table.slots[i & (version->table.capacity - 1)];
		void *item = __atomic_load_n(&slot->item, __ATOMIC_ACQUIRE);

		if (!item || (slot->hash == hash && (!equal || equal(item, key))))
			return item;
	}
}

/* Starts fetching the memory that shared_table_find() will read. */
static inline void shared_table_prefetch(const struct shared_table *shared, uint64_t hash)
{
	const struct table_version *version = __atomic_load_n(&shared->newest, __ATOMIC_ACQUIRE);

	if (version)
		prefetch(&version->table.slots[hash & (version->table.capacity - 1)]);
}

/* @item must be fully written before this call. It does not look for an equal item first. */
must_check struct pp_error *shared_table_insert(struct shared_table *shared, uint64_t hash,
						void *item);
void shared_table_deinit(struct shared_table *shared);
