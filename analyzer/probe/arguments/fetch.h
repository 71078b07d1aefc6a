/*
 * Turns a C expression over a variable into the text of a kprobe argument. An expression that is
 * wrong in itself is PP_ENOTFOUND; one that cannot be had at this place is PP_EUNSUPPORTED.
 */
#pragma once

#include "analyzer/probe/arguments/variables.h"
#include "formats/ctype/types.h"

struct fetch_request {
	const char *path; /* what follows the variable: ->member, .member, [N] and (TYPE) */
	const struct kprobe_type *cast; /* or NULL */
	bool is_user; /* the last pointer leads to user memory */
	const char *text; /* of the expression, if the user wrote one; else NULL */
};

/* A variable's type, and where it is. */
struct fetch_source {
	struct probe_image *image; /* that its addresses are of */
	struct c_type type;
	struct location location;
	struct probe_point *point; /* from which the names of types are looked up */
};

/* Appends "OPERAND:TYPE". */
must_check struct pp_error *fetch_put(struct buffer *out, const struct fetch_source *source,
				      const struct fetch_request *request);

/* PP_EUNSUPPORTED unless the target has all of @features, a mask of enum kprobe_feature. */
must_check struct pp_error *fetch_require(const struct probe_target *target, unsigned int features,
					  const char *what);
