#include "formats/dwarf/shared_file.h"

#include <dwarf.h>

#include "formats/base/arena.h"
#include "formats/base/hash_table.h"
#include "formats/dwarf/abbreviations.h"

/* False if there is no such section. *@is_shared: the file is itself the supplementary one. */
static bool read_sup_section(const struct elf_file *elf, struct shared_link *out, bool *is_shared)
{
	const struct elf_section *section = elf_section_by_name(elf, ".debug_sup");
	struct cursor cursor;

	if (!section || !section->data.size)
		return false;
	cursor = cursor_over(section->data, elf->big_endian);
	cursor_u16(&cursor); /* version */
	*is_shared = cursor_u8(&cursor);
	out->path = cursor_string(&cursor);
	out->id = build_id_from(cursor_bytes(&cursor, cursor_uleb128(&cursor)));
	if (cursor.overrun)
		out->path = NULL;
	return true;
}

bool dwarf_shared_link(const struct elf_file *elf, struct shared_link *out)
{
	const struct elf_section *link = elf_section_by_name(elf, ".gnu_debugaltlink");
	bool is_shared;

	*out = (struct shared_link){ 0 };
	if (!link)
		return read_sup_section(elf, out, &is_shared) && !is_shared;
	out->path = bytes_string(link->data, 0);
	if (out->path)
		out->id = build_id_from(bytes_from(link->data, strlen(out->path) + 1));
	return true;
}

struct build_id dwarf_id_of_shared(const struct elf_file *elf)
{
	struct shared_link own;
	bool is_shared;

	return read_sup_section(elf, &own, &is_shared) && is_shared ? own.id : elf->build_id;
}

static void put_respelled(struct buffer *out, struct cursor *table)
{
	struct abbreviation abbreviation;

	while (abbreviation_next(table, &abbreviation)) {
		struct cursor specs = cursor_over(abbreviation.specs, false);
		struct attribute_spec spec;

		abbreviation_put_start(out, &abbreviation);
		while (attribute_spec_next(&specs, &spec)) {
			if (spec.form == DW_FORM_ref_sup4 || spec.form == DW_FORM_ref_sup8)
				spec.form = DW_FORM_GNU_ref_alt;
			else if (spec.form == DW_FORM_strp_sup)
				spec.form = DW_FORM_GNU_strp_alt;
			attribute_spec_put(out, spec);
		}
		attribute_spec_put(out, (struct attribute_spec){ 0 });
	}
	buffer_putc(out, 0);
}

static void point_units_at(struct dwarf_file *file, enum dwarf_section section,
			   const struct hash_table *new_offsets)
{
	struct cursor units = cursor_over(file->sections[section], file->elf->big_endian);
	struct unit_header unit;

	while (unit_header_next(&units, section == DEBUG_TYPES, &unit)) {
		const uint64_t *offset = hash_table_get(new_offsets, unit.abbreviations);

		if (offset)
			store_uint((uint8_t *)unit.whole.data + unit.abbreviations_field,
				   unit.offset_size, file->elf->big_endian, *offset);
	}
}

struct pp_error *dwarf_respell_shared_references(struct dwarf_file *file)
{
	cleanup(dwarf_tails_deinit) struct dwarf_tails tails = { 0 };
	cleanup(hash_table_deinit) struct hash_table new_offsets = { 0 };
	cleanup(arena_deinit) struct arena arena = { 0 };
	struct bytes old = file->sections[DEBUG_ABBREV];
	struct cursor tables = cursor_over(old, false);

	while (tables.left) {
		uint64_t *offset = arena_new(&arena, uint64_t);

		if (!offset)
			return error_no_memory();
		*offset = old.size + tails.of[DEBUG_ABBREV].size;
		TRY(hash_table_put(&new_offsets, old.size - tables.left, offset));
		put_respelled(&tails.of[DEBUG_ABBREV], &tables);
	}
	TRY(dwarf_file_extend(file, &tails));
	point_units_at(file, DEBUG_INFO, &new_offsets);
	point_units_at(file, DEBUG_TYPES, &new_offsets);
	return NULL;
}
