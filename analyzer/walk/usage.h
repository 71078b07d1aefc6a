/* Counts how the samples use each object, for the warnings and for doctor. One for each thread. */
#pragma once

#include "analyzer/session/analysis.h"

/* Zeroed, it has counted nothing. */
struct usage_counter {
	struct walk_totals totals;
	VECTOR(struct last_counted) objects; /* as many as ->totals has */
	uint64_t stack_count;
};

/* Counts each object once, however many of the frames are in it. */
must_check struct pp_error *usage_count(struct usage_counter *counter, const struct stack *stack,
					uint64_t samples);

/* Adds all of ->totals to the analysis's. */
must_check struct pp_error *usage_hand_in(const struct usage_counter *counter,
					  struct analysis *analysis);
void usage_counter_deinit(struct usage_counter *counter);
