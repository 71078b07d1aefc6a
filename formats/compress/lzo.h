/*
 * Expands one block of LZO1X. It is written out here because liblzo2 is under the GPL, and
 * Debian's libarchive would run the lzop program instead.
 */
#pragma once

#include "formats/base/cursor.h"

/* False unless all of @packed gives exactly @size bytes. */
bool lzo_expand(struct bytes packed, uint8_t *into, size_t size);
