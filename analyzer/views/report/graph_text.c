#include "analyzer/views/report/graph_text.h"

#include <inttypes.h>
#include <math.h>

#define MARGIN 12
#define LEVEL_WIDTH 11

struct drawing {
	struct buffer *out;
	const struct graph_options *options;
	const struct graph_style *style;
	uint64_t table_period;
	struct buffer indent; /* the margin, and a bar or a space for each level above */
	struct buffer name;
};

/* A stack that ends at some node, for the flat layouts. */
struct ending {
	const struct graph_node *node;
	size_t depth, serial;
};

typedef VECTOR(struct ending) ending_vector;

static int index_of(const char *word, const char *const *choices)
{
	for (int i = 0; choices[i]; i++) {
		if (text_starts_with(choices[i], word))
			return i;
	}
	return -1;
}

struct pp_error *graph_style_parse(const char *text, struct graph_options *options,
				   struct graph_style *style, bool *has_order)
{
	static const char *const layouts[] = { "graph", "fractal", "flat", "folded", NULL };
	static const char *const orders[] = { "caller", "callee", NULL };
	static const char *const keys[] = { "function", "address", "srcline", NULL };
	static const char *const values[] = { "percent", "period", "count", NULL };
	auto_free char *copy = strdup(text);
	bool has_threshold = false;
	char *rest = copy, *end;
	int choice;

	if (!copy)
		return error_no_memory();
	for (const char *word; (word = strtok_r(rest, ",", &rest));) {
		double number = strtod(word, &end);

		if (text_starts_with("none", word)) {
			options->is_wanted = false;
		} else if ((choice = index_of(word, layouts)) >= 0) {
			style->layout = (enum graph_layout)choice;
		} else if ((choice = index_of(word, orders)) >= 0) {
			options->from_callers = choice == 0;
			*has_order = true;
		} else if ((choice = index_of(word, keys)) >= 0) {
			options->key = (enum graph_key)choice;
		} else if ((choice = index_of(word, values)) >= 0) {
			style->value = (enum graph_value)choice;
		} else if (text_equal(word, "branch")) {
			return error_new(PP_EUSAGE, "-g: for 'branch', give --branch-history");
		} else if (!has_threshold && !*end && number >= 0 && number <= 100) {
			options->threshold = number;
			has_threshold = true;
		} else if (!has_threshold || !text_to_u64(word, 10, &style->most_branches)) {
			return error_new(
				PP_EUSAGE,
				"-g: cannot use '%s'; give any of graph|fractal|flat|folded|none, a percentage, caller|callee, function|address|srcline and percent|period|count",
				word);
		}
	}
	options->is_relative = style->layout == LAYOUT_FRACTAL;
	return NULL;
}

void put_percent(struct buffer *out, double percent, int width, bool color)
{
	const char *paint = !color || percent < 0.5 ? NULL : percent < 5 ? "\033[32m" : "\033[31m";
	double hundredths = percent * 100, nearest = floor(hundredths + 0.5);

	buffer_puts(out, paint ?: "");
	/* printf is slow, and needed only to round what lies halfway. */
	if (fabs(hundredths - nearest) < 0.499 && percent < 1e6) {
		buffer_put_decimal(out, (uint64_t)nearest / 100, (size_t)MAX(width - 3, 0), ' ');
		buffer_putc(out, '.');
		buffer_put_decimal(out, (uint64_t)nearest % 100, 2, '0');
	} else {
		buffer_printf(out, "%*.2f", width, percent);
	}
	buffer_puts(out, paint ? "%\033[m" : "%");
}

static void put_value(const struct drawing *drawing, struct weight weight, uint64_t whole)
{
	if (drawing->style->value == VALUE_PERCENT)
		put_percent(drawing->out, percent_of(weight.period, whole), 0,
			    drawing->style->color);
	else
		buffer_put_decimal(drawing->out,
				   drawing->style->value == VALUE_COUNT ? weight.samples :
									  weight.period,
				   0, ' ');
}

static void put_scope(struct drawing *drawing, const struct frame_scope *scope, char ending)
{
	drawing->name.size = 0;
	graph_put_scope(&drawing->name, drawing->options, scope);
	buffer_put_safe(drawing->out, buffer_string(&drawing->name));
	buffer_putc(drawing->out, ending);
}

/* As in perf, the figures are means, and a branch that was always predicted says nothing of it. */
static void put_branch_sum(struct buffer *out, const struct branch_sum *sum)
{
	const char *const names[] = { "abort", "cycles", "iter" };
	const uint64_t values[] = { sum->aborted, sum->cycles / sum->count,
				    sum->iterations / sum->count };
	size_t start = out->size;

	if (sum->mispredicted)
		buffer_printf(out, " (predicted:%.1f%%",
			      percent_of(sum->count - sum->mispredicted, sum->count));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!values[i])
			continue;
		buffer_printf(out, "%s%s:", out->size > start ? " " : " (", names[i]);
		if (i)
			buffer_put_decimal(out, values[i], 0, ' ');
		else
			buffer_printf(out, "%.1f%%", percent_of(values[i], sum->count));
	}
	buffer_puts(out, out->size > start ? ")" : "");
}

static void put_node_scope(struct drawing *drawing, const struct graph_node *node, size_t index)
{
	put_scope(drawing, node->scopes[index], '\n');
	if (!node->branches || !node->branches[index].count || drawing->out->failed)
		return;
	drawing->out->size--;
	put_branch_sum(drawing->out, &node->branches[index]);
	buffer_putc(drawing->out, '\n');
}

