/* Lists the files that may belong to one object, the cheapest and likeliest first. */
#pragma once

#include "analyzer/locate/roots/file_key.h"
#include "analyzer/locate/roots/root_list.h"

struct query {
	enum object_kind kind;
	const char *path; /* as recorded */
	struct build_id build_id; /* perhaps none */
	const char *release; /* or NULL */
	const struct root_file *partner; /* found already; its code or debug file is sought */
	bool scan; /* as a last resort, open files of any name */
	bool wants_boot_image;

	/* @is_guess means that neither the name nor the directory of @file matched. */
	struct pp_error *(*visit)(struct query *query, struct root_file *file, bool is_guess);
	bool is_over; /* set by @visit */
};

/* One file may come up several times. */
must_check struct pp_error *candidates_visit(struct root_list *roots, struct query *query);

/* How many directories, counted from the file upwards, two paths share. */
size_t directories_in_common(const char *a, const char *b);
