/* Every interval, from which the page makes latency's tables and events under any filter. */
#include "analyzer/intervals/interval_events.h"
#include "analyzer/latency/latency_keys.h"
#include "analyzer/views/html/page_data.h"

#define MOST_PAGE_INTERVALS 1000000

/* Intervals that are in one row of a table, and are treated alike. */
struct wait_group {
	enum interval_kind kind;
	struct subject subject;
	bool is_idle, is_sum, is_estimated, has_failed;
};

struct waits {
	struct page_data *page;
	struct latency *latency; /* only for its keys and their values */
	struct latency_table tables[INTERVAL_KIND_COUNT];
	struct value_reader reader;
	struct class_table classes;
	VECTOR(struct wait_group) groups;
	page_column group_numbers, rows, begin_steps, lengths;
	uint64_t last_begin, kinds_met;
	bool is_too_large;
};

static struct pp_error *number_group(struct waits *waits, const struct interval *interval,
				     const struct sample *sample, bool is_kept, uint32_t *out)
{
	const struct filter *filter = waits->page->filter;
	bool names_tasks = filter->options->comms.count || filter->pids.count || filter->tids.count;
	struct wait_group group = { interval->kind, .is_idle = interval->is_idle && !names_tasks,
				    .is_sum = interval->is_sum,
				    .is_estimated = interval->is_estimated,
				    .has_failed = interval_failed(interval) };

	if (is_kept && interval->kind < INTERVAL_KIND_COUNT) {
		struct latency_table *table = &waits->tables[interval->kind];

		table->has_results |= interval->has_result && interval->kind != INTERVAL_LOCK;
		group.subject.task = sample->task;
		TRY(sample_values_read(&waits->latency->values, &waits->reader, table->keys,
				       table->key_count, sample, &group.subject.values));
	}
	TRY(class_of(&waits->classes,
		     (uint64_t[]){ group.kind,
				   group.subject.task ? (uintptr_t)sample->task->comm : 0,
				   (uintptr_t)group.subject.values, group.is_idle, group.is_sum,
				   group.is_estimated, group.has_failed },
		     7, out));
	return *out == waits->groups.count ? vector_push(&waits->groups, group) : NULL;
}

static struct pp_error *add_interval(void *context, const struct interval *interval,
				     const struct sample *sample)
{
	struct waits *waits = context;
	struct page_stacks *stacks = &waits->page->stacks;
	bool is_kept = filter_has_frame(waits->page->filter, sample->leaf);
	uint64_t begin = interval->is_sum		     ? waits->last_begin :
			 interval->kind == INTERVAL_CPU_TIME ? sample->raw->time :
							       interval->begin;
	uint32_t group, row;

	waits->is_too_large |= waits->rows.count == MOST_PAGE_INTERVALS;
	if (waits->is_too_large)
		return NULL;
	TRY(number_group(waits, interval, sample, is_kept, &group));
	TRY(is_kept ? page_stacks_row(stacks, sample, &row) :
		      page_stacks_blank_row(stacks, interval->cpu, &row));
	TRY(vector_push(&waits->group_numbers, group));
	TRY(vector_push(&waits->rows, row));
	TRY(vector_push(&waits->begin_steps, (int64_t)(begin - waits->last_begin)));
	waits->last_begin = begin;
	waits->kinds_met |= BIT(interval->kind);
	return vector_push(&waits->lengths,
			   (int64_t)MIN(interval_length(interval), (uint64_t)INT64_MAX));
}

