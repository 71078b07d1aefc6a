/*
 * The maps of a capture as they were recorded. A frame knows only its offset in a file, and pprof
 * needs to know where that file was in memory, and which file is the program.
 */
#pragma once

#include "analyzer/session/frames.h"
#include "formats/perf/capture.h"

/* A zeroed one is empty. It borrows from the capture. */
struct recorded_maps {
	struct hash_table by_path, chosen_by_path, program_by_pid;
	struct arena arena;
};

must_check struct pp_error *recorded_maps_read(const struct capture *capture,
					       struct recorded_maps *out);
void recorded_maps_deinit(struct recorded_maps *maps);

/* Makes @map speak for every process that maps the same part of its file. */
must_check struct pp_error *recorded_maps_choose(struct recorded_maps *maps,
						 const struct mmap_body *map);

/* The chosen map that holds @frame; else it chooses one, of @pid if it can. NULL if none holds it.
 */
must_check struct pp_error *recorded_map_of(struct recorded_maps *maps, const struct frame *frame,
					    int32_t pid, const struct mmap_body **out);

/* The first map of the last program that @pid ran, or NULL. */
const struct mmap_body *recorded_program_of(const struct recorded_maps *maps, int32_t pid);
