/*
 * Items by the id of a task or a CPU. Such ids are mostly small and close together, so nearly every
 * lookup ends in the first place that is tried. A zeroed table is empty.
 */
#pragma once

#include "formats/base/hash_table.h"

#define RECENT_IDS 4096

struct id_table {
	struct hash_slot recent[RECENT_IDS]; /* by the low bits; the "hash" is the id itself */
	struct hash_table all; /* free it with hash_table_deinit() */
};

static inline void *id_table_get(struct id_table *table, uint64_t id)
{
	struct hash_slot *slot = &table->recent[id % RECENT_IDS];

	if (unlikely(slot->hash != id || !slot->item))
		*slot = (struct hash_slot){ id, hash_table_get(&table->all, id) };
	return slot->item;
}

/* @id must be new. */
static inline must_check struct pp_error *id_table_add(struct id_table *table, uint64_t id,
						       void *item)
{
	return hash_table_put(&table->all, id, item);
}
