/* The target's files that are not images: kallsyms, the module list, section addresses, kcore. */
#pragma once

#include "analyzer/locate/search.h"

#define SAVED_FILE_KINDS (SAVED_KCORE + 1)

struct saved_candidate {
	struct saved_contents contents;
	struct root_file *unread; /* where the contents will come from, or NULL */
	struct blob owned;
	bool was_given; /* to a caller */
	bool is_of_capture;
};

struct saved_files {
	VECTOR(struct saved_candidate) of_kind[SAVED_FILE_KINDS];
	bool was_searched[SAVED_FILE_KINDS];
};

const char *saved_file_key(enum saved_file which);

/* Reads those that options name. Call saved_files_deinit() also on failure. */
must_check struct pp_error *saved_files_init(struct saved_files *saved,
					     const struct inputs *inputs);
void saved_files_deinit(struct saved_files *saved);

/* Ranks @file as if an option had named it, if its name is that of a saved file. */
must_check struct pp_error *saved_files_add_named(struct saved_files *saved,
						  const struct root_file *file);

/* @kernel gives the build id and the release to look for. */
must_check struct pp_error *saved_files_get(struct saved_files *saved, struct root_list *roots,
					    const struct query *kernel, enum saved_file which,
					    size_t index, struct saved_contents *out);
