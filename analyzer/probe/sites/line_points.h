/* Points that are given by source line or by a pattern of source text. */
#pragma once

#include "analyzer/probe/sites/points.h"
#include "analyzer/probe/sites/statements.h"

/* Appends them, not yet settled. */
must_check struct pp_error *line_points_add(struct probe_image *image,
					    const struct probe_spec *spec, point_vector *out);

/* The point at @statement, not yet settled. */
struct probe_point line_point_of(struct probe_image *image, const struct statement *statement);
