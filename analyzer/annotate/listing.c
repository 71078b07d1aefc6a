#include "analyzer/annotate/listing.h"

void listing_deinit(struct listing *listing)
{
	vector_deinit(&listing->parts);
	vector_deinit(&listing->insns);
	arena_deinit(&listing->arena);
}

uint32_t listing_find(const struct listing *listing, uint64_t link_addr)
{
	vector_for_each(part, &listing->parts) {
		uint64_t offset = link_addr - part->symbol->addr;

		if (offset < part->size)
			return part->first - 1 +
			       (uint32_t)count_at_most(listing->insns.items + part->first,
						       part->count, sizeof(struct listing_insn),
						       offsetof(struct listing_insn, offset),
						       offset);
	}
	return NO_INSN;
}

double weight_percent(struct weight part, struct weight whole, bool by_samples)
{
	if (by_samples || !whole.period)
		return percent_of(part.samples, whole.samples);
	return percent_of(part.period, whole.period);
}

double listing_percent(const struct listing *listing, const struct weight *count, size_t event,
		       struct percent_type type)
{
	const struct weight *whole =
		type.is_global ? &listing->events[event].total : &listing->totals[event];

	return weight_percent(*count, *whole, type.by_samples);
}

double listing_heat(const struct listing *listing, const struct weight *counts)
{
	double hottest = 0;

	for (size_t i = 0; counts && i < listing->event_count; i++) {
		double percent =
			listing_percent(listing, &counts[i], i, (struct percent_type){ 0 });

		hottest = MAX(hottest, percent);
	}
	return hottest;
}

void listing_put_place(struct buffer *out, const struct listing_place *place)
{
	const char *name = place->symbol ?: place->section;
	uint64_t offset = (uint64_t)place->offset;

	if (!name) {
		buffer_put_hex(out, place->addr, 0, ' ');
		return;
	}
	buffer_puts(out, name);
	if (offset) {
		buffer_puts(out, place->offset < 0 ? "-0x" : "+0x");
		buffer_put_hex(out, place->offset < 0 ? -offset : offset, 0, ' ');
	}
}
