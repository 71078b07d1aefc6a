#include "formats/base/keyed_sort.h"

#include <string.h>

#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)

static void sort_by_digit(const struct keyed_index *from, struct keyed_index *to, size_t count,
			  unsigned int shift)
{
	size_t starts[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[(from[i].key >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

struct pp_error *radix_sort(struct keyed_index *items, size_t count)
{
	auto_free struct keyed_index *spare = NULL;
	struct keyed_index *from = items, *to;
	uint64_t varying_bits = 0;

	for (size_t i = 1; i < count; i++)
		varying_bits |= items[i].key ^ items[0].key;
	if (!varying_bits)
		return NULL;
	to = spare = reallocarray(NULL, count, sizeof(*spare));
	if (!spare)
		return error_no_memory();
	for (unsigned int shift = 0; shift < 64; shift += DIGIT_BITS) {
		struct keyed_index *sorted = to;

		if ((varying_bits >> shift) % DIGITS == 0)
			continue;
		sort_by_digit(from, to, count, shift);
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * sizeof(*items));
	return NULL;
}

static uint64_t key_of(const char *items, size_t index, size_t item_size, size_t key_offset)
{
	uint64_t key;

	memcpy(&key, items + index * item_size + key_offset, sizeof(key));
	return key;
}

/* Reorders in place, because faulting in pages for a copy costs more than following each cycle. */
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
