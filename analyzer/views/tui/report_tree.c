#include "analyzer/views/tui/report_tree.h"

#define WIDEST_COLUMN 40
#define INDENT_STEP 2
#define NUMBER_WIDTH 12

struct entry_state {
	const struct report_entry *entry;
	bool is_open, has_graph, shows_callers;
	struct graph_node root;
};

static void put_key(struct buffer *out, const struct sort_key *key, const struct subject *subject,
		    size_t width)
{
	auto_buffer struct buffer text = { 0 };

	key_put_text(&text, key, subject);
	buffer_put_safe_padded(out, buffer_string(&text), -(int)width);
}

struct pp_error *report_tree_init(struct report_tree *tree, const struct report *report,
				  const struct report_table *table,
				  const struct report_style *style)
{
	auto_buffer struct buffer text = { 0 };

	*tree = (struct report_tree){ report, table, style, report->options.graph.threshold,
				      calloc(table->entries.count + 1, sizeof(*tree->entries)) };
	if (!tree->entries)
		return error_no_memory();
	for (size_t i = 0; i < table->entries.count; i++)
		tree->entries[i].entry = table->entries.items[i];
	for (size_t i = 0; i + 1 < report->options.key_count; i++) {
		size_t width = strlen(report->options.keys[i]->heading);

		vector_for_each(entry, &table->entries) {
			text.size = 0;
			key_put_text(&text, report->options.keys[i], &(*entry)->subject);
			width = MAX(width, safe_text_width(buffer_string(&text)));
		}
		tree->widths[i] = MIN(width, WIDEST_COLUMN);
	}
	return buffer_check(&text);
}

void report_tree_deinit(struct report_tree *tree)
{
	vector_for_each(arena, &tree->arenas)
		arena_deinit(arena);
	vector_deinit(&tree->arenas);
	free(take(tree->entries));
	hash_table_deinit(&tree->open_nodes);
	call_graph_deinit(&tree->builder);
	vector_deinit(&tree->rows);
}

static bool node_can_open(const struct graph_node *node)
{
	return node->length > 1 || node->child_count;
}

/* The table cannot delete a key, so an open node maps to itself and a folded one to the tree. */
static bool node_is_open(const struct report_tree *tree, const struct graph_node *node)
{
	return hash_table_get(&tree->open_nodes, (uintptr_t)node) == node;
}

static struct pp_error *fold_node(struct report_tree *tree, const struct graph_node *node,
				  bool open, bool all_levels)
{
	TRY(hash_table_put(&tree->open_nodes, (uintptr_t)node, open ? (void *)node : tree));
	/* A node with no siblings opens together with its parent. */
	for (size_t i = 0; i < node->child_count; i++) {
		if (all_levels || (open && node->child_count == 1))
			TRY(fold_node(tree, &node->children[i], open, all_levels));
	}
	return NULL;
}

bool tree_row_is_open(const struct report_tree *tree, const struct tree_row *row)
{
	return row->node ? node_is_open(tree, row->node) : row->entry->is_open;
}

static bool has_branches(const struct graph_node *root)
{
	return root->child_count > 1 ||
	       (root->child_count && (root->children->length > 1 || root->children->child_count));
}

/*
 * A small entry would open to nothing, so its threshold is a share of the entry itself.
 */
static struct pp_error *build_graph(struct report_tree *tree, struct entry_state *state)
{
	struct graph_options options = tree->report->options.graph;
	struct call_graph *builder = &tree->builder;

	options.threshold = tree->threshold;
	builder->options = &options;
	builder->of_callers = state->shows_callers;
	TRY(call_graph_build(builder, tree->report, tree->table, state->entry));
	if (!has_branches(&builder->root) && !options.is_relative) {
		options.threshold *=
			percent_of(state->entry->children->period, tree->table->totals->period) /
			100;
		TRY(call_graph_build(builder, tree->report, tree->table, state->entry));
	}
	TRY(vector_push(&tree->arenas, builder->arena));
	builder->arena = (struct arena){ 0 };
	state->root = builder->root;
	state->has_graph = true;
	return NULL;
}

