/* A whole listing as text or as JSON. */
#pragma once

#include "analyzer/views/listing/listing_view.h"
#include "formats/base/json.h"

must_check struct pp_error *listing_put_text(struct buffer *out, const struct listing *listing,
					     const struct listing_style *style, bool color);

/* "local period" and so on. */
const char *percent_type_name(struct percent_type type);

/* One object, as an item of an array. */
void listing_put_json(struct json *json, const struct listing *listing, struct percent_type type);
