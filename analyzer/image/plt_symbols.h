/* "name@plt" for the stubs of a program, from the word that each jumps through. */
#pragma once

#include "analyzer/image/image.h"

/* Adds them to image->symbols, which is not yet finished. */
must_check struct pp_error *image_add_plt_symbols(struct image *image);
