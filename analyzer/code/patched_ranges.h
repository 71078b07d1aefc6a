/* The parts of a kernel or module whose instructions may change length or flow at run time. */
#pragma once

#include "analyzer/image/image.h"
#include "formats/target/rewind_rules.h"

/* Those that end after @link_addr. Valid as long as the image; any thread may ask. */
must_check struct pp_error *image_patched_ranges(struct image *image, uint64_t link_addr,
						 struct patched_ranges *out);
