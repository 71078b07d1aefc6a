/*
 * Holds a program's file against what the capture shows of it: its maps, the sampled addresses and
 * the return addresses. The locator calls it for each file that it is about to use, one at a time.
 */
#pragma once

#include "analyzer/timeline/timeline.h"

/* The caller sets all but @evidence. */
struct program_check {
	const struct capture *capture;
	const struct timeline *timeline;
	bool trusts_ids; /* the capture has build ids, and no program is in doubt */
	size_t object_count; /* when the timeline was frozen; programs are all among those */
	struct program_evidence *evidence; /* by object->index; gathered on first use */
};

/* A program_checker: see locator.h. */
must_check struct pp_error *program_check_run(void *check, const struct object *object,
					      struct image *image, struct buffer *why);
void program_check_deinit(struct program_check *check);
