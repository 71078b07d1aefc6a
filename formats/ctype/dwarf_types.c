/* Reads C types from DWARF. */
#include "formats/base/text.h"
#include "formats/ctype/type_reader.h"

/* How Clang and gcc record an attribute such as __user. */
#define TAG_LLVM_ANNOTATION 0x6000
#define AT_GNU_ANNOTATION 0x2139
#define MOST_ANNOTATIONS 8

static enum type_form form_of(Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		return FORM_INTEGER;
	case DW_TAG_enumeration_type:
		return FORM_ENUM;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
		return FORM_POINTER;
	case DW_TAG_array_type:
		return FORM_ARRAY;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return FORM_STRUCT;
	case DW_TAG_union_type:
		return FORM_UNION;
	case DW_TAG_typedef:
		return FORM_TYPEDEF;
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return FORM_QUALIFIER;
	case DW_TAG_subroutine_type:
		return FORM_FUNCTION;
	default:
		return FORM_UNKNOWN;
	}
}

static uint64_t encoding_of(Dwarf_Die *die)
{
	Dwarf_Die underlying;

	if (dwarf_tag(die) == DW_TAG_enumeration_type &&
	    die_reference(die, DW_AT_type, &underlying) &&
	    dwarf_peel_type(&underlying, &underlying) == 0)
		die = &underlying;
	return die_number(die, DW_AT_encoding, DW_ATE_unsigned);
}

static bool is_user_annotation(Dwarf_Die *die)
{
	return text_equal(die_name(die) ?: "", "btf_type_tag") &&
	       text_equal(die_string(die, DW_AT_const_value) ?: "", "user");
}

static bool is_marked_user(Dwarf_Die *pointer)
{
	Dwarf_Die link = *pointer;

	for (Dwarf_Die child = { 0 }; die_next_child(pointer, &child);) {
		if (dwarf_tag(&child) == TAG_LLVM_ANNOTATION && is_user_annotation(&child))
			return true;
	}
	for (int i = 0; i < MOST_ANNOTATIONS && die_reference(&link, AT_GNU_ANNOTATION, &link);
	     i++) {
		if (is_user_annotation(&link))
			return true;
	}
	return false;
}

/* One DIE has all the dimensions of an array. */
static void read_dimension(struct type_ref ref, struct type_entry *entry)
{
	uint32_t dimensions = 0;

	entry->size = 0;
	for (Dwarf_Die child = { 0 }; die_next_child(&ref.die, &child);) {
		if (dwarf_tag(&child) == DW_TAG_subrange_type && dimensions++ == ref.number)
			entry->size =
				die_number(&child, DW_AT_count,
					   die_number(&child, DW_AT_upper_bound, UINT64_MAX) + 1);
	}
	if (++ref.number < dimensions)
		entry->next = ref;
}

static struct type_entry read_entry(struct type_ref ref)
{
	struct type_entry entry = { form_of(&ref.die), die_name(&ref.die),
				    die_number(&ref.die, DW_AT_byte_size, 0),
				    .is_incomplete = dwarf_hasattr(&ref.die, DW_AT_declaration),
				    .next = dwarf_type_of(&ref.die) };
	uint8_t address_size = 0;
	Dwarf_Die unit;

	if (entry.form == FORM_INTEGER || entry.form == FORM_ENUM) {
		uint64_t encoding = encoding_of(&ref.die);

		if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float)
			entry.form = FORM_FLOAT;
		entry.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
		entry.is_character =
			encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;
	} else if (entry.form == FORM_POINTER) {
		dwarf_diecu(&ref.die, &unit, &address_size, NULL);
		entry.size = address_size;
		entry.marks_user = is_marked_user(&ref.die);
	} else if (entry.form == FORM_ARRAY) {
		read_dimension(ref, &entry);
	}
	return entry;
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

static struct c_member member_place(Dwarf_Die *die, bool big_endian)
{
	struct c_member place = {
		.offset = member_offset(die),
		.bit_offset = die_number(die, DW_AT_data_bit_offset, 0),
		.bit_size = die_number(die, DW_AT_bit_size, 0),
	};
	Dwarf_Attribute attribute;
	Dwarf_Sword from_top;
	uint64_t unit_bits;

