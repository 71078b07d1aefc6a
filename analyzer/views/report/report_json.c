/* report --json. docs/report.md describes it. */
#include "analyzer/views/report/block_text.h"
#include "analyzer/views/report/header_text.h"
#include "analyzer/views/report/report_text.h"
#include "analyzer/views/report/task_text.h"

static void put_weight(struct json *json, const char *key, struct weight weight, uint64_t whole)
{
	json_begin_object(json, key);
	json_uint(json, "samples", weight.samples);
	json_uint(json, "period", weight.period);
	json_number(json, "percent", percent_of(weight.period, whole), 2);
	json_end_object(json);
}

static void put_weights(struct json *json, const char *key, const struct report_table *table,
			const struct weight *weights)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < table->event_count; i++)
		put_weight(json, NULL, weights[i], table->totals[i].period);
	json_end_array(json);
}

static void put_history(struct json *json, const struct graph_node *node)
{
	json_begin_array(json, "taken");
	for (const struct branch_sum *sum = node->branches; sum < node->branches + node->length;
	     sum++) {
		json_begin_object(json, NULL);
		json_uint(json, "count", sum->count);
		json_uint(json, "mispredicted", sum->mispredicted);
		json_uint(json, "aborted", sum->aborted);
		json_uint(json, "cycles", sum->cycles);
		json_uint(json, "iterations", sum->iterations);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_branches(struct json *json, const char *key, const struct graph_node *parent,
			 enum graph_key graph_key, uint64_t whole)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct graph_node *node = &parent->children[i];

		json_begin_object(json, NULL);
		json_begin_array(json, "frames");
		for (size_t scope = 0; scope < node->length; scope++)
			scope_put_json(json, NULL, node->scopes[scope],
				       graph_key == GRAPH_BY_ADDRESS,
				       graph_key != GRAPH_BY_FUNCTION);
		json_end_array(json);
		if (node->branches)
			put_history(json, node);
		put_weight(json, "total", node->total, whole);
		put_branches(json, "branches", node, graph_key, whole);
		json_end_object(json);
	}
	json_end_array(json);
}

/* Leaves the object open. */
static struct pp_error *begin_entry(struct json *json, const struct report *report,
				    const struct report_table *table,
				    const struct report_entry *entry, struct call_graph *graph)
{
	const struct report_options *options = &report->options;

	json_begin_object(json, NULL);
	for (size_t i = 0; i < options->key_count; i++) {
		if (!options->is_hierarchy || i == entry->level)
			key_put_json(json, options->keys[i], &entry->subject);
	}
	put_weights(json, "self", table, entry->self);
	if (options->with_children)
		put_weights(json, "children", table, entry->children);
	for (enum figure mode = FIGURE_KERNEL; options->by_mode && figure_is_of_mode(mode); mode++)
		put_weights(json, figure_name(mode), table,
			    entry_figure(entry, mode, table->event_count));
	if (options->graph.is_wanted &&
	    (!options->is_hierarchy || entry->level + 1u == options->key_count)) {
		TRY(call_graph_build(graph, report, table, entry));
		put_branches(json, "graph", &graph->root, options->graph.key,
			     table->totals[0].period);
	}
	return NULL;
}

static struct pp_error *put_entries(struct output *output, struct json *json,
				    const struct report *report, const struct report_table *table,
				    const struct report_style *style)
{
	cleanup(call_graph_deinit) struct call_graph graph = { 0 };
	bool is_nested = report->options.is_hierarchy;
	size_t count = is_nested ? table->outline.count : table->entries.count, open = 0;

	json_begin_array(json, "entries");
	for (size_t i = 0; i <= count; i++) {
		const struct report_entry *entry = i == count ? NULL :
						   is_nested  ? table->outline.items[i] :
								table->entries.items[i];

		if (entry && !(is_nested ? outline_shows(report, table, entry, style) :
					   entry_is_shown(table, entry, style)))
			continue;
		for (; open > (entry ? entry->level : 0u); open--) {
			json_end_array(json);
			json_end_object(json);
		}
		if (!entry)
			break;
		TRY(begin_entry(json, report, table, entry, &graph));
		if (is_nested && entry->level + 1u < report->options.key_count) {
			json_begin_array(json, "entries");
			open++;
		} else {
			json_end_object(json);
		}
		TRY(output_drain(output));
	}
	json_end_array(json);
	return NULL;
}

struct pp_error *put_report_json(struct output *output, const struct capture *capture,
				 const struct report *report, const struct report_style *style)
{
	struct json json = json_begin_document(&output->text, 4);

	if (style->has_header)
		put_capture_header_json(&json, capture, style->topology);
	json_uint(&json, "lost_samples", capture->totals.lost_samples);
	if (style->filters->weight)
		json_string(&json, "weighted_by", style->filters->weight);
	json_begin_array(&json, "tables");
	vector_for_each(table, &report->tables) {
		json_begin_object(&json, NULL);
		json_begin_array(&json, "events");
		for (size_t i = 0; i < table->event_count; i++) {
			json_begin_object(&json, NULL);
			json_string(&json, "name", table->events[i]->name);
			json_uint(&json, "samples", table->totals[i].samples);
			json_uint(&json, "period", table->totals[i].period);
			json_end_object(&json);
		}
		json_end_array(&json);
		TRY(style->blocks_of ? put_blocks_json(&json, report, table, style) :
				       put_entries(output, &json, report, table, style));
		json_end_object(&json);
	}
	json_end_array(&json);
	if (style->threads)
		put_thread_counts_json(&json, style->threads);
	json_end_object(&json);
	return NULL;
}
