/* Which print lines libtraceevent may be given. */
#pragma once

#include "formats/tracepoint/trace_format.h"

/*
 * Whether the print line is a string with harmless conversions, then one C expression for each.
 * Those may name only fields that exist and helpers that the library knows, and nest only so deep.
 * @copy has the line's text; in it, what the library mishandles is replaced by the same length.
 */
bool trace_print_vet(const struct trace_format *format, uint8_t long_size, char *copy);
