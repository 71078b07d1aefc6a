/* Finds the map or the dump of a process's JIT code, also under the pid that it has in a container.
 */
#pragma once

#include "analyzer/locate/search.h"

/* A map or dump whose name has the pid of no process with JIT code. */
struct stray_jit_file {
	struct root_file *file;
	const struct object *owner; /* the one process that it fits; or NULL */
	size_t fit_count;
	const char *problem; /* why it cannot be read; or NULL */
};

struct jit_files {
	jit_map_lookup *object_at;
	VECTOR(struct stray_jit_file) strays;
	bool has_strays; /* they were looked for */
};

/* These need the locator's lock. @out is NULL if there is no file. */
must_check struct pp_error *jit_files_find(struct locator *locator, struct search *search,
					   struct image **out);
void jit_files_warn_of_unused(struct locator *locator);

/* Where the dump of @process is looked for under its pid in the capture. NULL if no memory. */
const char *jit_dump_usual_path(const struct jit_process *process, struct arena *arena);
