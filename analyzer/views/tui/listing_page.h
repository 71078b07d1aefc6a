/* The browser's view of a listing, from which jumps and calls are followed. */
#pragma once

#include "analyzer/annotate/annotator.h"
#include "analyzer/views/listing/listing_view.h"
#include "analyzer/views/tui/screen.h"

/*
 * Returns when the user leaves. What they changed of @style is kept for the next time. An error
 * comes from @function itself, before anything was shown, or is a lack of memory.
 */
must_check struct pp_error *browse_listing(struct screen *screen, struct annotator *annotator,
					   const struct listed_function *function,
					   struct listing_style *style);
