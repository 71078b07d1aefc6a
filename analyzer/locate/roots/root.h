/*
 * One place that the user named as holding the target's files. No path and no link leads out of
 * it. A root is not thread-safe.
 */
#pragma once

#include "formats/base/text.h"
#include "formats/io/blob.h"

enum root_kind {
	ROOT_FILES, /* files named one by one; their paths are the host's */
	ROOT_TREE, /* a directory that may be walked */
	ROOT_SYSTEM, /* a whole system, of which only the kernel's directories are walked */
	ROOT_STORE, /* a build-id store, never walked */
	ROOT_ARCHIVE,
};

struct root_file {
	struct root *root;
	const char *path; /* inside the root, through no link */
	const char *name; /* for messages */
	const char *link; /* of an archive's member: where it points */
	struct blob contents; /* of an archive's member; borrowed */
	bool is_dangling; /* a link to nothing inside the root, or a closed directory */
	bool is_closed; /* a directory that this user may not read, in place of what it holds */
	bool was_named; /* by an option of its own */
	bool was_used; /* as part of an image, even one that was then given up */
	struct root *beside; /* of a named file: its directory, once that was needed */
	struct root *inside; /* of a zip: the libraries that were mapped from it */
	bool is_verified; /* against a bundle's manifest */
	struct file_facts *facts; /* once it was examined */
};

struct root_entry {
	const char *key; /* see file_key.h */
	const char *path;
};

struct root {
	enum root_kind kind;
	const char *name;
	int fd; /* of a directory, or -1 */
	struct arena arena;
	struct hash_table files; /* by path */
	VECTOR(struct root_entry) entries;
	bool is_listed; /* @entries is complete, and sorted by key and then path */
	bool is_cut; /* the walk met a limit */
	struct root_file *closed; /* the first by name that the walk could not enter; or NULL */
	bool is_exact; /* a bundle: no program is matched by its name alone */

	struct blob zip; /* of a root that is ->inside one */
	VECTOR(struct root_file *) scannable; /* files to open when no name matches */
	bool has_scannable;

	/* These belong to root_list.c. */
	bool may_hold_archives; /* a directory whose top level was not yet searched for them */
	struct root_file *archive; /* the archive file itself */
	uint64_t rank; /* in the order of the search */
	struct unpacked *unpacked; /* once it is read */
	struct pp_error *failure; /* why unpacking failed; every later caller gets a copy */
};

struct root_entries {
	const struct root_entry *items;
	size_t count;
};

/* A ROOT_SYSTEM that turns out to hold no system becomes a ROOT_TREE. */
must_check struct pp_error *root_create(enum root_kind kind, const char *name, struct root **out);
void root_destroy(struct root *root);

/* Adds a file to a root that is not a directory. With a NULL @key, root_entries_with_key() omits
 * it. */
must_check struct pp_error *root_add(struct root *root, const char *path, const char *key,
				     struct root_file **out);

/* The regular file, dangling link or closed directory at @path, as if @root were "/"; or NULL. */
must_check struct pp_error *root_find(struct root *root, const char *path, struct root_file **out);

/* The entries with @key, or all for NULL. The first call walks a directory, but opens no file. */
must_check struct pp_error *root_entries_with_key(struct root *root, const char *key,
						  struct root_entries *out);

/* Reads the file as it is stored, which may be compressed. */
must_check struct pp_error *root_read(const struct root_file *file, const char *temp_dir,
				      struct blob *out);

/* Of a file that is in no archive; 0 if it cannot be had. */
uint64_t root_file_size(const struct root_file *file);
