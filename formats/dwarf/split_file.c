#include "formats/dwarf/split_file.h"

#include <dwarf.h>

#include "formats/base/text.h"

#define MOST_COLUMNS 8
#define MOST_ABBREVIATIONS_SEARCHED 4096

static const char *const section_names[DEBUG_SECTION_COUNT] = {
	[DEBUG_INFO] = ".debug_info.dwo",
	[DEBUG_TYPES] = ".debug_types.dwo",
	[DEBUG_ABBREV] = ".debug_abbrev.dwo",
	[DEBUG_STR] = ".debug_str.dwo",
	[DEBUG_STR_OFFSETS] = ".debug_str_offsets.dwo",
	[DEBUG_RNGLISTS] = ".debug_rnglists.dwo",
	[DEBUG_LOC] = ".debug_loc.dwo",
	[DEBUG_LOCLISTS] = ".debug_loclists.dwo",
};

struct reading {
	struct elf_file *elf;
	struct split_file *out;
	struct bytes sections[DEBUG_SECTION_COUNT];
};

bool elf_file_is_split_dwarf(const struct elf_file *elf)
{
	return debug_section_find(elf, section_names[DEBUG_ABBREV]);
}

static struct pp_error *contents_of(struct reading *self, const struct elf_section *section,
				    struct bytes *out)
{
	auto_buffer struct buffer copy = { 0 };
	size_t size;

	*out = section ? section->data : (struct bytes){ 0 };
	if (!section || !debug_section_is_compressed(section))
		return NULL;
	TRY(debug_section_size(self->elf, section, &size));
	TRY(vector_push(&self->out->inflated, (struct blob){ 0 }));
	if (!buffer_reserve(&copy, size))
		return error_no_memory();
	TRY(debug_section_copy(self->elf, section, NULL, (uint8_t *)copy.data));
	copy.size = size;
	TRY(blob_from_buffer(&copy, vector_last(&self->out->inflated)));
	*out = vector_last(&self->out->inflated)->bytes;
	return NULL;
}

/* Before DWARF 5, the id is an attribute of the unit's root. */
static uint64_t id_in_root(const struct split_unit *unit, bool big_endian)
{
	struct cursor table = cursor_over(unit->sections[DEBUG_ABBREV], false), specs;
	struct cursor root = cursor_over(unit->header.dies, big_endian);
	uint64_t code = cursor_uleb128(&root);
	struct abbreviation abbreviation;
	struct attribute_spec spec;
	size_t searched = 0;

	do {
		if (searched++ == MOST_ABBREVIATIONS_SEARCHED ||
		    !abbreviation_next(&table, &abbreviation))
			return 0;
	} while (abbreviation.code != code);
	specs = cursor_over(abbreviation.specs, false);
	while (attribute_spec_next(&specs, &spec)) {
		uint64_t value = form_read(&root, spec.form, &unit->header);

		if (spec.name == DW_AT_GNU_dwo_id && spec.form == DW_FORM_data8)
			return value;
	}
	return 0;
}

/* @unit has its sections. Adds the next one of @units, and leaves them overrun if there is none. */
static struct pp_error *add_unit(struct reading *self, struct split_unit unit, struct cursor *units)
{
	struct unit_header *header = &unit.header;

	if (!unit_header_next(units, unit.is_of_types, header)) {
		units->overrun = true;
		return NULL;
	}
	unit.is_of_types = header->type == DW_UT_type || header->type == DW_UT_split_type;
	unit.sections[DEBUG_ABBREV] =
		bytes_from(unit.sections[DEBUG_ABBREV], header->abbreviations);
	if (!unit.is_of_types && header->version < 5)
		header->id = id_in_root(&unit, self->elf->big_endian);
	else if (!unit.is_of_types && header->type != DW_UT_split_compile)
		return NULL;
	return vector_push(&self->out->units, unit);
}

/* A compiler may give each type's unit a section of its own. */
static struct pp_error *read_single(struct reading *self)
{
	size_t budget = self->elf->contents.bytes.size;

