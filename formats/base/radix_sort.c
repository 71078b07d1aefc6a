#include "formats/base/radix_sort.h"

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
