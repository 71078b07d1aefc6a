/*
 * One place that the user named as holding the target's files. No path and no link leads out of
 * it. A shelf is not thread-safe.
 */
#pragma once

#include "formats/base/blob.h"
#include "formats/base/text.h"

enum shelf_kind {
	SHELF_FILES, /* files named one by one; their paths are the host's */
	SHELF_TREE, /* a directory that may be walked */
	SHELF_ROOT, /* a whole system, of which only the kernel's directories are walked */
	SHELF_STORE, /* a build-id store, never walked */
	SHELF_ARCHIVE,
};

struct shelf_file {
	struct shelf *shelf;
	const char *path; /* inside the shelf, through no link */
	const char *name; /* for messages */
	const char *link; /* of an archive's member: where it points */
	struct blob contents; /* of an archive's member; borrowed */
	bool is_dangling; /* a link to nothing inside the shelf */
	bool was_named; /* by an option of its own */
	bool is_verified; /* against a bundle's manifest */
	struct file_facts *facts; /* once it was examined */
};

struct shelf_entry {
	const char *key; /* see file_key.h */
	const char *path;
};

struct shelf {
	enum shelf_kind kind;
	const char *name;
	int fd; /* of a directory, or -1 */
	struct arena arena;
	struct hash_table files; /* by path */
	VECTOR(struct shelf_entry) entries;
	bool is_listed; /* @entries is complete, and sorted by key and then path */
	bool is_cut; /* the walk met a limit */
	bool is_exact; /* a bundle: no program is matched by its name alone */

	VECTOR(struct shelf_file *) scannable; /* those worth opening whatever their names */
	bool has_scannable;

	/* The library's. */
	bool may_hold_archives; /* a directory whose top level was not yet searched for them */
	struct shelf_file *archive; /* where to read it from */
	struct unpacked *unpacked; /* once it is read */
	struct pp_error *failure; /* of that, for whoever asks next */
};

struct shelf_entries {
	const struct shelf_entry *items;
	size_t count;
};

/* A SHELF_ROOT that turns out to hold no system becomes a SHELF_TREE. */
must_check struct pp_error *shelf_create(enum shelf_kind kind, const char *name,
					 struct shelf **out);
void shelf_destroy(struct shelf *shelf);

/* Fills a shelf that is no directory. With a NULL @key the file has no entry. */
must_check struct pp_error *shelf_add(struct shelf *shelf, const char *path, const char *key,
				      struct shelf_file **out);

/* The regular file or dangling link at @path, taking the shelf as the root; or NULL. */
must_check struct pp_error *shelf_find(struct shelf *shelf, const char *path,
				       struct shelf_file **out);

/* The entries with @key, or all for NULL. The first call walks a directory, but opens no file. */
must_check struct pp_error *shelf_list(struct shelf *shelf, const char *key,
				       struct shelf_entries *out);

/* As stored, so perhaps compressed. */
must_check struct pp_error *shelf_read(const struct shelf_file *file, const char *temp_dir,
				       struct blob *out);
