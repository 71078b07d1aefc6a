#include "formats/base/keyed_sort.h"

#include <string.h>

#include "formats/base/radix_sort.h"

static uint64_t key_of(const char *items, size_t index, size_t item_size, size_t key_offset)
{
	uint64_t key;

	memcpy(&key, items + index * item_size + key_offset, sizeof(key));
	return key;
}

struct pp_error *sort_by_key(void *items, size_t count, size_t item_size, size_t key_offset)
{
	auto_free struct keyed_index *order = NULL;
	auto_free char *sorted = NULL;
	size_t in_order = 1;

	while (in_order < count && key_of(items, in_order - 1, item_size, key_offset) <=
					   key_of(items, in_order, item_size, key_offset))
		in_order++;
	if (in_order >= count)
		return NULL;
	order = calloc(count, sizeof(*order));
	sorted = calloc(count, item_size);
	if (!order || !sorted)
		return error_no_memory();
	for (size_t i = 0; i < count; i++)
		order[i] = (struct keyed_index){ key_of(items, i, item_size, key_offset), i };
	TRY(radix_sort(order, count));
	for (size_t i = 0; i < count; i++)
		memcpy(sorted + i * item_size, (char *)items + order[i].index * item_size,
		       item_size);
	memcpy(items, sorted, count * item_size);
	return NULL;
}
