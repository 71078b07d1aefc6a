/* Lays a listing's local jumps out as lines in a margin, with inner loops nearest to the code. */
#pragma once

#include "analyzer/annotate/listing.h"

#define MOST_LANES 8

/* The margin beside one instruction. Each mask has a bit for each lane; lane 0 is innermost. */
struct margin_cell {
	uint8_t above, below; /* a line goes on that way */
	uint8_t joins; /* a line starts or ends here */
	bool is_target;
};

/* All jumps to one place share a line. A line that finds no free lane is left out. */
struct jump_lines {
	struct margin_cell *cells; /* one for each instruction */
	unsigned int lane_count;
};

must_check struct pp_error *jump_lines_init(struct jump_lines *lines,
					    const struct listing *listing);
void jump_lines_deinit(struct jump_lines *lines);

/* The cell at @index for a margin of one lane, with only the jump from @from to @to. */
struct margin_cell single_jump_cell(uint32_t from, uint32_t to, uint32_t index);
