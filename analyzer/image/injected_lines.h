/* The lines of a file from 'perf inject --jit': one function, in a unit that has no addresses. */
#pragma once

#include "analyzer/image/debug_info.h"
#include "analyzer/image/source_lines.h"

/* For an image none of whose units says where its code is. Otherwise as source_lines_find(). */
must_check struct pp_error *injected_lines_find(const struct image *image,
						const struct dwarf_file *file,
						const struct source_request *request,
						struct string_pool *pool,
						struct source_location *out);
