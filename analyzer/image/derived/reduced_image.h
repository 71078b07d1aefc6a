/* The files of an image, cut down to what naming its addresses takes. */
#pragma once

#include "analyzer/image/image.h"

/*
 * @file is one of @image's. DWARF always goes. Unless @keep_code is set, so do the code and data of
 * anything but a module, whose layout follows from them.
 */
must_check struct pp_error *image_reduce_file(const struct image *image,
					      const struct elf_file *file, bool keep_code,
					      struct blob *out);
