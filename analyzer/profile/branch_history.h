/* A sample's stack with its last taken branches in front, as report --branch-history shows it. */
#pragma once

#include "analyzer/walk/sample.h"

/* What the records say of the branches from one place in a history. All zero elsewhere. */
struct branch_sum {
	uint64_t count, mispredicted, aborted, cycles;
	uint64_t iterations; /* of the loop that it closes, which is shown once */
};

static inline void branch_sum_add(struct branch_sum *sum, const struct branch_sum *more)
{
	sum->count += more->count;
	sum->mispredicted += more->mispredicted;
	sum->aborted += more->aborted;
	sum->cycles += more->cycles;
	sum->iterations += more->iterations;
}

/* Zeroed at first, and used again for each sample. The two vectors are in step. */
struct branch_history {
	/* Each target and source, newest first; then the callers. */
	VECTOR(const struct frame *) frames;
	VECTOR(struct branch_sum) sums;
};

must_check struct pp_error *branch_history_read(struct branch_history *history,
						const struct sample *sample);

static inline void branch_history_deinit(struct branch_history *history)
{
	vector_deinit(&history->frames);
	vector_deinit(&history->sums);
}
