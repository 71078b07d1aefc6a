/* The variables that can be named at a point. */
#pragma once

#include "analyzer/probe/arguments/convention.h"

struct variable {
	const char *name;
	Dwarf_Die die; /* zeroed for a parameter that BTF describes */
	enum {
		VARIABLE_PARAMETER,
		VARIABLE_LOCAL,
		VARIABLE_OF_CALLEE, /* of a function that was inlined around a given offset */
		VARIABLE_GLOBAL,
	} kind;
	struct probe_image *defined_in; /* of a global that another unit has; or NULL */
	uint64_t link_addr; /* of its symbol there, if @die only declares it; or 0 */
	struct c_type btf_type;
	struct piece pieces[MOST_PARAMETER_PIECES]; /* at the entry, if there is no @die */
	size_t piece_count;
};

typedef VECTOR(struct variable) variable_vector;

/* Fills @out with the parameters in order, then the others. An inner one hides an outer one. */
must_check struct pp_error *variables_in_scope(struct probe_point *point, variable_vector *out);

static inline struct c_type variable_type(struct variable *variable)
{
	return variable->die.addr ? c_type_of(&variable->die) : variable->btf_type;
}

/* Sets @gap to a sentence that says why the function's variables have no names; or to NULL. */
must_check struct pp_error *variables_gap(const struct probe_point *point, const char **gap);

/* Appends those that the point's unit defines or declares, unless @out has the name. */
must_check struct pp_error *variables_add_globals(struct probe_point *point, variable_vector *out);

/* Looks in the point's unit, its image, then vmlinux. ->name stays NULL if there is none. */
must_check struct pp_error *variables_find_global(struct probe_point *point, const char *name,
						  struct variable *out);

struct variable *variables_find(const variable_vector *variables, const char *name);

/* Where @variable is, seen from @view. An address in the result is one of *@image. */
must_check struct pp_error *variable_locate(struct variable *variable, struct viewpoint *view,
					    struct location *out, struct probe_image **image);
