/* Which print lines libtraceevent may be given. */
#pragma once

#include "formats/perf/trace_format.h"

/*
 * Whether the print line is a string with harmless conversions, then one C expression for each.
 * Those may name only fields that exist and helpers that the library knows, and nest only so deep.
 */
bool trace_print_is_sound(const struct trace_format *format);
