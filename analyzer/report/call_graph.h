/* The call graph under one line of a report. Only what passes the threshold is ever built. */
#pragma once

#include "analyzer/report/report.h"

/* A run of scopes that no stack leaves or ends in, before the last. */
struct graph_node {
	const struct frame_scope *const *scopes;
	size_t length; /* 0 at the root */
	struct weight total;
	struct weight own; /* of the stacks that end here */
	struct graph_node *children; /* the largest first */
	size_t child_count;
	struct branch_sum *branches; /* one for each scope, in a branch history; else NULL */
	size_t path_count; /* distinct stacks through it */
};

/* Of the stacks that go on past @node, shown or not. */
static inline struct weight graph_node_below(const struct graph_node *node)
{
	return (struct weight){ node->total.samples - node->own.samples,
				node->total.period - node->own.period };
}

/* Zeroed at first, and for one report only. Building a graph frees the one before. */
struct call_graph {
	struct graph_node root;
	struct arena arena;
	const struct graph_options *options; /* optional: in place of the report's */
	bool of_callers; /* who calls the entry's function, nearest first, whatever the order */
	struct branch_tally *tallies; /* scratch, by graph class */
	VECTOR(uint32_t) classes_met;
};

must_check struct pp_error *call_graph_build(struct call_graph *graph, const struct report *report,
					     const struct report_table *table,
					     const struct report_entry *entry);
void call_graph_deinit(struct call_graph *graph);

/* A scope as the graph's key shows it: the name, and perhaps its line. Not yet safe for a terminal.
 */
void graph_put_scope(struct buffer *out, const struct graph_options *options,
		     const struct frame_scope *scope);

/* The least period that passes the threshold, where @whole is what it is a share of. */
uint64_t graph_least_period(const struct graph_options *options, uint64_t whole);