struct pp_error *report_tree_fold(struct report_tree *tree, const struct tree_row *row, bool open,
				  bool all_levels)
{
	struct entry_state *state = row->entry;

	if (row->node)
		return fold_node(tree, row->node, open, all_levels);
	if (open && !state->has_graph)
		TRY(build_graph(tree, state));
	state->is_open = open;
	return fold_node(tree, &state->root, open, all_levels);
}

struct pp_error *report_tree_turn(struct report_tree *tree, const struct tree_row *row)
{
	row->entry->shows_callers ^= true;
	row->entry->has_graph = false;
	return report_tree_fold(tree, &(struct tree_row){ row->entry }, true, false);
}

struct pp_error *report_tree_set_threshold(struct report_tree *tree, double threshold)
{
	bool is_same = threshold == tree->threshold;

	tree->threshold = threshold;
	for (size_t i = 0; !is_same && i < tree->table->entries.count; i++) {
		struct entry_state *state = &tree->entries[i];

		state->has_graph = false;
		if (state->is_open)
			TRY(report_tree_fold(tree, &(struct tree_row){ state }, true, false));
	}
	return NULL;
}

/* Of several, the one of the same command wins. */
size_t report_tree_find_entry(const struct report_tree *tree, const struct tree_row *row)
{
	size_t found = SIZE_MAX;

	for (size_t i = 0; i < tree->rows.count; i++) {
		const struct tree_row *other = &tree->rows.items[i];

		if (other->node ||
		    tree_row_scope(other)->entry_class != tree_row_scope(row)->entry_class)
			continue;
		if (tree_row_subject(other)->task == tree_row_subject(row)->task)
			return i;
		found = MIN(found, i);
	}
	return found;
}

static struct pp_error *add_children(struct report_tree *tree, struct entry_state *state,
				     const struct graph_node *parent, uint32_t indent)
{
	for (const struct graph_node *node = parent->children;
	     node && node < parent->children + parent->child_count; node++) {
		bool is_open = node_is_open(tree, node);

		for (uint32_t scope = 0; scope < (is_open ? node->length : 1); scope++)
			TRY(vector_push(&tree->rows,
					(struct tree_row){ state, node, parent, scope, indent }));
		if (is_open)
			TRY(add_children(tree, state, node, indent + 1));
	}
	return NULL;
}

static bool scope_passes(const struct frame_scope *scope, const struct entry_filter *filter)
{
	const struct object *object = scope->frame->place.object;

	return (!filter->object || object == filter->object) &&
	       (!filter->kernel_only || (object && object_in_kernel(object))) &&
	       (!filter->name_part || (scope->name && strstr(scope->name, filter->name_part)));
}

struct pp_error *report_tree_lay_out(struct report_tree *tree, const struct entry_filter *filter)
{
	tree->rows.count = 0;
	for (size_t i = 0; i < tree->table->entries.count; i++) {
		struct entry_state *state = &tree->entries[i];
		const struct subject *subject = &state->entry->subject;

		if (!entry_is_shown(tree->table, state->entry, tree->style) ||
		    !(scope_passes(subject->scope, filter) ||
		      (subject->target && scope_passes(subject->target, filter))))
			continue;
		TRY(vector_push(&tree->rows, (struct tree_row){ state }));
		if (state->is_open)
			TRY(add_children(tree, state, &state->root, 1));
	}
	return NULL;
}

bool tree_row_shows_callers(const struct tree_row *row)
{
	return row->entry->shows_callers;
}

const struct subject *tree_row_subject(const struct tree_row *row)
{
	return &row->entry->entry->subject;
}

const struct frame_scope *tree_row_scope(const struct tree_row *row)
{
	return row->node ? row->node->scopes[row->scope] : tree_row_subject(row)->scope;
}

