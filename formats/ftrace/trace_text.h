/* Reads the text of tracefs's trace and trace_pipe, and of trace-cmd report. */
#pragma once

#include "formats/ftrace/event_sink.h"

/* Gives the sink the events, and the capture their formats. The caller finishes the sink. */
must_check struct pp_error *trace_text_read(struct event_sink *sink, const struct blob *file);
