/* What a capture says of its machine and its events, in perf's words. */
#pragma once

#include "formats/base/json.h"
#include "formats/perf/capture.h"
#include "formats/perf/topology.h"

/* The block of --header. It leaves out "captured on", which perf takes from the file's date. */
void put_capture_header(struct buffer *out, const struct capture *capture);
/* The same with what -I adds. @topology may be NULL. */
void put_full_header(struct buffer *out, const struct capture *capture,
		     const struct topology *topology);
void put_capture_header_json(struct json *json, const struct capture *capture,
			     const struct topology *topology);

/* ", HOST, RELEASE, ARCH", less what is unknown, and not yet safe for a terminal. */
void put_machine_facts(struct buffer *out, const struct features *features);

/* Each field that is not zero, as NAME, @equals, VALUE, with commas between. */
void put_attr_fields(struct buffer *out, const struct perf_attr *attr, const char *equals);
/* An "events" array. */
void put_events_json(struct json *json, const struct event_list *events);

/* "{a,b}" after the group's name; with @padding inside the braces and after each comma. */
void put_group_members(struct buffer *out, struct perf_event *const *members, size_t count,
		       const char *padding);
