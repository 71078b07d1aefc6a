/*
 * The listings of a profile's busiest functions. A function is busy by its own samples, or at a
 * tenth of the rate by those of its callees.
 */
#pragma once

#include "analyzer/annotate/annotator.h"

struct hot_code_options {
	const struct perf_event *const *events; /* those that count */
	size_t event_count;
	size_t most_functions, most_instructions;
	bool with_source;
};

struct hot_function {
	struct listed_function function;
	VECTOR(const struct frame *) frames; /* all that lie in it or its cold parts */
	double rank;
	const struct profile_row *last_row; /* while it is ranked */
	const struct listing *listing; /* NULL if it was not chosen, or cannot be listed */
	struct pp_error *refusal; /* in that last case */
};

/* A zeroed one is empty. It borrows from the annotator and the profile. */
struct hot_code {
	VECTOR(struct hot_function *) functions; /* the busiest first */
	VECTOR(struct listing) listings;
	struct hash_table by_symbol;
	struct arena arena;
};

/* @profile is by stack, in its stable order. Free @out either way. */
must_check struct pp_error *hot_code_build(const struct profile *profile,
					   struct annotator *annotator,
					   const struct hot_code_options *options,
					   struct hot_code *out);
void hot_code_deinit(struct hot_code *code);

/* NULL if no sample has @function in its stack. */
const struct hot_function *hot_code_find(const struct hot_code *code,
					 const struct listed_function *function);
