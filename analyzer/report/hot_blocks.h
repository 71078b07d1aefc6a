/* The straight runs of code between branch records, by the cycles that the CPU counted in them. */
#pragma once

#include "analyzer/report/report.h"

struct hot_block {
	const struct frame_scope *first, *last; /* with their source lines */
	uint64_t cycles, runs;
};

struct block_table {
	VECTOR(struct hot_block) blocks; /* the most cycles first */
	uint64_t all_cycles; /* with those of runs whose start is unknown */
	uint64_t sum_of_means;
};

/* For the events of @table. @report counts branches, and has source lines. */
must_check struct pp_error *hot_blocks_find(const struct profile *profile,
					    const struct report *report,
					    const struct report_table *table,
					    struct block_table *out);

static inline void block_table_deinit(struct block_table *table)
{
	vector_deinit(&table->blocks);
}
