/* The addresses that could be a module's and that nothing explains, each with its context. */
#pragma once

#include "analyzer/kernel/space/kernel_space.h"

enum sighting_role {
	SEEN_RUNNING, /* sampled or interrupted: it starts an instruction */
	SEEN_CALLING, /* it follows a call */
};

struct sighting {
	uint64_t addr;
	uint64_t callee; /* the address in the frame above, or 0 */
	int32_t loader; /* the thread, if it was running some module's init function; else 0 */
	bool is_init_frame; /* a return address in a function that do_one_initcall() called */
	bool is_near_init; /* so it may be init code, which says nothing of what was there later */
	enum sighting_role role;
	struct time_span time;
	const struct image *callee_image; /* NULL unless the callee is in a known function */
	const struct symbol *callee_function;
};

typedef VECTOR(struct sighting) sighting_vector;

/* Sorted by address. Needs the space's lock. */
must_check struct pp_error *sightings_gather(struct kernel_space *space, sighting_vector *out);

/* The index of the first at or above @addr. */
static inline size_t sightings_first_from(const sighting_vector *sightings, uint64_t addr)
{
	return addr ? vector_count_at_most(sightings, addr, addr - 1) : 0;
}
