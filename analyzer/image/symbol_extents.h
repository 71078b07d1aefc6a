/* The sizes of symbols that came from a kallsyms, which has none: each ends where padding starts.
 */
#pragma once

#include "analyzer/image/image.h"

/* Finishes ->symbols, which each reach to the next, in place of symtab_finish(). */
must_check struct pp_error *image_finish_unsized_symbols(struct image *image);
