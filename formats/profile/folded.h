/* Folded stacks, as flamegraph.pl and its kin read them: "outer;inner WEIGHT". */
#pragma once

#include "formats/io/output.h"
#include "formats/profile/call_tree.h"

struct folded_options {
	bool has_suffixes; /* _[k], _[j] and _[i], by which those tools choose colours */
	bool is_differential; /* both weights, not only the first */
};

must_check struct pp_error *folded_write(const struct call_tree *tree,
					 const struct folded_options *options,
					 struct output *output);
