/* The build ids that a capture asks for. */
#pragma once

#include "analyzer/session/analysis.h"

struct build_id_row {
	const char *path; /* as recorded */
	struct build_id build_id; /* perhaps none */
	bool is_kernel; /* vmlinux */
};

typedef VECTOR(struct build_id_row) build_id_rows;

/*
 * The header's table in its order, then the ids that only maps carry. With @sampled_only, or if
 * the header has no table, just the images that samples fall in.
 */
must_check struct pp_error *list_build_ids(struct analysis *analysis, bool sampled_only,
					   build_id_rows *out);
