/* The copies of a function: itself, its clones, and wherever it was inlined. */
#pragma once

#include "analyzer/probe/target/probe_image.h"
#include "formats/dwarf/die.h"
#include "formats/dwarf/name_search.h"

/* gcc may start a function's DWARF after the no-ops that are there for ftrace. */
#define MOST_PREAMBLE_SIZE 16

struct instance {
	const char *name; /* as in the source */
	uint64_t entry;
	const struct symbol *symbol; /* at the entry of a copy that is not inlined; else NULL */
	bool is_inlined;
	bool is_part; /* entered only from another copy, part of the way through a call */
	bool is_outside; /* its entry is not in the code of the function around it */
	Dwarf_Die die; /* zeroed if DWARF does not describe it */
	Dwarf_Die function; /* the copy with a symbol that holds it; may be @die */
};

typedef VECTOR(struct instance) instance_vector;

/* Appends those of one unit that have code and whose name matches the glob, if there is one. */
must_check struct pp_error *instances_in_unit(struct probe_image *image, Dwarf_Die *root,
					      const char *pattern, instance_vector *out);

/* The units that may have a copy of a function that matches. */
must_check struct pp_error *instances_units(struct probe_image *image, const char *pattern,
					    unit_offsets *out);

/*
 * Fills @out with the copies that calls enter, each once and by address, from DWARF and from the
 * symbol table. @file, unless NULL, must declare the function or be what was compiled.
 */
must_check struct pp_error *instances_find(struct probe_image *image, const char *pattern,
					   const char *file, instance_vector *out);

/* False for an inlined copy, if the options leave those out. */
bool instance_is_asked_for(const struct probe_image *image, const struct instance *instance);

/* The root DIE of the unit that it was compiled in; zeroed if there is none. */
must_check struct pp_error *instance_unit(struct probe_image *image, struct instance *instance,
					  Dwarf_Die *root);

/* Whether @file is one that instances_find() would take for @instance. */
must_check struct pp_error *instance_is_in_file(struct probe_image *image,
						struct instance *instance, const char *file,
						bool *out);

/* The copy that @symbol starts, or is a piece of. */
must_check struct pp_error *instance_of_symbol(struct probe_image *image,
					       const struct symbol *symbol, struct instance *out);

/* Called with the name of every function that the image's DWARF defines. */
typedef void function_name_visitor(void *context, const char *name);
must_check struct pp_error *instances_each_name(struct probe_image *image,
						function_name_visitor *visit, void *context);
