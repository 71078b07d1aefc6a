/*
 * Notes the maps whose object can be settled only with files at hand: those of a zip, and anonymous
 * code where a program's text would be, as after that was moved to huge pages.
 */
#pragma once

#include "analyzer/timeline/timeline.h"

struct provisional_map {
	struct mapping recorded;
	struct mapping_copy *copies; /* which provisional_map_settle() changes */
	bool is_of_zip;
	struct object *program; /* whose text may have moved here; or NULL */
	uint64_t file_offset; /* of the start in @program, if it lies as the map at @anchor does */
	uint64_t anchor; /* a file offset in the map that it covers or touches */
	struct moved_text *evidence; /* belongs to session/moved_text.c */
};

/* Called for each map in order, just before @mapping goes into the timeline. */
must_check struct pp_error *provisional_maps_note(struct timeline *timeline, struct moment moment,
						  const struct mmap_body *map, bool is_zip,
						  struct mapping *mapping);

/* Needs sole access to the timeline. */
void provisional_map_settle(const struct provisional_map *map, struct object *object,
			    uint64_t file_offset);
