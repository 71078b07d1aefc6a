/* The NAME=VALUE words of an event that was saved as text, which are its fields. */
#pragma once

#include "formats/tracepoint/trace_format.h"

/* Takes the next one from @text. False if there is no more. A quoted value keeps its quotes. */
bool trace_next_word(struct bytes *text, struct bytes *name, struct bytes *value);

/* The first that is called @name: a number if it looks like one, and otherwise a text. */
struct trace_value trace_word_find(struct bytes text, const char *name);
