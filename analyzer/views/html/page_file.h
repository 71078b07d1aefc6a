/* Puts the page's markup, style and script around its data. */
#pragma once

#include "formats/io/output.h"

/* @json goes in as gzip, spelt in base64. */
must_check struct pp_error *page_file_write(const char *title, const struct buffer *json,
					    struct output *output);
