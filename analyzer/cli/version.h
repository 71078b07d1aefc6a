/* What --version prints. */
#pragma once

#include "formats/base/buffer.h"

void put_version(struct buffer *out);
