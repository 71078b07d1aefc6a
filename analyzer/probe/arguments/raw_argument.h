/* Arguments that the user wrote in the kernel's own syntax, such as +8(%di):u32. */
#pragma once

#include "analyzer/probe/arguments/fetch.h"

bool argument_is_raw(const char *body);

/* Checks it against the point and the kernel, and appends it. Errors are as fetch_put()'s. */
must_check struct pp_error *raw_argument_put(struct buffer *out, struct probe_point *point,
					     const char *body, const struct kprobe_type *type);
