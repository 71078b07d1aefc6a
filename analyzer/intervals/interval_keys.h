/* The sort keys that only intervals have. Any other sample has no value for them. */
#pragma once

#include "analyzer/intervals/names.h"
#include "analyzer/profile/sort_keys.h"

/* NULL past the last. */
const char *interval_key_name(size_t index);

/* Makes the key @name, which lasts as long as @namer; or gives NULL if there is none. */
must_check struct pp_error *interval_key_make(struct interval_namer *namer, const char *name,
					      struct sort_key **out);
