#include "analyzer/session/event_fields.h"

#include <fnmatch.h>

#define MOST_EVENTS_LISTED 12

bool event_is_called(const struct perf_event *event, const char *word)
{
	const char *colon = strchr(event->name, ':'), *word_colon = strchr(word, ':');

	if (!fnmatch(word, event->name, 0))
		return true;
	if (event->attr.type != EVENT_TRACEPOINT)
		return false;
	if (colon)
		return !word_colon && !fnmatch(word, colon + 1, 0);
	/* ftrace's text has no groups, so there only the rest of a name can choose. */
	return word_colon && word_colon[1 + strspn(word_colon + 1, "*")] &&
	       !fnmatch(word_colon + 1, event->name, 0);
}

static const struct tracepoint *format_of(struct event_subset events,
					  const struct perf_event *event)
{
	return subset_has(events, event) && (event->attr.sample_type & SAMPLE_RAW) ?
		       capture_tracepoint(events.capture, event) :
		       NULL;
}

struct pp_error *event_fields_find(struct event_subset events, const char *name,
				   struct arena *arena, struct named_field *out)
{
	const char *dot = strrchr(name, '.');
	const char *owner = dot ? arena_strndup(arena, name, (size_t)(dot - name)) : "*";
	size_t count = events.capture->events.all.count;

	*out = (struct named_field){ arena_array(arena, count + 1, sizeof(void *)), count };
	if (!owner || !out->fields)
		return error_no_memory();
	vector_for_each(event, &events.capture->events.all) {
		const struct tracepoint *tracepoint = format_of(events, *event);

		if (!tracepoint || !event_is_called(*event, owner))
			continue;
		out->fields[(*event)->index] =
			trace_field_find(&tracepoint->format, dot ? dot + 1 : name);
		out->is_found |= out->fields[(*event)->index] != NULL;
	}
	return NULL;
}

bool events_are_tracepoints(struct event_subset events)
{
	bool has_any = false;

	vector_for_each(event, &events.capture->events.all) {
		if (!subset_has(events, *event) || event_is_dummy(*event))
			continue;
		if (!format_of(events, *event))
			return false;
		has_any = true;
	}
	return has_any;
}

static void put_fields(struct buffer *out, const char *event, const struct trace_format *format)
{
	size_t count = 0;

	buffer_printf(out, "; %s has ", event);
	for (size_t i = 0; i < format->field_count; i++) {
		if (trace_field_is_own(&format->fields[i]))
			buffer_printf(out, "%s%s", count++ ? ", " : "", format->fields[i].name);
	}
	buffer_puts(out, count ? "" : "no fields");
}

struct pp_error *error_with_fields(struct pp_error *error, struct event_subset events)
{
	auto_buffer struct buffer list = { 0 };
	struct pp_error *longer;
	size_t count = 0;

	if (error->code != PP_EUSAGE)
		return error;
	vector_for_each(event, &events.capture->events.all) {
		const struct tracepoint *tracepoint = format_of(events, *event);

		if (tracepoint && count++ < MOST_EVENTS_LISTED)
			put_fields(&list, (*event)->name, &tracepoint->format);
	}
	if (count > MOST_EVENTS_LISTED)
		buffer_printf(&list, "; to see the fields of the other %zu events, choose with -e",
			      count - MOST_EVENTS_LISTED);
	if (!count)
		buffer_printf(&list, "; only tracepoints have fields, and %s %s",
			      events.has ? "-e chose none of" : "there are none in",
			      events.capture->name);
	longer = error_new(PP_EUSAGE, "%s%s", error->message, buffer_string(&list));
	error_free(error);
	return longer;
}
