/* The files that make up a capture: one, or those of a directory. A zeroed set is empty. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/vector.h"
#include "formats/io/blob.h"

struct capture_file {
	const char *name; /* "data", "data.N", or "kcore_dir/" and kcore, kallsyms or modules */
	struct blob contents; /* of a large data file, only the start: see blob_map_start() */
};

struct capture_files {
	VECTOR(struct capture_file) all;
	struct arena names;
};

/* @path is a file, a directory, or "-" for standard input. */
must_check struct pp_error *capture_files_read(const char *path, const char *temp_dir,
					       struct capture_files *files);

/* Takes @contents over, also on failure. */
must_check struct pp_error *capture_files_add(struct capture_files *files, const char *name,
					      struct blob *contents);
struct capture_file *capture_files_find(const struct capture_files *files, const char *name);
void capture_files_deinit(struct capture_files *files);

/* Whether @name is "data.N", one recording thread's records. */
bool capture_file_is_part(const char *name, uint64_t *number);
