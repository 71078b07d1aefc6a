/* Points that are given by source line or by a pattern of source text. */
#pragma once

#include "analyzer/probe/points.h"
#include "analyzer/probe/statements.h"

/* Appends them, not yet settled. */
must_check struct pp_error *line_points_add(struct probe_image *image,
					    const struct probe_spec *spec, point_vector *out);

/* The point at @statement, not yet settled. */
struct probe_point line_point_of(struct probe_image *image, const struct statement *statement);

/* The error for a @spec that has no points, with the nearest lines that can be probed. */
must_check struct pp_error *line_points_explain_absence(struct probe_target *target,
							const struct probe_spec *spec);

/* "; the nearest lines that can be probed are …", for the end of @spec's function; or "". */
must_check struct pp_error *line_points_describe_ends(struct probe_target *target,
						      const struct probe_spec *spec,
						      const char **out);
