/*
 * Joins split DWARF to its program. -gsplit-dwarf leaves only a skeleton of each unit there, and
 * libdw would search the host for the rest. So each split unit is rewritten as an ordinary one and
 * appended to the program's sections, after which dwarf_handle_unit() gives it for its skeleton.
 */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/hash_table.h"
#include "formats/dwarf/dwarf_file.h"

struct skeleton {
	uint64_t unit_offset, root_offset; /* in .debug_info */
	uint64_t id;
	const char *dwo_name, *compile_dir; /* the second may be NULL */
	uint64_t base_addr, addr_base, ranges_base;
	uint64_t whole_offset; /* of the unit that was joined to it; 0 while there is none */
};

struct split_join {
	struct dwarf_file *file;
	VECTOR(struct skeleton) skeletons; /* by offset */
	size_t missing;
	struct hash_table by_id;
	struct dwarf_tails tails;
	struct arena arena;
};

/* Lists the skeletons of @file, which may be none. Free @join either way. */
must_check struct pp_error *split_join_start(struct split_join *join, struct dwarf_file *file);

/* Copies from a .dwo or .dwp file the units that are still missing. A damaged one stays so. */
must_check struct pp_error *split_join_offer(struct split_join *join, struct elf_file *part);

/* Needs sole access to the file, with no handle open. The skeletons stay readable. */
must_check struct pp_error *split_join_finish(struct split_join *join);
void split_join_deinit(struct split_join *join);
