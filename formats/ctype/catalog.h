/*
 * The types, enumerators and prototypes of one image by name, from its BTF or else its DWARF. Each
 * is indexed when it is first needed. For one thread. Types are valid until the catalog is closed.
 */
#pragma once

#include "formats/base/bytes.h"
#include "formats/ctype/types.h"
#include "formats/dwarf/dwarf_file.h"

/* Each may be missing, and outlives the catalog. */
struct type_sources {
	const struct dwarf_file *dwarf;
	struct bytes btf;
	struct bytes base_btf; /* what a module's BTF builds on */
	bool base_is_outline; /* it is the module's own .BTF.base, and not the kernel's BTF */
	uint8_t word_size;
};

struct type_catalog;

/* Damaged BTF is no error: catalog_btf_problem() tells of it. */
must_check struct pp_error *catalog_open(const struct type_sources *sources,
					 struct type_catalog **out);
void catalog_close(struct type_catalog *catalog);

bool catalog_has_btf(const struct type_catalog *catalog);
/* Completes "its BTF …"; NULL if that can be used, or there is none. */
const char *catalog_btf_problem(const struct type_catalog *catalog);

struct catalog_match {
	enum {
		MATCH_NONE,
		MATCH_ONE,
		MATCH_SEVERAL, /* different things have the name */
	} count;
	struct c_type type;
	int64_t value; /* of an enumerator */
	size_t rank; /* of a function, from 1, if BTF lists them as they were linked; else 0 */
};

/*
 * @form is FORM_STRUCT, FORM_UNION, FORM_ENUM, FORM_TYPEDEF, FORM_ENUMERATOR, or FORM_FUNCTION,
 * which only BTF gives. A module's catalog has only what the module adds to the kernel's.
 */
must_check struct pp_error *catalog_find(struct type_catalog *catalog, enum type_form form,
					 const char *name, struct catalog_match *out);

struct section_variable {
	const char *name;
	uint64_t offset, size;
	struct c_type type;
};

typedef VECTOR(struct section_variable) section_variables;

/* Appends the variables that BTF lists for the section called @name. */
must_check struct pp_error *catalog_section_variables(const struct type_catalog *catalog,
						      const char *name, section_variables *out);

/* Like catalog_find(), among what one unit of DWARF defines, which needs no index. */
must_check struct pp_error *catalog_find_in_unit(Dwarf_Die *unit, enum type_form form,
						 const char *name, struct catalog_match *out);
