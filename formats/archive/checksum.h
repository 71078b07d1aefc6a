/* The checksum of a bundle's members, and of the files in a cache. */
#pragma once

#include "formats/io/blob.h"

/* XXH3, 64 bits. The pages of @contents do not stay in memory. */
must_check struct pp_error *blob_checksum(const struct blob *contents, uint64_t *out);
