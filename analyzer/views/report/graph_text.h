/* Call graphs in the layouts of `perf report -g`. */
#pragma once

#include "analyzer/report/call_graph.h"

enum graph_layout {
	LAYOUT_GRAPH,
	LAYOUT_FRACTAL,
	LAYOUT_FLAT,
	LAYOUT_FOLDED,
};

enum graph_value {
	VALUE_PERCENT,
	VALUE_PERIOD,
	VALUE_COUNT,
};

struct graph_style {
	enum graph_layout layout;
	enum graph_value value;
	uint64_t most_branches; /* under one node; 0 for all */
	bool color;
};

/* Reads the value of -g: TYPE,THRESHOLD[,LIMIT],ORDER,KEY,VALUE, any of them and in any order. */
must_check struct pp_error *graph_style_parse(const char *text, struct graph_options *options,
					      struct graph_style *style, bool *has_order);

must_check struct pp_error *put_call_graph(struct buffer *out, const struct report *report,
					   const struct report_table *table,
					   const struct graph_node *root,
					   const struct graph_style *style);

/* "%*.2f%%", red from 5 and green from 0.5. */
void put_percent(struct buffer *out, double percent, int width, bool color);