static void put_indent(const struct drawing *drawing)
{
	buffer_put(drawing->out, drawing->indent.data, drawing->indent.size);
}

static void put_fork(const struct drawing *drawing, bool is_last, struct weight weight,
		     uint64_t whole)
{
	put_indent(drawing);
	buffer_puts(drawing->out, is_last ? " --" : "|--");
	put_value(drawing, weight, whole);
	buffer_puts(drawing->out, "--");
}

static void put_branches(struct drawing *drawing, const struct graph_node *parent,
			 struct weight below)
{
	bool is_fractal = drawing->style->layout == LAYOUT_FRACTAL;
	uint64_t whole = is_fractal ? below.period : drawing->table_period;
	size_t count = drawing->style->most_branches ?
			       (size_t)MIN(parent->child_count, drawing->style->most_branches) :
			       parent->child_count;
	size_t indent_size = drawing->indent.size;

	for (size_t i = 0; i < count; i++) {
		const struct graph_node *node = &parent->children[i];
		bool is_last;

		below = (struct weight){ below.samples - node->total.samples,
					 below.period - node->total.period };
		is_last = i + 1 == count && !(is_fractal && below.period);
		put_indent(drawing);
		buffer_puts(drawing->out, "|          \n");
		put_fork(drawing, is_last, node->total, whole);
		buffer_putc(&drawing->indent, is_last ? ' ' : '|');
		buffer_fill(&drawing->indent, ' ', LEVEL_WIDTH - 1);
		for (size_t scope = 0; scope < node->length; scope++) {
			if (scope)
				put_indent(drawing);
			put_node_scope(drawing, node, scope);
		}
		put_branches(drawing, node, graph_node_below(node));
		drawing->indent.size = indent_size;
	}
	if (is_fractal && count && below.period) {
		put_fork(drawing, true, below, whole);
		buffer_puts(drawing->out, "[...]\n");
	}
}

/* A first node that every stack goes through needs no percentage. */
static void put_tree(struct drawing *drawing, const struct graph_node *root, bool skips_first)
{
	const struct graph_node *trunk = root->children;
	size_t start = drawing->out->size;

	buffer_fill(&drawing->indent, ' ', MARGIN);
	if (root->child_count != 1 || trunk->total.period != root->total.period)
		trunk = root;
	for (size_t i = skips_first; i < trunk->length; i++) {
		put_indent(drawing);
		if (i == skips_first) {
			buffer_puts(drawing->out, "|\n");
			put_indent(drawing);
			buffer_puts(drawing->out, "---");
			buffer_fill(&drawing->indent, ' ', strlen("---"));
		}
		put_node_scope(drawing, trunk, i);
	}
	put_branches(drawing, trunk, root->total);
	if (drawing->out->size > start)
		buffer_putc(drawing->out, '\n');
}

static struct pp_error *collect_endings(const struct graph_node *node, size_t depth, uint64_t least,
					ending_vector *endings)
{
	depth += node->length;
	if (node->own.samples && node->own.period >= least)
		TRY(vector_push(endings, (struct ending){ node, depth, endings->count }));
	for (size_t i = 0; i < node->child_count; i++)
		TRY(collect_endings(&node->children[i], depth, least, endings));
	return NULL;
}

static int compare_endings(const void *left, const void *right)
{
	const struct ending *a = left, *b = right;

	return COMPARE(b->node->own.period, a->node->own.period) ?: COMPARE(a->serial, b->serial);
}

static struct pp_error *put_endings(struct drawing *drawing, const struct graph_node *root)
{
	bool is_folded = drawing->style->layout == LAYOUT_FOLDED;
	auto_vector ending_vector endings = { 0 };

	TRY(collect_endings(root, 0, graph_least_period(drawing->options, drawing->table_period),
			    &endings));
	vector_sort(&endings, compare_endings);
	if (drawing->style->most_branches)
		endings.count = (size_t)MIN(endings.count, drawing->style->most_branches);
	vector_for_each(ending, &endings) {
		/* A node's scopes are the end of a whole path's. */
		const struct frame_scope *const *scopes =
			ending->node->scopes + ending->node->length - ending->depth;

		buffer_fill(drawing->out, ' ', is_folded ? 0 : MARGIN - 1);
		/* perf's flat layout also counts the stacks that go on from here. */
		put_value(drawing, is_folded ? ending->node->own : ending->node->total,
			  drawing->table_period);
		buffer_putc(drawing->out, is_folded ? ' ' : '\n');
		for (size_t i = 0; i < ending->depth; i++) {
			buffer_fill(drawing->out, ' ', is_folded ? 0 : MARGIN + 4);
			put_scope(drawing, scopes[i],
				  is_folded && i + 1 < ending->depth ? ';' : '\n');
		}
		buffer_fill(drawing->out, '\n', !is_folded);
	}
	return NULL;
}

struct pp_error *put_call_graph(struct buffer *out, const struct report *report,
				const struct report_table *table, const struct graph_node *root,
				const struct graph_style *style)
{
	struct drawing drawing = { out, &report->options.graph, style, table->totals[0].period };
	struct pp_error *error = NULL;

	if (style->layout == LAYOUT_FLAT || style->layout == LAYOUT_FOLDED)
		error = put_endings(&drawing, root);
	else
		put_tree(&drawing, root,
			 report->options.key_count && !report->options.has_only_fields &&
				 !report->options.with_branch_history &&
				 (report->options.keys[0]->traits & KEY_IS_SYMBOL));
	error = error ?: buffer_check(&drawing.indent) ?: buffer_check(&drawing.name);
	buffer_deinit(&drawing.indent);
	buffer_deinit(&drawing.name);
	return error;
}
