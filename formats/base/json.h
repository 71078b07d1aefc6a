/*
 * Streams JSON into a buffer, which may be drained between calls. Each value takes the @key that it
 * has in the enclosing object, or NULL in an array and at the top. Output is always valid UTF-8,
 * and safe inside an HTML script element.
 */
#pragma once

#include "formats/base/buffer.h"

struct json {
	struct buffer *out;
	unsigned int depth;
	unsigned int break_depth; /* members down to this depth start a line; 0 for one line */
	bool needs_comma;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json); /* the outermost also ends the line */
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_string(struct json *json, const char *key, const char *value); /* NULL is null */
/* For a viewer to draw: as buffer_put_safe() spells it, so that it shows what a terminal would. */
void json_safe_string(struct json *json, const char *key, const char *value);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
void json_number(struct json *json, const char *key, double value, int decimals);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
void json_address(struct json *json, const char *key, uint64_t value); /* "0x…" */

/* Opens the object that a command's --json prints, with its "schema" member. */
struct json json_begin_document(struct buffer *out, unsigned int break_depth);
