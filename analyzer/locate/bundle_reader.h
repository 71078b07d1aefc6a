/* Opens an unpacked archive as a bundle, if it is one. */
#pragma once

#include "analyzer/locate/locator_state.h"

/* Checks every file against the manifest, and restores how each was given. */
must_check struct pp_error *bundle_adopt(struct locator *locator, struct root *root,
					 struct inputs *inputs);
