/* Each event's call tree, as columns with a node in each row. */
#include "analyzer/profile/stack_tree.h"
#include "analyzer/views/html/page_data.h"

enum column {
	COLUMN_LABEL,
	COLUMN_DEPTH,
	COLUMN_SELF_SAMPLES,
	COLUMN_SELF_PERIOD,
};

static void put_labels(struct json *json, const struct call_tree *tree)
{
	json_begin_array(json, "labels");
	vector_for_each(label, &tree->labels) {
		json_begin_array(json, NULL);
		json_safe_string(json, NULL, (*label)->name);
		json_safe_string(json, NULL, (*label)->image);
		json_string(json, NULL, code_kind_name((*label)->kind));
		json_uint(json, NULL, (*label)->is_inlined);
		json_uint(json, NULL, (*label)->is_inferred);
		json_end_array(json);
	}
	json_end_array(json);
}

static struct pp_error *put_column(struct page_data *page, const struct call_tree *tree,
				   const char *key, enum column column)
{
	json_begin_array(&page->json, key);
	for (const struct call_node *node = tree->root.first_child; node;
	     node = call_node_next(node)) {
		const uint64_t cells[] = { node->label->index, node->depth, node->self[0],
					   node->self[1] };

		json_uint(&page->json, NULL, cells[column]);
		TRY(output_drain(page->output));
	}
	json_end_array(&page->json);
	return NULL;
}

static bool has_one_period(const struct call_tree *tree)
{
	uint64_t period = tree->root.total[1] / MAX(tree->root.total[0], 1);

	for (const struct call_node *node = &tree->root; node; node = call_node_next(node)) {
		if (node->self[1] != node->self[0] * period)
			return false;
	}
	return true;
}

static struct pp_error *put_event(struct page_data *page, const struct perf_event *event)
{
	const struct stack_tree_options shape = { event, ROOT_COMM, NAMING_WITH_IMAGE,
						  .measures = { MEASURE_SAMPLES, MEASURE_PERIOD } };
	auto_call_tree struct call_tree tree = { 0 };
	struct json *json = &page->json;

	TRY(stack_tree_add(&tree, page->profile, &shape));
	call_tree_finish(&tree);
	json_begin_object(json, NULL);
	json_safe_string(json, "name", event->name);
	json_uint(json, "samples", tree.root.total[0]);
	json_uint(json, "period", tree.root.total[1]);
	put_labels(json, &tree);
	TRY(put_column(page, &tree, "nodeLabels", COLUMN_LABEL));
	TRY(put_column(page, &tree, "nodeDepths", COLUMN_DEPTH));
	TRY(put_column(page, &tree, "nodeSamples", COLUMN_SELF_SAMPLES));
	if (has_one_period(&tree))
		json_null(json, "nodePeriods");
	else
		TRY(put_column(page, &tree, "nodePeriods", COLUMN_SELF_PERIOD));
	json_end_object(json);
	return NULL;
}

struct pp_error *page_put_events(struct page_data *page)
{
	json_begin_array(&page->json, "events");
	for (size_t i = 0; i < page->options->event_count; i++)
		TRY(put_event(page, page->options->events[i]));
	json_end_array(&page->json);
	return NULL;
}
