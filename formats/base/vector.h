/* Typed growing arrays. A zeroed vector is empty; growth moves the items. */
#pragma once

#include "formats/base/error.h"

#define VECTOR(type)             \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

must_check struct pp_error *vector_grow(void *items_pointer, size_t *capacity, size_t wanted,
					size_t item_size);

/* Room for @wanted items in all. Yields an error or NULL. */
#define vector_reserve(vector, wanted)                                        \
	(likely((wanted) <= (vector)->capacity) ?                             \
		 NULL :                                                       \
		 vector_grow(&(vector)->items, &(vector)->capacity, (wanted), \
			     sizeof(__typeof__(*(vector)->items))))

/* Appends a value. Yields an error or NULL. */
#define vector_push(vector, ...)                                                        \
	({                                                                              \
		__typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                   \
		struct pp_error *full_ = vector_reserve((vector), (vector)->count + 1); \
		if (!full_)                                                             \
			(vector)->items[(vector)->count++] = pushed_;                   \
		full_;                                                                  \
	})

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

/* Declares @item as a pointer to each item in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define vector_for_each(item, vector)                              \
	for (__typeof__(*(vector)->items) *item = (vector)->items; \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define vector_sort(vector, compare)                                                    \
	((vector)->count > 1 ? qsort((vector)->items, (vector)->count,                  \
				     sizeof(__typeof__(*(vector)->items)), (compare)) : \
			       (void)0)

#define vector_deinit(vector)                                   \
	(free((void *)(vector)->items), (vector)->items = NULL, \
	 (vector)->count = (vector)->capacity = 0)

/* A scope guard for a local vector: its items are its first member. */
#define auto_vector cleanup(free_indirect)

/*
 * In an array sorted by the uint64_t at @key_offset of each item, how many items have a key of at
 * most @key. The last item at or below @key is one before that.
 */
static inline size_t count_at_most(const void *items, size_t count, size_t item_size,
				   size_t key_offset, uint64_t key)
{
	size_t low = 0;

	while (count) {
		size_t half = count / 2;

		if (*(const uint64_t *)((const char *)items + (low + half) * item_size +
					key_offset) <= key) {
			low += half + 1;
			count -= half + 1;
		} else {
			count = half;
		}
	}
	return low;
}

#define vector_count_at_most(vector, member, key)                                 \
	count_at_most((vector)->items, (vector)->count, sizeof(*(vector)->items), \
		      offsetof(__typeof__(*(vector)->items), member), (key))
