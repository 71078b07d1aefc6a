/* Finds the .dwp and .dwo files of an image with split DWARF, when its DWARF is first needed. */
#pragma once

#include "analyzer/locate/locator_state.h"

/* Lets @image, which @search has just built, ask @locator for them later. */
must_check struct pp_error *split_parts_arrange(struct locator *locator,
						const struct search *search, struct image *image);
