#include "formats/base/keyed_sort.h"

#include <string.h>

#include "formats/base/radix_sort.h"

static uint64_t key_of(const char *items, size_t index, size_t item_size, size_t key_offset)
{
	uint64_t key;

	memcpy(&key, items + index * item_size + key_offset, sizeof(key));
	return key;
}

/* In place, since the fresh pages for a copy cost more than following each cycle does. */
static void permute(char *items, size_t count, size_t item_size, struct keyed_index *order,
		    char *held)
{
	for (size_t first = 0; first < count; first++) {
		size_t hole = first, from = order[first].index;

		if (from == first)
			continue;
		memcpy(held, items + first * item_size, item_size);
		for (; from != first; hole = from, from = order[hole].index) {
			memcpy(items + hole * item_size, items + from * item_size, item_size);
			order[hole].index = hole;
		}
		memcpy(items + hole * item_size, held, item_size);
		order[hole].index = hole;
	}
}

struct pp_error *sort_by_key(void *items, size_t count, size_t item_size, size_t key_offset)
{
	auto_free struct keyed_index *order = NULL;
	auto_free char *held = NULL;
	size_t in_order = 1;

	while (in_order < count && key_of(items, in_order - 1, item_size, key_offset) <=
					   key_of(items, in_order, item_size, key_offset))
		in_order++;
	if (in_order >= count)
		return NULL;
	order = calloc(count, sizeof(*order));
	held = malloc(item_size);
	if (!order || !held)
		return error_no_memory();
	for (size_t i = 0; i < count; i++)
		order[i] = (struct keyed_index){ key_of(items, i, item_size, key_offset), i };
	TRY(radix_sort(order, count));
	permute(items, count, item_size, order, held);
	return NULL;
}
