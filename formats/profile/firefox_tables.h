/* The tables that each thread of a Firefox profile has: stacks, frames, functions and symbols. */
#pragma once

#include "formats/base/json.h"
#include "formats/profile/numbering.h"
#include "formats/profile/stack_set.h"

/* What all threads refer to. */
struct firefox_shared {
	const struct stack_set *set;
	struct string_numbering strings;
	struct numbering sources; /* keys are strings */
};

/* Zeroed, with @shared set. */
struct firefox_tables {
	struct firefox_shared *shared;
	struct numbering paths, stacks, frames, functions, resources, symbols;
	VECTOR(uint32_t) stack_of_path;
	VECTOR(uint32_t) location_of_symbol;
};

/* The index in the stack table for one of the set's paths. */
must_check struct pp_error *firefox_tables_add(struct firefox_tables *tables, uint32_t path,
					       uint32_t *out);
/* As members of the thread's object. */
must_check struct pp_error *firefox_tables_put(struct firefox_tables *tables, struct json *json);
void firefox_tables_deinit(struct firefox_tables *tables);
