/* The sort keys that a capture's tracepoints add: trace, and one for each field. */
#pragma once

#include "analyzer/profile/sort_keys.h"
#include "analyzer/session/event_fields.h"

struct analysis;

/*
 * A fixed key, or else one of those, which is made in @arena for the @events. Errors are PP_EUSAGE,
 * and list the keys and the fields.
 */
must_check struct pp_error *sort_key_choose(const struct analysis *analysis,
					    struct event_subset events, const char *name,
					    struct arena *arena, const struct sort_key **out);
