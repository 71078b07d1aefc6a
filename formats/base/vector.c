#include "formats/base/vector.h"

#include <string.h>

struct pp_error *vector_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t grown = MAX(wanted, *capacity + *capacity / 2 + 4);
	void *items;

	if (grown > SIZE_MAX / 2 / item_size)
		return error_no_memory();
	memcpy(&items, items_pointer, sizeof(items));
	items = realloc(items, grown * item_size);
	if (!items)
		return error_no_memory();
	memcpy(items_pointer, &items, sizeof(items));
	*capacity = grown;
	return NULL;
}
