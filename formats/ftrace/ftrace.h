/* The kernel's own tracer as a source of captures: trace-cmd's file, and the text of a trace. */
#pragma once

#include "formats/perf/capture.h"

#define TRACE_DAT_MAGIC "\027\010Dtracing"

#define FTRACE_LOSS_REMEDY                                                        \
	"record with a larger buffer (trace-cmd record -b, or buffer_size_kb in " \
	"tracefs) or fewer events"
#define FTRACE_EMPTY_REMEDY \
	"check that the events are enabled and tracing_on is 1, and record again"

extern const struct capture_format trace_dat_format, trace_text_format;

/* Whether ftrace's header, or one of its events, is among the lines of @start. */
bool holds_trace_text(struct bytes start);
