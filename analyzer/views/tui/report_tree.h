/* One table of a report as rows that fold: its entries, and under each its call graph. */
#pragma once

#include "analyzer/views/report/report_text.h"
#include "analyzer/views/style/styled_line.h"

struct entry_state;

struct tree_row {
	struct entry_state *entry;
	const struct graph_node *node; /* NULL for the entry's own row */
	const struct graph_node *parent;
	uint32_t scope; /* in the node */
	uint32_t indent;
};

/* Which entries are shown. Zeroed means all. */
struct entry_filter {
	const struct object *object;
	bool kernel_only;
	const char *name_part;
};

struct report_tree {
	const struct report *report;
	const struct report_table *table;
	const struct report_style *style;
	double threshold; /* of the graphs */
	struct entry_state *entries; /* in step with the table's */
	struct hash_table open_nodes; /* each node that was ever folded or opened */
	struct call_graph builder;
	/* Those of every graph so far, so that no two nodes have one address. */
	VECTOR(struct arena) arenas;
	VECTOR(struct tree_row) rows;
	size_t widths[MOST_SORT_KEYS];
};

/* It has no rows yet. @tree needs report_tree_deinit(), also on failure. */
must_check struct pp_error *report_tree_init(struct report_tree *tree, const struct report *report,
					     const struct report_table *table,
					     const struct report_style *style);
void report_tree_deinit(struct report_tree *tree);

/* Makes the rows afresh. */
must_check struct pp_error *report_tree_lay_out(struct report_tree *tree,
						const struct entry_filter *filter);

/* These take effect at the next report_tree_lay_out(). */
bool tree_row_is_open(const struct report_tree *tree, const struct tree_row *row);
must_check struct pp_error *report_tree_fold(struct report_tree *tree, const struct tree_row *row,
					     bool open, bool all_levels);

/* Opens @row's entry as the tree of its callers, or turns it back. */
must_check struct pp_error *report_tree_turn(struct report_tree *tree, const struct tree_row *row);
/* Builds each graph that has been opened again. */
must_check struct pp_error *report_tree_set_threshold(struct report_tree *tree, double threshold);

/* The row of the entry for the function on @row of a graph; SIZE_MAX if none is shown. */
size_t report_tree_find_entry(const struct report_tree *tree, const struct tree_row *row);

bool tree_row_shows_callers(const struct tree_row *row);
const struct subject *tree_row_subject(const struct tree_row *row);
const struct frame_scope *tree_row_scope(const struct tree_row *row);

void report_tree_draw_heading(const struct report_tree *tree, struct styled_line *line);
void report_tree_draw(const struct report_tree *tree, size_t index, struct styled_line *line);
