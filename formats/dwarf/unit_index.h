/* Which compilation unit holds an address. A zeroed index is empty. */
#pragma once

#include "formats/dwarf/dwarf_file.h"

struct unit_range {
	uint64_t start, end;
	uint64_t unit_offset; /* of its header in .debug_info */
};

struct unit_index {
	VECTOR(struct unit_range) ranges; /* by start */
};

/* Reads .debug_aranges, which is quick but may lack some units, or all of them. */
must_check struct pp_error *unit_index_from_aranges(struct unit_index *index,
						    const struct dwarf_file *file);

/* Reads the root DIE of each unit that @known has no range of. */
must_check struct pp_error *unit_index_of_others(struct unit_index *index,
						 const struct dwarf_file *file,
						 const struct unit_index *known);

/* NULL if no unit holds @link_addr. */
const struct unit_range *unit_index_find(const struct unit_index *index, uint64_t link_addr);

void unit_index_deinit(struct unit_index *index);
