/* Keeps the names in separated text from acting as quotes or formulas where it is read. */
#pragma once

#include "formats/base/buffer.h"

/* Rewrites the whole lines of @text from @start on, with \xNN for each such character. */
void make_csv_safe(struct buffer *text, size_t start, const char *separator);
