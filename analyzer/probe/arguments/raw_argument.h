/* Arguments that the user wrote in the kernel's own syntax, such as +8(%di):u32. */
#pragma once

#include "analyzer/probe/arguments/fetch.h"

bool argument_is_raw(const char *body);

/* The N of "$argN"; 0 for any other text. */
uint64_t argument_number(const char *text);

/* Fails unless $retval is the function's result at @point. */
must_check struct pp_error *return_value_check(const struct probe_point *point);

/* Checks it against the point and the kernel, and appends it. Errors are as fetch_put()'s. */
must_check struct pp_error *raw_argument_put(struct buffer *out, struct probe_point *point,
					     const char *body, const struct kprobe_type *type);

/* The same as one word, for a cast to start from. */
must_check struct pp_error *raw_operand_of(struct probe_point *point, const char *text,
					   struct operand *out);
