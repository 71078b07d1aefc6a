/* What DWARF and BTF each provide, so that types.c and catalog.c serve both. */
#pragma once

#include "formats/ctype/catalog.h"

/* One link in the chain that spells a type. */
struct type_entry {
	enum type_form form;
	const char *name; /* or NULL */
	uint64_t size; /* of an array, the number of items; 0 if unknown */
	bool is_signed, is_character;
	bool is_incomplete; /* a record whose members are not given here */
	bool marks_user; /* __user: on a pointer, or on a qualifier that it points to */
	struct type_ref next; /* what it points to, holds, qualifies or stands for */
};

/* Starts zeroed. */
struct member_cursor {
	Dwarf_Die die;
	uint32_t index;
	const char *name; /* or NULL */
	struct type_ref type;
	struct c_member place; /* without its type */
};

struct type_reader {
	struct type_entry (*entry)(struct type_ref ref);
	bool (*next_member)(struct type_ref record, bool big_endian, struct member_cursor *cursor);
};

/* Something that has a name at file scope. */
struct definition {
	enum type_form form;
	const char *name;
	struct type_ref type;
	uint64_t value; /* of an enumerator; for the rest, equal where two are the same thing */
};

typedef struct pp_error *definition_visitor(void *context, const struct definition *definition);

/* The type that @die's DW_AT_type names. */
struct type_ref dwarf_type_of(Dwarf_Die *die);
must_check struct pp_error *dwarf_each_definition(Dwarf_Die *unit, definition_visitor *visit,
						  void *context);

struct btf_types;

/* BTF that cannot be used is PP_ECORRUPT, with a message that completes "its BTF …". */
must_check struct pp_error *btf_types_open(const struct type_sources *sources,
					   struct btf_types **out);
void btf_types_close(struct btf_types *types);

/* Leaves out those of a module's base. */
must_check struct pp_error *btf_each_definition(const struct btf_types *types,
						definition_visitor *visit, void *context);
must_check struct pp_error *btf_section_variables(const struct btf_types *types, const char *name,
						  section_variables *out);
