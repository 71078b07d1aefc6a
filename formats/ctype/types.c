#include "formats/ctype/types.h"

#include <inttypes.h>

#include "formats/base/text.h"

#define MOST_DERIVATIONS 32
/* Anonymous members that refer to each other could otherwise take exponential time. */
#define MOST_MEMBERS_VISITED 100000

/* How many items each dimension from @first on multiplies up to; 0 if one does not say. */
static uint64_t array_items(Dwarf_Die *array, unsigned int first, unsigned int *dimensions)
{
	uint64_t items = 1;

	*dimensions = 0;
	for (Dwarf_Die child = { 0 }; die_next_child(array, &child);) {
		if (dwarf_tag(&child) == DW_TAG_subrange_type && (*dimensions)++ >= first)
			items *= die_number(&child, DW_AT_count,
					    die_number(&child, DW_AT_upper_bound, UINT64_MAX) + 1);
	}
	return items;
}

static void describe_base_type(struct c_type *type)
{
	Dwarf_Die *die = &type->die, underlying;
	uint64_t encoding;

	if (dwarf_tag(die) == DW_TAG_enumeration_type &&
	    die_reference(die, DW_AT_type, &underlying) &&
	    dwarf_peel_type(&underlying, &underlying) == 0)
		die = &underlying;
	encoding = die_number(die, DW_AT_encoding, DW_ATE_unsigned);
	type->kind = encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? TYPE_FLOAT :
										    TYPE_INTEGER;
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	type->is_character = encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;
}

static struct c_type type_of(Dwarf_Die *die, int depth)
{
	struct c_type type = { 0 };
	unsigned int dimensions;
	uint8_t address_size = 0;
	Dwarf_Die unit;

	if (depth > MOST_DERIVATIONS || !die_reference(die, DW_AT_type, &type.die) ||
	    dwarf_peel_type(&type.die, &type.die) != 0)
		return (struct c_type){ 0 };
	type.size = die_number(&type.die, DW_AT_byte_size, 0);
	switch (dwarf_tag(&type.die)) {
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
		describe_base_type(&type);
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
		dwarf_diecu(&type.die, &unit, &address_size, NULL);
		type.kind = TYPE_POINTER;
		type.size = address_size;
		break;
	case DW_TAG_array_type:
		type.kind = TYPE_ARRAY;
		type.size =
			array_items(&type.die, 0, &dimensions) * type_of(&type.die, depth + 1).size;
		break;
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_class_type:
		if (!dwarf_hasattr(&type.die, DW_AT_declaration))
			type.kind = TYPE_RECORD;
		break;
	default:
		break;
	}
	return type;
}

struct c_type c_type_of(Dwarf_Die *die)
{
	return type_of(die, 0);
}

struct c_type c_type_element(struct c_type *type)
{
	struct c_type element = c_type_of(&type->die), row = *type;
	unsigned int dimensions;

	if (type->kind != TYPE_ARRAY)
		return element;
	row.size = array_items(&type->die, ++row.dimension, &dimensions) * element.size;
	return row.dimension < dimensions ? row : element;
}

static uint64_t member_offset(Dwarf_Die *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(member, DW_AT_data_member_location, &attribute))
		return 0;
	if (dwarf_formudata(&attribute, &offset) == 0)
		return offset;
	/* DWARF 2 adds it to the address of the record. */
	return dwarf_getlocation(&attribute, &ops, &count) == 0 && count == 1 ? ops[0].number : 0;
}

static void read_member(Dwarf_Die *die, bool big_endian, struct c_member *out)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword from_top;
	uint64_t unit_bits;

	*out = (struct c_member){
		.type = c_type_of(die),
		.offset = member_offset(die),
		.bit_offset = die_number(die, DW_AT_data_bit_offset, 0),
		.bit_size = die_number(die, DW_AT_bit_size, 0),
	};
	/* The older form counts from the most significant bit, and is negative if it straddles. */
	if (dwarf_formsdata(dwarf_attr(die, DW_AT_bit_offset, &attribute), &from_top))
		return;
	unit_bits = 8 * die_number(die, DW_AT_byte_size, out->type.size);
	out->bit_offset =
		big_endian ? (uint64_t)from_top : unit_bits - (uint64_t)from_top - out->bit_size;
}

struct member_search {
	const char *name;
	bool big_endian;
	member_visitor *visit;
	void *context;
	size_t visited;
};

static bool find_member(struct member_search *search, Dwarf_Die *record, struct c_member *out,
			int depth)
{
	for (Dwarf_Die child = { 0 };
	     search->visited++ < MOST_MEMBERS_VISITED && die_next_child(record, &child);) {
		const char *name = die_name(&child);
		struct c_member anonymous;

		if (dwarf_tag(&child) != DW_TAG_member)
			continue;
		if (name && text_equal(name, search->name)) {
			read_member(&child, search->big_endian, out);
			return true;
		}
		if (name) {
			search->visit(search->context, name);
			continue;
		}
		read_member(&child, search->big_endian, &anonymous);
		if (anonymous.type.kind == TYPE_RECORD && depth < MOST_DERIVATIONS &&
		    find_member(search, &anonymous.type.die, out, depth + 1)) {
			out->offset += anonymous.offset;
			return true;
		}
	}
	return false;
}

bool c_type_member(struct c_type *record, const char *name, bool big_endian, struct c_member *out,
		   member_visitor *visit, void *context)
{
	struct member_search search = { name, big_endian, visit, context };

	return find_member(&search, &record->die, out, 0);
}

static void put_type_name(struct buffer *out, Dwarf_Die *die, int depth)
{
	unsigned int dimensions;
	Dwarf_Die type;
	uint64_t items;
	int tag;

	if (depth > MOST_DERIVATIONS || !die_reference(die, DW_AT_type, &type)) {
		buffer_puts(out, "void");
		return;
	}
	tag = dwarf_tag(&type);
	if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
	    tag == DW_TAG_enumeration_type)
		buffer_printf(out, "%s %s",
			      tag == DW_TAG_structure_type ? "struct" :
			      tag == DW_TAG_union_type	   ? "union" :
							     "enum",
			      die_name(&type) ?: "(anonymous)");
	else if (tag == DW_TAG_subroutine_type)
		buffer_puts(out, "(function_type)");
	else if (die_name(&type))
		buffer_puts(out, die_name(&type));
	else
		put_type_name(out, &type, depth + 1);
	if (tag == DW_TAG_pointer_type)
		buffer_putc(out, '*');
	if (tag != DW_TAG_array_type)
		return;
	items = array_items(&type, 0, &dimensions);
	if (items && dimensions == 1)
		buffer_printf(out, "[%" PRIu64 "]", items);
	else
		for (unsigned int i = 0; i < MIN(dimensions, MOST_DERIVATIONS); i++)
			buffer_puts(out, "[]");
}

void c_type_put_name(struct buffer *out, Dwarf_Die *die)
{
	put_type_name(out, die, 0);
}
