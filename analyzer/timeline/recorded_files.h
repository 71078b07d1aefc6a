/*
 * Notes what maps say of programs' files. perf reads build ids when it finishes, so if several
 * files ran from one path, only their inodes tell them apart, and each becomes an object of its
 * own.
 */
#pragma once

#include "analyzer/image/object.h"
#include "formats/perf/record.h"

/* Called for each map in order, with the object of its path. Replaces that by its file's. */
must_check struct pp_error *recorded_files_add(struct object_table *objects,
					       const struct mmap_body *map, uint64_t clock,
					       struct object **object);

/* After the last map: takes the header's build id from each file that it may not be of. */
must_check struct pp_error *recorded_files_finish(struct object_table *objects);
