#include "formats/dwarf/name_search.h"

#include <dwarf.h>

#include "formats/dwarf/dwarf_numbers.h"

/* Past this many offsets to look for, visiting the DIEs is quicker. */
#define MOST_OFFSETS 16
#define OFFSET_SIZE 4

typedef uint8_t byte_lanes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t word_lanes __attribute__((vector_size(16)));

struct wanted_offsets {
	uint8_t stored[MOST_OFFSETS][OFFSET_SIZE];
	size_t count; /* may exceed what is stored */
};

/* A linker keeps a string whole, or else only as the tail of a longer one. */
static void find_offsets(const struct dwarf_file *file, const char *name,
			 struct wanted_offsets *out)
{
	struct bytes strings = file->sections[DEBUG_STR];
	struct wanted_offsets whole = { 0 }, tails = { 0 };
	size_t size = strlen(name) + 1;

	for (size_t at = 0; at < strings.size; at += size) {
		const uint8_t *found = memmem(strings.data + at, strings.size - at, name, size);
		struct wanted_offsets *list;

		if (!found)
			break;
		at = (size_t)(found - strings.data);
		list = at && found[-1] ? &tails : &whole;
		if (list->count < MOST_OFFSETS)
			store_uint(list->stored[list->count], OFFSET_SIZE, file->elf->big_endian,
				   at);
		list->count++;
	}
	*out = whole.count && file->elf->type != ET_REL ? whole : tails;
	for (size_t i = 0; file->elf->type == ET_REL && i < whole.count; i++, out->count++) {
		if (out->count < MOST_OFFSETS)
			memcpy(out->stored[out->count], whole.stored[i], OFFSET_SIZE);
	}
}

/* The two middle bytes sift a block at a time, which memmem() does not do for so short a text. */
static bool holds(struct bytes unit, const uint8_t *offset)
{
	const size_t block = 4 * sizeof(byte_lanes), reach = block + OFFSET_SIZE - 1;
	size_t at = 0;

	for (; at + reach <= unit.size; at += block) {
		const uint8_t *start = unit.data + at;
		word_lanes hits = { 0 };

#pragma GCC unroll 4
		for (size_t i = 0; i < block; i += sizeof(byte_lanes))
			hits |= (word_lanes)((*(const byte_lanes *)(start + i + 1) == offset[1]) &
					     (*(const byte_lanes *)(start + i + 2) == offset[2]));
		if ((hits[0] | hits[1]) && memmem(start, reach, offset, OFFSET_SIZE))
			return true;
	}
	return at < unit.size && memmem(unit.data + at, unit.size - at, offset, OFFSET_SIZE);
}

/* A name no longer than an offset is stored in the DIE, and clang refers to names by index. */
static bool can_search_bytes(const struct dwarf_file *file, const char *name)
{
	return name && strlen(name) >= OFFSET_SIZE && !file->dwz &&
	       !file->sections[DEBUG_STR_OFFSETS].size;
}

struct pp_error *dwarf_units_naming(const struct dwarf_file *file, const char *name,
				    unit_offsets *out)
{
	struct bytes info = dwarf_file_units(file);
	struct cursor cursor = cursor_over(info, file->elf->big_endian);
	struct wanted_offsets wanted = { .count = SIZE_MAX };
	uint64_t released = 0;

	if (can_search_bytes(file, name))
		find_offsets(file, name, &wanted);
	while (cursor.left) {
		uint64_t unit_offset = info.size - cursor.left;
		uint8_t offset_size;
		struct cursor unit = cursor_dwarf_unit(&cursor, &offset_size);
		bool is_wanted = wanted.count > MOST_OFFSETS || offset_size != OFFSET_SIZE;

		for (size_t i = 0; !is_wanted && i < wanted.count; i++)
			is_wanted = holds(cursor_rest(&unit), wanted.stored[i]);
		if (is_wanted && unit.left)
			TRY(vector_push(out, unit_offset));
		dwarf_file_release_info(file, unit_offset, &released);
	}
	return NULL;
}

bool dwarf_has_foreign_origins(const struct dwarf_file *file)
{
	static const uint8_t foreign_origin[] = { DW_AT_abstract_origin, DW_FORM_ref_addr };
	struct bytes abbreviations = file->sections[DEBUG_ABBREV];

	return file->dwz || (abbreviations.size && memmem(abbreviations.data, abbreviations.size,
							  foreign_origin, sizeof(foreign_origin)));
}
