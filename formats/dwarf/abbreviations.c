#include "formats/dwarf/abbreviations.h"

#include <dwarf.h>

/* A real DIE has up to about 20, and those that take no room would make a walk slow. */
#define MOST_ATTRIBUTES 64

bool unit_header_next(struct cursor *section, bool is_of_types, struct unit_header *out)
{
	const uint8_t *start = section->at;
	struct cursor unit;

	*out = (struct unit_header){ .type = is_of_types ? DW_UT_type : DW_UT_compile };
	unit = cursor_dwarf_unit(section, &out->offset_size);
	out->version = cursor_u16(&unit);
	if (out->version < 2 || out->version > 5)
		return false;
	out->whole = (struct bytes){ start, (size_t)(section->at - start) };
	if (out->version == 5) {
		out->type = cursor_u8(&unit);
		out->address_size = cursor_u8(&unit);
	}
	out->abbreviations_field = (size_t)(unit.at - start);
	out->abbreviations = cursor_uint(&unit, out->offset_size);
	if (out->version < 5)
		out->address_size = cursor_u8(&unit);
	if (out->type != DW_UT_compile && out->type != DW_UT_partial)
		out->id = cursor_u64(&unit);
	if (out->type == DW_UT_type || out->type == DW_UT_split_type)
		cursor_take(&unit, out->offset_size, 1);
	out->dies = cursor_rest(&unit);
	return !unit.overrun && (out->address_size == 4 || out->address_size == 8);
}

bool attribute_spec_next(struct cursor *specs, struct attribute_spec *out)
{
	out->name = cursor_uleb128(specs);
	out->form = cursor_uleb128(specs);
	out->constant = out->form == DW_FORM_implicit_const ? cursor_sleb128(specs) : 0;
	return !specs->overrun && (out->name || out->form);
}

bool abbreviation_next(struct cursor *table, struct abbreviation *out)
{
	struct attribute_spec spec;
	size_t count = 0;

	out->code = cursor_uleb128(table);
	if (!out->code)
		return false;
	out->tag = cursor_uleb128(table);
	out->has_children = cursor_u8(table);
	out->specs = cursor_rest(table);
	while (count <= MOST_ATTRIBUTES && attribute_spec_next(table, &spec))
		count++;
	out->specs.size -= table->left;
	return !table->overrun && count <= MOST_ATTRIBUTES;
}

static void put_sleb128(struct buffer *out, int64_t value)
{
	for (; value >= 0x40 || value < -0x40; value >>= 7)
		buffer_putc(out, (char)(value | 0x80));
	buffer_putc(out, (char)(value & 0x7f));
}

void abbreviation_put_start(struct buffer *out, const struct abbreviation *abbreviation)
{
	buffer_put_uleb128(out, abbreviation->code);
	buffer_put_uleb128(out, abbreviation->tag);
	buffer_putc(out, (char)abbreviation->has_children);
}

void attribute_spec_put(struct buffer *out, struct attribute_spec spec)
{
	buffer_put_uleb128(out, spec.name);
	buffer_put_uleb128(out, spec.form);
	if (spec.form == DW_FORM_implicit_const)
		put_sleb128(out, spec.constant);
}

/* 0 unless the form is a number of a fixed size. */
static size_t fixed_size(uint64_t form, const struct unit_header *unit)
{
	switch (form) {
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_addr:
		return unit->address_size;
	case DW_FORM_strp:
	case DW_FORM_sec_offset:
	case DW_FORM_ref_addr:
		return unit->offset_size;
	default:
		return 0;
	}
}

uint64_t form_read(struct cursor *die, uint64_t form, const struct unit_header *unit)
{
	size_t size = fixed_size(form, unit);

	if (size)
		return cursor_uint(die, size);
	switch (form) {
	case DW_FORM_udata:
	case DW_FORM_sdata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		return cursor_uleb128(die);
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		break;
	case DW_FORM_string:
		cursor_string(die);
		break;
	case DW_FORM_data16:
		cursor_take(die, 16, 1);
		break;
	case DW_FORM_block1:
		cursor_take(die, cursor_u8(die), 1);
		break;
	case DW_FORM_block2:
		cursor_take(die, cursor_u16(die), 1);
		break;
	case DW_FORM_block4:
		cursor_take(die, cursor_u32(die), 1);
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		cursor_take(die, cursor_uleb128(die), 1);
		break;
	default:
		die->overrun = true;
	}
	return 0;
}
