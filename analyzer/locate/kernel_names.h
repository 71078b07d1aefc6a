/* Joins the code of a kernel that has no symbols to the names in a saved kallsyms or System.map. */
#pragma once

#include "analyzer/locate/locator_state.h"

/* Replaces @image if some saved list fits its code. Needs the locator's lock. */
must_check struct pp_error *locator_name_kernel(struct locator *locator, struct search *search,
						struct image **image);