	/* The older form counts from the most significant bit, and is negative if it straddles. */
	if (dwarf_formsdata(dwarf_attr(die, DW_AT_bit_offset, &attribute), &from_top))
		return place;
	unit_bits = 8 * die_number(die, DW_AT_byte_size, c_type_of(die).size);
	place.bit_offset =
		big_endian ? (uint64_t)from_top : unit_bits - (uint64_t)from_top - place.bit_size;
	return place;
}

/* A base class is like an anonymous member. A virtual one, and a static member, lie elsewhere. */
static bool is_stored_member(Dwarf_Die *die)
{
	if (dwarf_tag(die) == DW_TAG_inheritance)
		return !die_number(die, DW_AT_virtuality, 0);
	return dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration);
}

static bool next_member(struct type_ref record, bool big_endian, struct member_cursor *cursor)
{
	while (die_next_child(&record.die, &cursor->die)) {
		if (is_stored_member(&cursor->die)) {
			cursor->name = die_name(&cursor->die);
			cursor->type = dwarf_type_of(&cursor->die);
			cursor->place = member_place(&cursor->die, big_endian);
			return true;
		}
	}
	return false;
}

static const struct type_reader dwarf_reader = { read_entry, next_member };

struct type_ref dwarf_type_of(Dwarf_Die *die)
{
	struct type_ref ref = { &dwarf_reader };
	Dwarf_Die whole;

	if (!die_reference(die, DW_AT_type, &ref.die)) {
		/* A type that is lost is not void. A unit's root stands for one that is unknown. */
		return dwarf_hasattr_integrate(die, DW_AT_type) &&
				       dwarf_diecu(die, &ref.die, NULL, NULL) ?
			       ref :
			       (struct type_ref){ 0 };
	}
	if (die_reference(&ref.die, DW_AT_signature, &whole))
		ref.die = whole;
	return ref;
}

/* Compilers write a negative value in a signed form, and any other without a sign. */
static bool read_value(Dwarf_Die *enumerator, uint64_t *value)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword negative;

	if (!dwarf_attr(enumerator, DW_AT_const_value, &attribute))
		return false;
	if (dwarf_whatform(&attribute) != DW_FORM_sdata &&
	    dwarf_whatform(&attribute) != DW_FORM_implicit_const)
		return dwarf_formudata(&attribute, value) == 0;
	if (dwarf_formsdata(&attribute, &negative))
		return false;
	*value = (uint64_t)negative;
	return true;
}

static struct pp_error *each_enumerator(struct type_ref type, definition_visitor *visit,
					void *context)
{
	for (Dwarf_Die child = { 0 }; die_next_child(&type.die, &child);) {
		struct definition definition = { FORM_ENUMERATOR, dwarf_diename(&child), type };

		if (definition.name && read_value(&child, &definition.value))
			TRY(visit(context, &definition));
	}
	return NULL;
}

struct pp_error *dwarf_each_definition(Dwarf_Die *unit, definition_visitor *visit, void *context)
{
	for (Dwarf_Die child = { 0 }; die_next_child(unit, &child);) {
		struct definition definition = { form_of(&child),
						 .type = { &dwarf_reader, child } };

		if (definition.form == FORM_ENUM)
			TRY(each_enumerator(definition.type, visit, context));
		else if (definition.form != FORM_STRUCT && definition.form != FORM_UNION &&
			 definition.form != FORM_TYPEDEF)
			continue;
		definition.name = dwarf_diename(&child);
		if (!definition.name || dwarf_hasattr(&child, DW_AT_declaration))
			continue;
		/* Each unit repeats the types of the headers that it includes. */
		definition.value = hash_combine(die_number(&child, DW_AT_byte_size, 0),
						die_number(&child, DW_AT_decl_line, 0));
		TRY(visit(context, &definition));
	}
	return NULL;
}
