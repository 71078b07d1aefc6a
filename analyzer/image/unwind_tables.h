/* An image's unwind tables, each opened when it is first needed and then shared by all threads. */
#pragma once

#include "analyzer/image/image.h"
#include "formats/unwind/exidx.h"

/* From .eh_frame, or else .debug_frame. */
must_check struct pp_error *tables_find_call_frame(struct image *image, uint64_t link_addr,
						   struct frame_rule *out, bool *found);

/* Where the tables start the first function above @link_addr; UINT64_MAX if they start none. */
must_check struct pp_error *tables_next_function(struct image *image, uint64_t link_addr,
						 uint64_t *out);

bool tables_find_exidx(const struct image *image, uint64_t link_addr, struct frame_rule *out,
		       struct exidx_range *range);
