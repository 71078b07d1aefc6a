#include "analyzer/report/call_graph.h"

#include <math.h>

#define PATHS_AHEAD ((ptrdiff_t)8)

struct graph_path {
	const struct frame_scope *const *next;
	size_t length;
	struct weight weight;
};

/* The paths that go on to one class of scope. */
struct branch_tally {
	struct weight weight;
	size_t path_count;
	struct graph_path *paths; /* NULL if it is below the threshold */
};

struct grower {
	struct call_graph *graph;
	const struct graph_options *options;
	uint64_t table_period;
	const struct report *history; /* NULL unless the paths are of its branches */
};

uint64_t graph_least_period(const struct graph_options *options, uint64_t whole)
{
	double least = (double)whole * (options->threshold / 100);

	least = options->is_relative ? ceil(least) : least;
	return least >= (double)UINT64_MAX ? UINT64_MAX : (uint64_t)least;
}

void graph_put_scope(struct buffer *out, const struct graph_options *options,
		     const struct frame_scope *scope)
{
	scope_put_name(out, scope, 1);
	if (options->key != GRAPH_BY_FUNCTION && scope->name)
		buffer_printf(out, " %s", scope->source_line);
}

static uint64_t start_of(const struct frame_scope *scope)
{
	return scope->name ? scope->frame->place.symbol->addr : scope->frame->addr;
}

/* Of two that cost the same, perf puts the higher address first. Only a class's own traits count.
 */
static int compare_nodes(const void *left, const void *right, void *options)
{
	const struct graph_node *a = left, *b = right;
	const struct frame_scope *x = a->scopes[0], *y = b->scopes[0];
	enum graph_key key = ((const struct graph_options *)options)->key;
	int order = COMPARE(b->total.period, a->total.period)				   ?:
			    object_compare(x->frame->place.object, y->frame->place.object) ?:
			    COMPARE(x->is_inlined, y->is_inlined);

	if (!order && !x->is_inlined)
		order = COMPARE(start_of(y), start_of(x));
	order = order ?: scope_compare_names(x, y);
	if (order || key == GRAPH_BY_FUNCTION)
		return order;
	return key == GRAPH_BY_ADDRESS ? COMPARE(y->frame->addr, x->frame->addr) :
					 strcmp(x->source_line, y->source_line);
}

/* How many scopes all the paths have in common, given that they have the first. */
static size_t common_length(const struct graph_path *paths, size_t count)
{
	size_t length = paths[0].length;

	for (size_t i = 1; i < count && length > 1; i++) {
		size_t limit = MIN(length, paths[i].length);

		for (length = 1; length < limit && paths[i].next[length]->graph_class ==
							   paths[0].next[length]->graph_class;)
			length++;
	}
	return length;
}

/* Sums the paths by where each goes after the scopes of @node. */
static struct pp_error *tally_paths(struct call_graph *graph, struct graph_node *node,
				    const struct graph_path *paths, size_t count)
{
	graph->classes_met.count = 0;
	for (const struct graph_path *path = paths; path < paths + count; path++) {
		struct branch_tally *tally;

		if (paths + count - path > 2 * PATHS_AHEAD) {
			prefetch(path[2 * PATHS_AHEAD].next + node->length);
			if (path[PATHS_AHEAD].length > node->length)
				prefetch(path[PATHS_AHEAD].next[node->length]);
		}
		if (path->length == node->length) {
			weight_add(&node->own, path->weight);
			continue;
		}
		tally = &graph->tallies[path->next[node->length]->graph_class];
		if (!tally->path_count)
			TRY(vector_push(&graph->classes_met,
					path->next[node->length]->graph_class));
		tally->path_count++;
		weight_add(&tally->weight, path->weight);
	}
	return NULL;
}

/* Makes the children that pass the threshold, and deals the paths out to @dealt, child by child. */
static struct pp_error *branch_out(const struct grower *grower, struct graph_node *node,
				   const struct graph_path *paths, size_t count,
				   struct graph_path *dealt)
{
	uint64_t least = graph_least_period(grower->options, grower->options->is_relative ?
								     graph_node_below(node).period :
								     grower->table_period);
	struct call_graph *graph = grower->graph;
	size_t passing = 0;

