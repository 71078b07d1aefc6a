/*
 * The fields of an event that was saved as text are its NAME=VALUE words. Some events print their
 * values by position, and those are given the names that the event's own format has for them.
 */
#pragma once

#include "formats/base/buffer.h"

/* The ways in which one event is printed. */
struct event_shape;

/* NULL for an event of which nothing is known. @name has no group. */
const struct event_shape *event_shape_of(const char *name);

/* Appends @text's words to @out. False, and appends nothing, if they need no rewriting. */
bool put_words(const struct event_shape *shape, const char *text, struct buffer *out);

/* Whether @text can be told to lack its end. */
bool lacks_its_end(const struct event_shape *shape, const char *text);
