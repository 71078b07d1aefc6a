/* Where a file may be: the candidates for one object, cheapest and likeliest first. */
#pragma once

#include "analyzer/image/object.h"
#include "analyzer/locate/roots/file_key.h"
#include "analyzer/locate/roots/root_list.h"

struct quest {
	enum object_kind kind;
	const char *path; /* as recorded */
	struct build_id build_id; /* perhaps none */
	const char *release; /* or NULL */
	const struct shelf_file *partner; /* an examined file whose other half is sought, or NULL */
	bool scan; /* in the end, look into files whose names promise nothing */

	/* @is_guess: nothing in its name or place speaks for @file. */
	struct pp_error *(*visit)(struct quest *quest, struct shelf_file *file, bool is_guess);
	bool is_over; /* set by @visit */
};

/* One file may come up several times. */
must_check struct pp_error *places_visit(struct library *library, struct quest *quest);

/* The key under which the file of an object is listed. */
struct file_key object_file_key(enum object_kind kind, const char *path);

/* How many directories, counted from the file upwards, two paths share. */
size_t directories_in_common(const char *a, const char *b);
