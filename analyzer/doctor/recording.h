/* What is wrong with the recording itself, whatever images are at hand. */
#pragma once

#include "analyzer/doctor/diagnosis.h"
#include "analyzer/kernel/space/kernel_map.h"

/* Fills ->problems, once the walk is done and ->images is filled. */
must_check struct pp_error *find_recording_problems(const struct analysis *analysis,
						    const struct kernel_map *kernel,
						    struct diagnosis *diagnosis);

/* Comes last. Adds a problem for each warning that is not yet told. */
must_check struct pp_error *list_other_warnings(struct analysis *analysis,
						struct diagnosis *diagnosis);
