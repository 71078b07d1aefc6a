/* Every sample as one line of JSON, in time order. docs/export.md has the schema. */
#pragma once

#include "analyzer/walk/walk.h"
#include "formats/io/output.h"

struct sample_json_options {
	const struct filter *filter;
	size_t max_stack; /* 0 for no limit */
	bool hides_chains; /* the stack is then the sampled frame alone */
	bool with_lines, with_inlines;
	const struct script_format *format; /* optional: what script's options add */
};

/* Walks the capture. The caller then calls analysis_warn(). */
must_check struct pp_error *sample_json_write(struct analysis *analysis,
					      const struct sample_json_options *options,
					      struct output *output);
