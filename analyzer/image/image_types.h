/* The C types of a kernel or a module, from whichever debug information it has. */
#pragma once

#include "analyzer/image/image.h"
#include "formats/ctype/catalog.h"

/* Empty if it has none. */
struct bytes image_btf(const struct image *image);

/* A module's BTF builds on that of @kernel, which may be NULL. Free with catalog_close(). */
must_check struct pp_error *image_open_catalog(struct image *image, const struct image *kernel,
					       struct type_catalog **out);
