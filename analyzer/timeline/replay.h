/* Plays a capture's sideband, in order, into the timeline and the kernel's address space. */
#pragma once

#include "analyzer/kernel/space/kernel_space.h"
#include "analyzer/timeline/timeline.h"

struct replay_targets {
	struct timeline *timeline;
	struct kernel_space *kernel;
	struct object_table *objects;
	struct warnings *warnings;
	const struct arch *arch; /* NULL if unknown */
	struct locator *locator;
};

must_check struct pp_error *replay_sideband(const struct capture *capture,
					    const struct replay_targets *targets);
