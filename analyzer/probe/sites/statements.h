/* The places where the statements of some source lines begin. */
#pragma once

#include "analyzer/probe/sites/instances.h"
#include "analyzer/probe/target/spec.h"

struct statement {
	const char *file, *compile_dir; /* the latter may be NULL */
	uint32_t line, column;
	uint32_t function_line; /* where the function that has it is declared */
	uint64_t addr;
	struct instance instance;
};

typedef VECTOR(struct statement) statement_vector;

/*
 * Fills @out with the first statement of each line of @spec's function or file, in every copy of
 * it that the compiler made, by file, line and address. @spec's own range of lines is not applied.
 */
must_check struct pp_error *statements_find(struct probe_image *image,
					    const struct probe_spec *spec, statement_vector *out);

/* Makes the target's source tree withhold the files that do not fit these statements. */
must_check struct pp_error *statements_check_source(struct probe_target *target,
						    const statement_vector *statements);

/* The number of its line as @spec counts them. */
static inline uint32_t statement_line_for(const struct statement *statement,
					  const struct probe_spec *spec)
{
	return statement->line - (spec->function ? statement->function_line : 0);
}
