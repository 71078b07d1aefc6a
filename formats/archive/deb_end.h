/*
 * Takes a file from near the end of a .deb without expanding what comes before, which is possible
 * if the payload is xz in several blocks. The file's MD5 sum proves that it is the right one.
 */
#pragma once

#include "formats/base/buffer.h"

/* The last few MiB of the payload, from the start of a tar block; empty if they cannot be had. */
must_check struct pp_error *deb_expand_end(struct bytes deb, struct buffer *out);

/* The contents of the member at @path in @end, if they have that sum; or else NULL data. */
struct bytes deb_find_in_end(struct bytes end, const char *path, const char *md5_digits);
