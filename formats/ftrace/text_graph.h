/* Turns the function graph's drawing of calls back into the entries and exits that it was made of.
 */
#pragma once

#include "formats/ftrace/text_events.h"

/* Zeroed, with @events set. */
struct text_graph {
	struct text_events *events;
	struct hash_table open_calls; /* each function's name, by its task and its depth */
	struct string_pool names;
	struct buffer text;
};

/*
 * @drawing is what follows the line's head. A comment in it is some other event, whose text
 * @comment is then set to. Sets @is_sound to false if it is neither.
 */
must_check struct pp_error *text_graph_put(struct text_graph *graph, struct entry_head head,
					   const struct line_head *line, const char *drawing,
					   struct bytes *comment, bool *is_sound);

/* Forgets which calls are open, as their ends may have been lost. */
void text_graph_forget(struct text_graph *graph);
void text_graph_deinit(struct text_graph *graph);
