#include "formats/dwarf/name_search.h"

#include <dwarf.h>

#include "formats/base/threads/share.h"
#include "formats/dwarf/dwarf_numbers.h"

/* Past this many offsets to look for, visiting the DIEs is quicker. */
#define MOST_OFFSETS 16
#define OFFSET_SIZE 4
#define LONGEST_LENGTH_FIELD 12
#define PIECE_SIZE ((size_t)64 << 10)
#define LEAST_SHARE ((size_t)8 << 20) /* of the units, that is worth a thread */

typedef uint8_t byte_lanes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t word_lanes __attribute__((vector_size(16)));

struct wanted_offsets {
	uint8_t stored[MOST_OFFSETS][OFFSET_SIZE];
	size_t count; /* may exceed what is stored */
};

struct unit_extent {
	uint64_t offset;
	struct bytes contents; /* after the length */
	bool is_wanted;
};

struct unit_sifting {
	const struct dwarf_file *file;
	struct wanted_offsets wanted;
	VECTOR(struct unit_extent) units;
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

/* A kernel's units are read, since letting mapped pages go would stop the other threads. */
static struct bytes view_info(const struct dwarf_file *file, struct bytes part, uint8_t *room)
{
	return file->rebuilt.bytes.size ? part : blob_view(&file->elf->contents, part, room);
}

static struct pp_error *list_units(struct unit_sifting *sifting)
{
	const struct dwarf_file *file = sifting->file;
	struct bytes info = dwarf_file_units(file);

	for (uint64_t offset = 0; offset < info.size;) {
		uint8_t room[LONGEST_LENGTH_FIELD], offset_size;
		struct bytes rest = bytes_from(info, offset);
		struct cursor cursor = cursor_over(
			view_info(file, (struct bytes){ rest.data, MIN(rest.size, sizeof(room)) },
				  room),
			file->elf->big_endian);
		uint64_t length = cursor_dwarf_length(&cursor, &offset_size);
		size_t start = offset_size == OFFSET_SIZE ? OFFSET_SIZE : LONGEST_LENGTH_FIELD;

		if (cursor.overrun || !bytes_hold(rest, start, length))
			break;
		if (length)
			TRY(vector_push(
				&sifting->units,
				(struct unit_extent){ offset, bytes_slice(rest, start, length),
						      sifting->wanted.count > MOST_OFFSETS ||
							      offset_size != OFFSET_SIZE }));
		dwarf_file_release_info(file, offset, offset + start + length);
		offset += start + length;
	}
	return NULL;
}

static struct pp_error *sift_unit(void *context, size_t index, unsigned int thread)
{
	const struct unit_sifting *sifting = context;
	struct unit_extent *unit = &sifting->units.items[index];
	uint8_t room[PIECE_SIZE];

	(void)thread;
	for (size_t at = 0; !unit->is_wanted && at < unit->contents.size;
	     at += PIECE_SIZE - (OFFSET_SIZE - 1)) {
		struct bytes piece =
			view_info(sifting->file,
				  (struct bytes){ unit->contents.data + at,
						  MIN(unit->contents.size - at, PIECE_SIZE) },
				  room);

		for (size_t i = 0; !unit->is_wanted && i < sifting->wanted.count; i++)
			unit->is_wanted = holds(piece, sifting->wanted.stored[i]);
	}
	dwarf_file_release_info(sifting->file, index ? unit[-1].offset : 0, unit->offset);
	return NULL;
}

static struct pp_error *sift_units(struct unit_sifting *sifting, unsigned int threads,
				   unit_offsets *out)
{
	size_t worth_threads = dwarf_file_units(sifting->file).size / LEAST_SHARE;

	TRY(list_units(sifting));
	if (sifting->wanted.count && sifting->wanted.count <= MOST_OFFSETS)
		TRY(threads_share((unsigned int)MIN(threads, worth_threads), sifting->units.count,
				  sift_unit, sifting));
	vector_for_each(unit, &sifting->units) {
		if (unit->is_wanted)
			TRY(vector_push(out, unit->offset));
	}
	return NULL;
}

struct pp_error *dwarf_units_naming(const struct dwarf_file *file, const char *name,
				    unsigned int threads, unit_offsets *out)
{
	struct unit_sifting sifting = { file, { .count = SIZE_MAX } };
	struct pp_error *error;

	if (can_search_bytes(file, name))
		find_offsets(file, name, &sifting.wanted);
	error = sift_units(&sifting, threads, out);
	vector_deinit(&sifting.units);
	return error;
}

struct pp_error *dwarf_units_all(const struct dwarf_file *file, unit_offsets *out)
{
	return dwarf_units_naming(file, NULL, 1, out);
}

bool dwarf_has_foreign_origins(const struct dwarf_file *file)
{
	static const uint8_t foreign_origin[] = { DW_AT_abstract_origin, DW_FORM_ref_addr };
	struct bytes abbreviations = file->sections[DEBUG_ABBREV];

	return file->dwz || (abbreviations.size && memmem(abbreviations.data, abbreviations.size,
							  foreign_origin, sizeof(foreign_origin)));
}