	vector_for_each(section, &self->elf->sections) {
		struct split_unit unit = { .is_of_types = text_ends_with(section->name,
									 "debug_types.dwo") };
		struct bytes contents;

		if ((!unit.is_of_types && !text_ends_with(section->name, "debug_info.dwo")) ||
		    section->data.size > budget)
			continue;
		budget -= section->data.size;
		memcpy(unit.sections, self->sections, sizeof(unit.sections));
		TRY(contents_of(self, section, &contents));
		for (struct cursor units = cursor_over(contents, self->elf->big_endian);
		     !units.overrun;)
			TRY(add_unit(self, unit, &units));
	}
	return NULL;
}

/* DEBUG_SECTION_COUNT for one that is not used. GNU's index numbers two of them differently. */
static enum dwarf_section section_of_column(uint32_t column, bool is_gnu)
{
	switch (column) {
	case 1:
		return DEBUG_INFO;
	case 2:
		return DEBUG_TYPES;
	case 3:
		return DEBUG_ABBREV;
	case 5:
		return is_gnu ? DEBUG_LOC : DEBUG_LOCLISTS;
	case 6:
		return DEBUG_STR_OFFSETS;
	case 8:
		return is_gnu ? DEBUG_SECTION_COUNT : DEBUG_RNGLISTS;
	default:
		return DEBUG_SECTION_COUNT;
	}
}

static struct cursor take_words(struct cursor *index, uint64_t count)
{
	return cursor_over(cursor_bytes(index, count * sizeof(uint32_t)), index->big_endian);
}

/* The index has a row for each unit: where its share of each section starts, and how long it is. */
static struct pp_error *read_index(struct reading *self, struct bytes contents)
{
	struct cursor index = cursor_over(contents, self->elf->big_endian), kinds, offsets, sizes;
	bool is_gnu = cursor_u32(&index) == 2;
	uint32_t columns = cursor_u32(&index), rows = cursor_u32(&index);

	/* Each unit holds its own id, so the hash table is not needed. */
	cursor_take(&index, cursor_u32(&index), sizeof(uint64_t) + sizeof(uint32_t));
	if (!columns || columns > MOST_COLUMNS)
		return NULL;
	kinds = take_words(&index, columns);
	offsets = take_words(&index, (uint64_t)rows * columns);
	sizes = take_words(&index, (uint64_t)rows * columns);
	for (uint32_t row = 0; row < rows && !index.overrun; row++) {
		struct split_unit unit = { .sections[DEBUG_STR] = self->sections[DEBUG_STR] };
		struct cursor kind = kinds, units;

		while (kind.left) {
			enum dwarf_section section = section_of_column(cursor_u32(&kind), is_gnu);
			uint32_t offset = cursor_u32(&offsets), size = cursor_u32(&sizes);

			if (section != DEBUG_SECTION_COUNT)
				unit.sections[section] =
					bytes_slice(self->sections[section], offset, size);
		}
		unit.is_of_types = unit.sections[DEBUG_TYPES].size;
		units = cursor_over(unit.sections[unit.is_of_types ? DEBUG_TYPES : DEBUG_INFO],
				    self->elf->big_endian);
		TRY(add_unit(self, unit, &units));
	}
	return NULL;
}

struct pp_error *split_file_read(struct elf_file *elf, struct split_file *out)
{
	static const char *const indexes[] = { ".debug_cu_index", ".debug_tu_index" };
	bool is_package = debug_section_find(elf, indexes[0]);
	struct reading self = { elf, out };

	*out = (struct split_file){ 0 };
	for (size_t i = is_package ? 0 : DEBUG_ABBREV; i < DEBUG_SECTION_COUNT; i++) {
		if (section_names[i])
			TRY(contents_of(&self, debug_section_find(elf, section_names[i]),
					&self.sections[i]));
	}
	if (!is_package)
		return read_single(&self);
	for (size_t i = 0; i < ARRAY_SIZE(indexes); i++) {
		struct bytes index;

		TRY(contents_of(&self, debug_section_find(elf, indexes[i]), &index));
		TRY(read_index(&self, index));
	}
	return NULL;
}

void split_file_deinit(struct split_file *file)
{
	vector_for_each(blob, &file->inflated)
		blob_deinit(blob);
	vector_deinit(&file->inflated);
	vector_deinit(&file->units);
}
