#include "analyzer/views/latency/latency_views.h"

static void put_task(struct json *json, const struct task *task)
{
	json_string(json, "comm", task->comm);
	if (task->tid == -1) {
		json_null(json, "pid");
		json_null(json, "tid");
	} else {
		json_int(json, "pid", task->pid);
		json_int(json, "tid", task->tid);
	}
}

static void put_stack(struct json *json, const struct stack *stack)
{
	json_begin_array(json, "stack");
	for (size_t i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];

		json_begin_object(json, NULL);
		json_address(json, "address", frame_address(frame));
		json_string(json, "symbol", frame->function ? frame->function->name : NULL);
		if (frame->function)
			json_uint(json, "offset", frame->place.offset);
		json_string(json, "dso", frame_object_name(frame));
		json_end_object(json);
	}
	json_end_array(json);
}

/* @slow is NULL, or has the stacks of @item. */
static void put_item(struct json *json, const struct latency_item *item,
		     const struct slow_interval *slow)
{
	json_begin_object(json, NULL);
	json_string(json, "kind", interval_kind_name(item->kind));
	json_string(json, "name", item->name);
	put_task(json, item->task);
	if (item->cpu != NO_CPU)
		json_uint(json, "cpu", item->cpu);
	json_uint(json, "begin_ns", item->begin);
	json_uint(json, "end_ns", item->end);
	if (item->has_result)
		json_int(json, "result", item->result);
	if (item->error)
		json_string(json, "error", item->error);
	if (item->key)
		json_string(json, "key", item->key);
	if (item->is_idle)
		json_bool(json, "idle", true);
	if (item->is_estimated)
		json_bool(json, "end_inferred", true);
	if (item->previous) {
		json_begin_object(json, "previous");
		put_task(json, item->previous);
		json_end_object(json);
	}
	if (slow)
		put_stack(json, &slow->stack);
	if (item->waker) {
		json_begin_object(json, "waker");
		put_task(json, item->waker);
		if (slow)
			put_stack(json, &slow->waker_stack);
		json_end_object(json);
	}
	json_end_object(json);
}

static void put_histogram(struct json *json, const struct duration_summary *durations)
{
	json_begin_array(json, "histogram");
	for (size_t power = 0; power < DURATION_POWERS; power++) {
		if (!durations->by_power[power])
			continue;
		json_begin_object(json, NULL);
		json_uint(json, "from_ns", power ? BIT(power - 1) : 0);
		json_uint(json, "below_ns", power < 64 ? BIT(power) : UINT64_MAX);
		json_uint(json, "count", durations->by_power[power]);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_figures(struct json *json, const struct duration_summary *durations,
			bool has_histogram)
{
	const struct {
		const char *name;
		uint64_t ns;
	} figures[] = { { "mean_ns", durations->mean },
			{ "min_ns", durations->least },
			{ "median_ns", durations->median },
			{ "p99_ns", durations->p99 },
			{ "max_ns", durations->most } };

	json_uint(json, "count", durations->count);
	json_uint(json, "total_ns", durations->total);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
		if (durations->count)
			json_uint(json, figures[i].name, figures[i].ns);
		else
			json_null(json, figures[i].name);
	}
	if (durations->summed)
		json_uint(json, "summed_ns", durations->summed);
	if (durations->is_rounded)
		json_bool(json, "rounded", true);
	if (has_histogram)
		put_histogram(json, durations);
}

static void put_table(struct json *json, const struct latency_table *table,
		      const struct latency_style *style)
{
	json_begin_object(json, NULL);
	json_string(json, "kind", interval_kind_name(table->kind));
	put_figures(json, &table->all, style->has_histograms);
	if (table->has_results)
		json_uint(json, "errors", table->errors);
	json_uint(json, "left_open", table->left_open);
	json_uint(json, "across_lost_events", table->across_gaps);
	json_begin_array(json, "rows");
	vector_for_each(row, &table->rows) {
		json_begin_object(json, NULL);
		for (size_t i = 0; i < table->key_count; i++)
			key_put_json(json, table->keys[i], &row->subject);
		put_figures(json, &row->durations, style->has_histograms);
		if (table->has_results)
			json_uint(json, "errors", row->errors);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "slowest");
	vector_for_each(slow, &table->slowest)
		put_item(json, &slow->item, slow);
	json_end_array(json);
	json_end_object(json);
}

static void put_latency_tables_json(struct json *json, const struct latency *latency,
				    const struct latency_style *style)
{
	json_begin_array(json, "kinds");
	vector_for_each(table, &latency->tables)
		put_table(json, table, style);
	json_end_array(json);
}

struct pp_error *put_latency_json(struct output *output, const struct latency *latency,
				  const struct latency_style *style)
{
	struct json json = json_begin_document(&output->text, style->lists ? 2 : 4);

	if (!style->lists) {
		put_latency_tables_json(&json, latency, style);
		json_uint(&json, "idle_left_out_ns", latency->idle_time);
		json_end_object(&json);
		return NULL;
	}
	json_begin_array(&json, "intervals");
	vector_for_each(item, &latency->list) {
		put_item(&json, item, NULL);
		TRY(output_drain(output));
	}
	json_end_array(&json);
	json_begin_object(&json, "left_open");
	vector_for_each(table, &latency->tables)
		json_uint(&json, interval_kind_name(table->kind), table->left_open);
	json_end_object(&json);
	json_end_object(&json);
	return NULL;
}
