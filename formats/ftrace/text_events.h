/* Makes records of the events in a trace's text, and a format for each kind of them. */
#pragma once

#include "formats/ftrace/text_line.h"

#define MOST_WORDS 128 /* of one kind of event */
/* It fits in a record together with its words, which may be twice as long. */
#define LONGEST_LINE (LARGEST_EVENT / 4)

/* Zeroed, with @sink set. */
struct text_events {
	struct event_sink *sink;
	struct hash_table kinds_by_name;
	VECTOR(struct text_kind *) kinds;
	struct hash_table frames_by_text, functions;
	struct buffer raw, name;
	struct arena arena;
};

/* @line gives the flags. */
must_check struct pp_error *text_events_put(struct text_events *events,
					    const struct entry_head *head,
					    const struct line_head *line, struct bytes name,
					    const char *text);

/* For a last line that has no newline: whether it falls short of what such an event should be. */
bool text_events_is_cut(struct text_events *events, struct bytes name, const char *text);

/*
 * The entry of a chain for a frame, such as "vfs_read+0x1c/0x2d0 [module]" or a bare address.
 * 0 if @text is no frame.
 */
must_check struct pp_error *text_events_frame(struct text_events *events, struct bytes text,
					      uint64_t *out);
bool text_events_knows_frame(const struct text_events *events, struct bytes text);

/* Gives the capture the formats. */
must_check struct pp_error *text_events_finish(struct text_events *events);
void text_events_deinit(struct text_events *events);
