/* Tells which maps hold code that a runtime made, and which show the dump that it writes. */
#pragma once

#include "analyzer/timeline/timeline.h"

/* No file holds what is there, or none that could be supplied. */
bool map_is_anonymous(const struct mmap_body *map);

/* A runtime maps its jit-PID.dump only so that the capture names the file. */
bool map_shows_jit_dump(const struct mmap_body *map);

/* The object for the JIT code of process @pid. */
must_check struct pp_error *jit_object_of(struct object_table *objects, int32_t pid,
					  struct object **out);

/*
 * The blocks of one version of a process's maps that are all JIT code. Looking one up is much
 * quicker than a search of the maps. A zeroed set is empty; free it with hash_table_deinit().
 */
struct jit_blocks {
	const struct address_space *space;
	const struct object *object;
	struct hash_table by_number;
};

/*
 * Readies a map of JIT code to be laid over @space, and clears @is_needed if that would change
 * nothing. A process with very many has them widened into the gaps around, so that later ones cost
 * nothing.
 */
must_check struct pp_error *jit_mapping_prepare(struct jit_blocks *blocks,
						const struct address_space *space,
						struct mapping *mapping, bool *is_needed);

/* @space is the version that laying @mapping made. */
void jit_blocks_follow(struct jit_blocks *blocks, const struct address_space *space,
		       const struct mapping *mapping);

/* A jit_map_lookup: see locator.h. */
const struct object *jit_process_object_at(const struct jit_process *process, uint64_t addr);
