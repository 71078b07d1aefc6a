/*
 * On a CPU with several types of core, perf opens an event for each type, such as cpu_core/cycles/
 * and cpu_atom/cycles/. Together they are what the user asked for.
 */
#pragma once

#include "formats/perf/events.h"

/* Puts "cycles:P" for cpu_core/cycles/P. False, with nothing put, if no one type of core has it. */
bool event_put_kind(struct buffer *out, const struct perf_event *event);

/*
 * Makes the events of one kind count as the first of them, which takes the kind's name. Only the
 * @chosen take part: by index, or NULL for all. Needs sole access.
 */
must_check struct pp_error *event_list_join_core_types(struct event_list *list, const bool *chosen);
