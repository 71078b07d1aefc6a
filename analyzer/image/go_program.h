/* Names and lines of a Go program from its runtime's table, where stripping has left no others. */
#pragma once

#include "analyzer/image/source_lines.h"

/* While @image is built: sets ->go_table, and adds its functions if there is no symbol table. */
must_check struct pp_error *image_read_go_table(struct image *image);

/* Leaves @out alone if the table does not have @link_addr. */
must_check struct pp_error *go_source_at(const struct image *image, uint64_t link_addr,
					 enum source_detail detail, struct string_pool *pool,
					 struct source_location *out);
