/*
 * The text of the source files that DWARF names, from a tree that the user points at. A recorded
 * path is untrusted: it is never opened as it is, and ".." cannot lead out of the tree.
 */
#pragma once

#include "analyzer/image/source_lines.h"

/* Zeroed, with the first three set, of which any may be absent. For one thread at a time. */
struct source_tree {
	const char *directory; /* holds the files, under some tail of their recorded paths */
	const char *prefix; /* goes before a recorded path, as in objdump */
	unsigned int prefix_strip; /* leading directories to drop before that */
	struct hash_table files;
	struct arena arena;
	size_t files_found;
	size_t checks; /* calls of source_tree_check() */
};

void source_tree_deinit(struct source_tree *tree);

static inline bool source_tree_is_set(const struct source_tree *tree)
{
	return tree->directory || tree->prefix;
}

/*
 * Holds the files against all the @frames of one function. Until the next call, a file that they
 * show to be another version gives no lines.
 */
must_check struct pp_error *source_tree_check(struct source_tree *tree,
					      const struct source_frame *frames, size_t count,
					      struct warnings *warnings);

/* The line with its tabs expanded, or NULL if there is no such file or line. The tree keeps it. */
must_check struct pp_error *source_tree_line(struct source_tree *tree,
					     const struct source_frame *frame, const char **out);

/* Appends the frame's file, joined to its directory, with no "." or ".." left. */
void source_put_path(struct buffer *out, const struct source_frame *frame);

/* What follows @directory, which may be NULL, in @path; all of @path if it is not under it. */
const char *source_path_within(const char *path, const char *directory);
