#include "formats/dwarf/unit_index.h"

#include "formats/base/hash_table.h"
#include "formats/dwarf/die.h"
#include "formats/dwarf/dwarf_numbers.h"

static struct pp_error *add_range(struct unit_index *index, uint64_t start, uint64_t end,
				  uint64_t unit_offset)
{
	if (end <= start || dwarf_addr_is_discarded(start))
		return NULL;
	return vector_push(&index->ranges, (struct unit_range){ start, end, unit_offset });
}

static int compare_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->unit_offset, b->unit_offset);
}

/* Units claim the same code where the linker kept one copy of several. The first keeps it. */
static void finish(struct unit_index *index)
{
	uint64_t covered = 0;
	size_t kept = 0;

	vector_sort(&index->ranges, compare_ranges);
	vector_for_each(range, &index->ranges) {
		if (range->end <= covered)
			continue;
		range->start = MAX(range->start, covered);
		covered = range->end;
		index->ranges.items[kept++] = *range;
	}
	index->ranges.count = kept;
}

static struct pp_error *read_set(struct unit_index *index, struct cursor set, uint8_t offset_size)
{
	uint16_t version = cursor_u16(&set);
	uint64_t unit_offset = cursor_uint(&set, offset_size);
	size_t address_size = cursor_u8(&set), segment_size = cursor_u8(&set);
	size_t header_size = offset_size == 8 ? 24 : 12;

	if (version != 2 || segment_size || (address_size != 4 && address_size != 8))
		return NULL;
	cursor_take(&set, align_up(header_size, 2 * address_size) - header_size, 1);
	while (set.left >= 2 * address_size) {
		uint64_t start = cursor_uint(&set, address_size);

		TRY(add_range(index, start, start + cursor_uint(&set, address_size), unit_offset));
	}
	return NULL;
}

struct pp_error *unit_index_from_aranges(struct unit_index *index, const struct dwarf_file *file)
{
	struct cursor cursor = cursor_over(file->sections[DEBUG_ARANGES], file->elf->big_endian);

	while (cursor.left) {
		uint8_t offset_size;
		struct cursor set = cursor_dwarf_unit(&cursor, &offset_size);

		TRY(read_set(index, set, offset_size));
	}
	finish(index);
	return NULL;
}

struct pp_error *unit_index_of_others(struct unit_index *index, const struct dwarf_file *file,
				      const struct unit_index *known)
{
	cleanup(hash_table_deinit) struct hash_table known_units = { 0 };
	auto_dwarf_handle struct dwarf_handle handle = { 0 };
	Dwarf_Off next;
	Dwarf_Die root;

	vector_for_each(range, &known->ranges)
		TRY(hash_table_put(&known_units, range->unit_offset, range));
	TRY(dwarf_handle_open(file, &handle));
	for (Dwarf_Off offset = 0;
	     offset < dwarf_file_units(file).size &&
	     dwarf_nextcu(handle.dwarf, offset, &next, NULL, NULL, NULL, NULL) == 0 &&
	     next > offset;
	     offset = next) {
		if (hash_table_get(&known_units, offset) ||
		    !dwarf_handle_stored_unit(&handle, offset, &root))
			continue;
		for (struct die_range range = { 0 }; die_next_range(&root, &range);)
			TRY(add_range(index, range.start, range.end, offset));
	}
	finish(index);
	return NULL;
}

const struct unit_range *unit_index_find(const struct unit_index *index, uint64_t link_addr)
{
	size_t below = vector_count_at_most(&index->ranges, start, link_addr);

	return below && link_addr < index->ranges.items[below - 1].end ?
		       &index->ranges.items[below - 1] :
		       NULL;
}

void unit_index_deinit(struct unit_index *index)
{
	vector_deinit(&index->ranges);
}
