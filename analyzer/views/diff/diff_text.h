/* A diff as a table and as JSON. */
#pragma once

#include "analyzer/diff/diff.h"
#include "formats/io/output.h"

struct diff_view {
	const struct diff *diff;
	const struct diff_options *options;
	double least_percent; /* smaller changes are left out */
	bool hides_noise, color;
};

must_check struct pp_error *diff_put_table(const struct diff_view *view, struct output *output);
must_check struct pp_error *diff_put_json(const struct diff_view *view, struct output *output);

/* "A: 100 samples of cycles, host, release, arch", not yet safe for a terminal. */
void diff_put_side(struct buffer *out, const struct diff_view *view, size_t side);