	vector_for_each(class, &graph->classes_met) {
		struct branch_tally *tally = &graph->tallies[*class];

		if (tally->weight.period >= least) {
			tally->paths = dealt;
			dealt += tally->path_count;
			passing++;
		}
		tally->path_count = 0;
	}
	for (const struct graph_path *path = paths; passing && path < paths + count; path++) {
		struct branch_tally *tally =
			path->length > node->length ?
				&graph->tallies[path->next[node->length]->graph_class] :
				NULL;

		if (tally && tally->paths)
			tally->paths[tally->path_count++] =
				(struct graph_path){ path->next + node->length,
						     path->length - node->length, path->weight };
	}
	node->children = arena_array(&graph->arena, passing, sizeof(*node->children));
	vector_for_each(class, &graph->classes_met) {
		struct branch_tally *tally = &graph->tallies[*class];

		if (tally->paths && node->children)
			node->children[node->child_count++] = (struct graph_node){
				.scopes = tally->paths[0].next,
				.length = common_length(tally->paths, tally->path_count),
				.total = tally->weight,
				.path_count = tally->path_count,
			};
		*tally = (struct branch_tally){ 0 };
	}
	return node->children ? NULL : error_no_memory();
}

static struct pp_error *sum_branches(const struct grower *grower, struct graph_node *node,
				     const struct graph_path *paths)
{
	const struct report *report = grower->history;

	node->branches = arena_array(&grower->graph->arena, node->length, sizeof(*node->branches));
	if (!node->branches)
		return error_no_memory();
	for (const struct graph_path *path = paths; path < paths + node->path_count; path++) {
		const struct branch_sum *const *sums =
			report->stack_branches.items + (path->next - report->stack_scopes.items);

		for (size_t i = 0; i < node->length; i++) {
			if (sums[i])
				branch_sum_add(&node->branches[i], sums[i]);
		}
	}
	return NULL;
}

/* Two arrays take turns, level by level: @dealt has room for the node's paths, and so has @spare.
 */
static struct pp_error *grow(const struct grower *grower, struct graph_node *node,
			     const struct graph_path *paths, struct graph_path *dealt,
			     struct graph_path *spare)
{
	if (grower->history)
		TRY(sum_branches(grower, node, paths));
	TRY(tally_paths(grower->graph, node, paths, node->path_count));
	TRY(branch_out(grower, node, paths, node->path_count, dealt));
	for (struct graph_node *child = node->children; child < node->children + node->child_count;
	     child++) {
		TRY(grow(grower, child, dealt, spare, dealt));
		dealt += child->path_count;
		spare += child->path_count;
	}
	qsort_r(node->children, node->child_count, sizeof(*node->children), compare_nodes,
		(void *)grower->options);
	return NULL;
}

/* The scopes outside the innermost call of @entry's function, from there outwards. */
static struct pp_error *path_to_callers(struct call_graph *graph, const struct report *report,
					const struct report_entry *entry,
					const struct report_stack *stack, struct graph_path *out)
{
	size_t start = stack == report->stacks.items ? 0 : stack[-1].end;
	size_t depth = stack->end - start, found = 0;
	const struct frame_scope **outwards = arena_array(&graph->arena, depth, sizeof(*outwards));

	if (!outwards)
		return error_no_memory();
	for (size_t i = depth; i--;) {
		outwards[i] =
			report->stack_scopes
				.items[report->options.graph.from_callers ? stack->end - 1 - i :
									    start + i];
		if (outwards[i]->entry_class == entry->subject.scope->entry_class)
			found = i;
	}
	found = MIN(found + 1, depth);
	*out = (struct graph_path){ outwards + found, depth - found, stack->weight };
	return NULL;
}

struct pp_error *call_graph_build(struct call_graph *graph, const struct report *report,
				  const struct report_table *table,
				  const struct report_entry *entry)
{
	const struct grower grower = { graph, graph->options ?: &report->options.graph,
				       table->totals[0].period,
				       report->stack_branches.count && !graph->of_callers ? report :
											    NULL };
	size_t count = entry->paths.count;
	auto_free struct graph_path *room = NULL;

	arena_deinit(&graph->arena);
	graph->root = (struct graph_node){ .total = entry->children[0], .path_count = count };
	if (!count ||
	    (!grower.options->is_relative &&
	     graph->root.total.period < graph_least_period(grower.options, grower.table_period)))
		return NULL;
	graph->tallies =
		graph->tallies ?: calloc(report->graph_class_count, sizeof(*graph->tallies));
	room = reallocarray(NULL, 2 * count, sizeof(*room));
	if (!graph->tallies || !room)
		return error_no_memory();
	for (size_t i = 0; i < count; i++) {
		const struct stack_part *part = &entry->paths.items[i];
		const struct report_stack *stack = &report->stacks.items[part->stack];

		room[i] = (struct graph_path){ report->stack_scopes.items + part->start,
					       stack->end - part->start, stack->weight };
		if (graph->of_callers)
			TRY(path_to_callers(graph, report, entry, stack, &room[i]));
	}
	return grow(&grower, &graph->root, room, room + count, room);
}

void call_graph_deinit(struct call_graph *graph)
{
	arena_deinit(&graph->arena);
	vector_deinit(&graph->classes_met);
	free(take(graph->tallies));
}