void report_tree_draw_heading(const struct report_tree *tree, struct styled_line *line)
{
	const struct report_options *options = &tree->report->options;
	int columns = (int)tree->table->event_count;
	struct buffer *out;

	styled_line_clear(line);
	out = styled(line, STYLE_HEADING);
	buffer_printf(out, "  %*s", 8 * columns, options->with_children ? "Children" : "Overhead");
	if (options->with_children)
		buffer_printf(out, "  %*s", 8 * columns, "Self");
	if (tree->style->shows_samples)
		buffer_printf(out, "%*s", NUMBER_WIDTH * columns, "Samples");
	if (tree->style->shows_period)
		buffer_printf(out, "%*s", NUMBER_WIDTH * columns, "Period");
	for (size_t i = 0; i < options->key_count; i++)
		buffer_printf(out, "  %-*s", (int)tree->widths[i], options->keys[i]->heading);
}

static void put_shares(const struct report_tree *tree, const struct weight *weights,
		       struct styled_line *line)
{
	for (size_t i = 0; i < tree->table->event_count; i++) {
		double percent = percent_of(weights[i].period, tree->table->totals[i].period);

		buffer_printf(styled(line, heat_style(percent)), "%7.2f%%", percent);
	}
	styled(line, STYLE_PLAIN);
}

static bool entry_can_open(const struct entry_state *state)
{
	return state->has_graph ? state->root.child_count : state->entry->paths.count;
}

static void draw_entry(const struct report_tree *tree, const struct entry_state *state,
		       struct styled_line *line)
{
	const struct report_options *options = &tree->report->options;
	const struct report_entry *entry = state->entry;
	struct buffer *out = &line->text;

	buffer_puts(out, !entry_can_open(state) ? "  " : state->is_open ? "- " : "+ ");
	put_shares(tree, entry->children, line);
	if (options->with_children) {
		buffer_puts(out, "  ");
		put_shares(tree, entry->self, line);
	}
	for (size_t i = 0; tree->style->shows_samples && i < tree->table->event_count; i++)
		buffer_put_decimal(out, entry->self[i].samples, NUMBER_WIDTH, ' ');
	for (size_t i = 0; tree->style->shows_period && i < tree->table->event_count; i++)
		buffer_put_decimal(out, entry->self[i].period, NUMBER_WIDTH, ' ');
	for (size_t i = 0; i < options->key_count; i++) {
		buffer_puts(out, "  ");
		put_key(out, options->keys[i], &entry->subject, tree->widths[i]);
	}
	if (state->is_open && state->shows_callers)
		buffer_puts(styled(line, STYLE_NOTE), state->root.child_count ?
							      "  is called by:" :
							      "  has no recorded caller");
}

static void draw_scope(const struct report_tree *tree, const struct tree_row *row,
		       struct styled_line *line)
{
	const struct graph_options *options = &tree->report->options.graph;
	const struct frame_scope *scope = tree_row_scope(row);
	auto_buffer struct buffer name = { 0 };
	double percent = percent_of(row->node->total.period,
				    options->is_relative ? graph_node_below(row->parent).period :
							   tree->table->totals->period);

	buffer_fill(&line->text, ' ', 2 + INDENT_STEP * (size_t)row->indent);
	if (row->scope) {
		buffer_fill(&line->text, ' ', strlen("- 100.00% "));
	} else {
		buffer_puts(&line->text, !node_can_open(row->node)     ? "  " :
					 node_is_open(tree, row->node) ? "- " :
									 "+ ");
		buffer_printf(styled(line, heat_style(percent)), "%6.2f%% ", percent);
	}
	graph_put_scope(&name, options, scope);
	buffer_put_safe(styled(line, STYLE_PLAIN), buffer_string(&name));
	if (scope->frame->place.object != tree_row_subject(row)->scope->frame->place.object) {
		buffer_puts(styled(line, STYLE_NOTE), "  ");
		buffer_put_safe(&line->text, scope->object_name);
	}
}

void report_tree_draw(const struct report_tree *tree, size_t index, struct styled_line *line)
{
	const struct tree_row *row = &tree->rows.items[index];

	styled_line_clear(line);
	if (row->node)
		draw_scope(tree, row, line);
	else
		draw_entry(tree, row->entry, line);
}
