/* The sizes of symbols that came from a kallsyms, which has none: each ends where padding starts.
 */
#pragma once

#include "analyzer/image/image.h"

/* Finishes @table, whose symbols each reach to the next, as symtab_finish() does. */
must_check struct pp_error *symtab_finish_unsized(struct symtab *table, const struct image *image);
