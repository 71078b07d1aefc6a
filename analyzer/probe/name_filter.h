/* The rules of perf probe --filter: globs joined by !, & and |, with brackets. */
#pragma once

#include "formats/base/error.h"

/* PP_EUSAGE if @rule is malformed. */
must_check struct pp_error *name_filter_check(const char *rule);

/* A NULL @rule takes every name. */
bool name_filter_takes(const char *rule, const char *name);