static void put_kinds(const struct waits *waits, const struct interval_losses *losses)
{
	struct json *json = waits->page->json;

	json_begin_array(json, "kinds");
	for (size_t kind = 0; kind < INTERVAL_KIND_COUNT; kind++) {
		const struct latency_table *table = &waits->tables[kind];

		if (!(waits->kinds_met & BIT(kind)))
			continue;
		json_begin_object(json, NULL);
		json_uint(json, "number", kind);
		json_string(json, "name", interval_kind_name(kind));
		json_string(json, "meaning", interval_kind_meaning(table->kind));
		json_bool(json, "hasResults", table->has_results);
		json_uint(json, "leftOpen", losses->left_open[kind]);
		json_uint(json, "acrossGaps", losses->across_gaps[kind]);
		json_begin_array(json, "headings");
		for (size_t i = 0; i < table->key_count; i++)
			json_string(json, NULL, table->keys[i]->heading);
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}

static struct pp_error *put_group(const struct waits *waits, const struct wait_group *group)
{
	const struct latency_table *table =
		group->subject.task ? &waits->tables[group->kind] : NULL;
	auto_buffer struct buffer text = { 0 };
	struct json *json = waits->page->json;

	json_begin_object(json, NULL);
	json_uint(json, "kind", group->kind);
	json_bool(json, "isIdle", group->is_idle);
	json_bool(json, "isSum", group->is_sum);
	json_bool(json, "isSample", group->kind == INTERVAL_CPU_TIME);
	json_bool(json, "isEstimated", group->is_estimated);
	json_bool(json, "hasFailed", group->has_failed);
	json_begin_array(json, "names");
	for (size_t i = 0; table && i < table->key_count; i++) {
		text.size = 0;
		key_put_text(&text, table->keys[i], &group->subject);
		json_safe_string(json, NULL, buffer_string(&text));
	}
	json_end_array(json);
	json_end_object(json);
	return buffer_check(&text);
}

static struct pp_error *put_waits(const struct waits *waits, const struct interval_losses *losses)
{
	struct json *json = waits->page->json;

	json_begin_object(json, "waits");
	put_kinds(waits, losses);
	json_begin_array(json, "groups");
	vector_for_each(group, &waits->groups)
		TRY(put_group(waits, group));
	json_end_array(json);
	page_column_put(json, "groupNumbers", &waits->group_numbers);
	page_column_put(json, "rows", &waits->rows);
	page_column_put(json, "beginSteps", &waits->begin_steps);
	page_column_put(json, "lengths", &waits->lengths);
	json_end_object(json);
	return NULL;
}

static void waits_deinit(struct waits *waits)
{
	latency_destroy(waits->latency);
	value_reader_deinit(&waits->reader);
	class_table_deinit(&waits->classes);
	vector_deinit(&waits->groups);
	vector_deinit(&waits->group_numbers);
	vector_deinit(&waits->rows);
	vector_deinit(&waits->begin_steps);
	vector_deinit(&waits->lengths);
}

static struct pp_error *collect(struct waits *waits, struct interval_plan *plan,
				struct interval_losses *losses)
{
	const struct page_data *page = waits->page;
	struct filter wider = *page->filter;
	struct interval_options wanted = { plan->kinds & EVERY_INTERVAL_KIND, &wider,
					   .keeps_idle = true, .wants_chains = true,
					   .losses = losses };

	wider.events = NULL;
	wider.selects_places = false;
	for (size_t i = 0; i < page->event_count; i++) {
		if (interval_event_is_derived(page->events[i]))
			wanted.kinds |= interval_event_kinds(page->events[i]->name);
	}
	TRY(latency_create(plan->analysis, &waits->latency));
	for (enum interval_kind kind = 0; kind < INTERVAL_KIND_COUNT; kind++) {
		waits->tables[kind].kind = kind;
		TRY(latency_choose_keys(waits->latency, &(string_vector){ 0 },
					&waits->tables[kind]));
	}
	return intervals_walk(plan, &wanted, add_interval, waits);
}

struct pp_error *page_put_waits(struct page_data *page)
{
	cleanup(waits_deinit) struct waits waits = { page, .last_begin = page->origin };
	struct analysis *analysis = page->profile->analysis;
	struct interval_losses losses = { 0 };
	struct interval_plan *plan;

	TRY(interval_plan_make(analysis, page->options->custom, &plan));
	if (!(plan->kinds & EVERY_INTERVAL_KIND))
		return NULL;
	TRY(collect(&waits, plan, &losses));
	if (waits.is_too_large) {
		warn(analysis->warnings,
		     "%s: has over %d intervals, so the page has no table of waits; choose fewer with --time, --comms or --cpu",
		     analysis->capture->name, MOST_PAGE_INTERVALS);
		return NULL;
	}
	page->wait_kinds = waits.kinds_met;
	return waits.kinds_met ? put_waits(&waits, &losses) : NULL;
}
