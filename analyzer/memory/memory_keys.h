/* The sort keys of a memory profile: what served each access, how slowly, and whose data it was. */
#pragma once

#include "analyzer/memory/data_names.h"
#include "analyzer/profile/sort_keys.h"

/* The name at @index, or NULL past the last. */
const char *memory_key_name(size_t index);

/*
 * The key called @name, made in @arena; NULL if it is none of these. One that the capture lacks
 * the fields for is PP_EUSAGE. @namer starts zeroed, is set up if the key needs it, and outlives
 * it.
 */
must_check struct pp_error *memory_key_make(struct analysis *analysis, struct data_namer *namer,
					    const char *name, struct arena *arena,
					    const struct sort_key **out);
