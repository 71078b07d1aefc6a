/* The variables that have a fixed address, as DWARF describes them. For one thread. */
#pragma once

#include "formats/ctype/types.h"
#include "formats/dwarf/name_search.h"

/* Set ->file and zero the rest. Units are read when they are first needed. */
struct dwarf_variables {
	const struct dwarf_file *file;
	struct dwarf_handle handle;
	VECTOR(struct variable_unit) units;
	VECTOR(struct fixed_variable) by_address;
};

/* What a symbol table says of a variable. */
struct variable_symbol {
	const char *name;
	uint64_t link_addr, size;
	const char *source_file; /* or NULL */
};

/* The type of that variable, or void. It is valid until dwarf_variables_deinit(). */
must_check struct pp_error *dwarf_variable_type(struct dwarf_variables *variables,
						const struct variable_symbol *symbol,
						struct c_type *out);
void dwarf_variables_deinit(struct dwarf_variables *variables);
