/* Events and their tracepoint fields, by the names that users give them. */
#pragma once

#include "formats/perf/capture.h"

/* Whether @word is the event's name, its name without the group, or a glob of either. */
bool event_is_called(const struct perf_event *event, const char *word);

/* The fields that one name stands for. */
struct named_field {
	const struct trace_field **fields; /* by event->index; NULL where an event has none */
	size_t event_count;
	bool is_found; /* in some event */
};

/* Some of a capture's events. */
struct event_subset {
	const struct capture *capture;
	const bool *has; /* by event->index; NULL for all */
};

static inline bool subset_has(struct event_subset subset, const struct perf_event *event)
{
	return !subset.has || subset.has[event->index];
}

/* @name is FIELD or EVENT.FIELD. */
must_check struct pp_error *event_fields_find(struct event_subset events, const char *name,
					      struct arena *arena, struct named_field *out);

static inline const struct trace_field *field_in_event(const struct named_field *choice,
						       const struct perf_event *event)
{
	return event->index < choice->event_count ? choice->fields[event->index] : NULL;
}

/* Whether they are all tracepoints whose samples can be printed. */
bool events_are_tracepoints(struct event_subset events);

/* Consumes @error, and adds to its message the fields that @events have. */
error_maker struct pp_error *error_with_fields(struct pp_error *error, struct event_subset events);
