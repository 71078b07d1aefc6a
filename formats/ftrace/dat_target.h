/* What a trace.dat says of its target: the machine, its formats, its symbols and its tasks. */
#pragma once

#include "formats/ftrace/dat_layout.h"
#include "formats/ftrace/event_sink.h"

/* Fills in the capture's features, tracepoints and kallsyms. It takes over what holds them. */
must_check struct pp_error *dat_describe_target(struct dat_layout *layout, struct event_sink *sink);

/* Records where the kernel was, as perf does. The capture must have an event by now. */
must_check struct pp_error *dat_map_kernel(struct event_sink *sink);
