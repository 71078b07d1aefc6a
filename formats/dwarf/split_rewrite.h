/*
 * Rewrites one split unit as an ordinary one. No DIE but the root moves, so references within the
 * unit hold. What the root must gain goes in its abbreviation, as constants that take no room.
 */
#pragma once

#include "formats/dwarf/split_file.h"
#include "formats/dwarf/split_join.h"

/* For the units of one file. The caller sets the first two. */
struct split_rewriter {
	const struct dwarf_file *file;
	struct dwarf_tails *tails;
	bool has_strings;
	uint64_t strings; /* where they went */
	struct hash_table placements; /* by the address of the abbreviations that they are for */
	struct arena arena;
};

/* Sets @skeleton->whole_offset, unless the unit is damaged. A type's unit has no skeleton. */
must_check struct pp_error *split_rewrite(struct split_rewriter *rewriter,
					  const struct split_unit *unit, struct skeleton *skeleton);
void split_rewriter_deinit(struct split_rewriter *rewriter);
