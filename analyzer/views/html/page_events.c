/*
 * Each event's samples, summed by row within slices of time. The page chooses whole slices, so its
 * figures stay exact with no time stored for each sample.
 */
#include "analyzer/intervals/interval_events.h"
#include "analyzer/views/html/page_data.h"
#include "formats/base/keyed_sort.h"

#define NO_SLICE (-1) /* a slice that is in the whole recording, but in no part of it */
#define MOST_PENDING (1 << 20)

struct pending_sample {
	uint64_t row, period;
};

struct event_cells {
	int64_t slice; /* of @pending */
	VECTOR(struct pending_sample) pending;
	page_column slices, slice_sizes; /* the first as steps from the slice before */
	page_column row_steps, counts;
	page_column periods; /* 0 if each sample has the usual one, else 1 more than the sum */
	int64_t last_slice;
	uint64_t usual_period;
	bool has_other_periods;
};

struct collector {
	struct page_data *page;
	uint64_t slice_length;
	struct event_cells cells[MOST_PAGE_EVENTS];
};

/* The more samples, the fewer slices, so that more of them fall together. */
static uint64_t choose_slice_length(const struct page_data *page)
{
	const struct capture_totals *totals = &page->profile->analysis->capture->totals;
	uint64_t first = totals->last_sample_time, last = totals->first_sample_time, samples = 0;
	uint64_t most_slices, length = 1;
	uint64_t span = totals->last_sample_time - totals->first_sample_time;

	vector_for_each(range, &page->filter->times) {
		first = MIN(first, MAX(range->first, totals->first_sample_time));
		last = MAX(last, MIN(range->last, totals->last_sample_time));
	}
	if (first < last)
		span = last - first;
	for (size_t i = 0; i < page->event_count; i++)
		samples += page->profile->events[page->events[i]->index].all.samples;
	most_slices = samples <= 200000 ? 1000000 : samples <= 2000000 ? 20000 : 1000;
	/* 1, 2, 5, 10 and so on. */
	for (unsigned int step = 0; span / length > most_slices; step++)
		length = step % 3 == 1 ? length / 2 * 5 : length * 2;
	return length;
}

static struct pp_error *add_cell(struct event_cells *cells, uint64_t row_step, struct weight sum)
{
	bool is_usual = sum.period == sum.samples * cells->usual_period;

	cells->has_other_periods |= !is_usual;
	TRY(vector_push(&cells->row_steps, (int64_t)row_step));
	TRY(vector_push(&cells->counts, (int64_t)sum.samples));
	return vector_push(&cells->periods,
			   is_usual ? 0 : (int64_t)MIN(sum.period, (uint64_t)INT64_MAX - 1) + 1);
}

static struct pp_error *close_slice(struct event_cells *cells)
{
	size_t before = cells->counts.count;
	struct weight sum = { 0 };
	uint64_t last_row = 0;

	if (!cells->pending.count)
		return NULL;
	if (!before)
		cells->usual_period = cells->pending.items->period;
	TRY(vector_sort_by(&cells->pending, row));
	vector_for_each(sample, &cells->pending) {
		weight_add(&sum, (struct weight){ 1, sample->period });
		if (sample < vector_last(&cells->pending) && sample[1].row == sample->row)
			continue;
		TRY(add_cell(cells, sample->row - last_row, sum));
		last_row = sample->row;
		sum = (struct weight){ 0 };
	}
	cells->pending.count = 0;
	TRY(vector_push(&cells->slices, cells->slice - cells->last_slice));
	cells->last_slice = cells->slice;
	return vector_push(&cells->slice_sizes, (int64_t)(cells->counts.count - before));
}

/* The kinds of interval that the page can sum to get @event itself; else 0. */
static uint64_t kinds_of(const struct page_data *page, const struct perf_event *event)
{
	uint64_t kinds = interval_event_is_derived(event) ? interval_event_kinds(event->name) : 0;

	return page->filter->options->weight || !(kinds & page->wait_kinds) ? 0 : kinds;
}

static bool has_times(const struct perf_event *event)
{
	return (event->attr.sample_type & SAMPLE_TIME) && !interval_event_is_derived(event);
}

static struct pp_error *add_sample(void *context, void *worker, const struct sample *sample)
{
	struct collector *collector = context;
	struct page_data *page = collector->page;
	const struct perf_event *event = sample->event->counts_as;
	uint64_t time = sample->raw->time;
	int64_t slice = NO_SLICE;
	struct event_cells *cells;
	size_t index = 0;
	uint32_t row;

	(void)worker;
	while (index < page->event_count && page->events[index] != event)
		index++;
	if (index == page->event_count || (event->is_off_cpu && kinds_of(page, event)))
		return NULL;
	cells = &collector->cells[index];
	if (has_times(event) && time < CLOSING_TIME && page_time(page, time) >= 0)
		slice = (int64_t)((time - page->origin) / collector->slice_length);
	if (slice != cells->slice || cells->pending.count == MOST_PENDING)
		TRY(close_slice(cells));
	cells->slice = slice;
	if (filter_has_task(page->filter, sample->task) &&
	    filter_has_frame(page->filter, sample->leaf))
		TRY(page_stacks_row(&page->stacks, sample, &row));
	else
		TRY(page_stacks_blank_row(&page->stacks, sample->raw->cpu, &row));
	return vector_push(&cells->pending, (struct pending_sample){ row, sample->period });
}

/* What the filters on tasks and places leave out is wanted too, as shares are taken of it. */
static struct pp_error *collect(struct collector *collector)
{
	struct filter wider = *collector->page->filter;
	struct filter_options options = *wider.options;

	options.comms.count = wider.pids.count = wider.tids.count = 0;
	wider.selects_places = false;
	wider.options = &options;
	return walk_in_time_order(collector->page->profile->analysis,
				  &(struct walk){ &wider, true, collector }, add_sample);
}

static void put_kinds(struct json *json, uint64_t kinds)
{
	json_begin_array(json, "kinds");
	for (unsigned int kind = 0; kind < 64; kind++) {
		if (kinds & BIT(kind))
			json_uint(json, NULL, kind);
	}
	json_end_array(json);
}

static struct pp_error *put_event(struct page_data *page, const struct perf_event *event,
				  struct event_cells *cells)
{
	const char *weight = page->filter->options->weight;
	struct json *json = page->json;

	TRY(close_slice(cells));
	json_begin_object(json, NULL);
	json_safe_string(json, "name", event->name);
	json_bool(json, "isDuration", event->is_off_cpu && !weight);
	if (kinds_of(page, event)) {
		put_kinds(json, kinds_of(page, event));
	} else {
		json_begin_object(json, "cells");
		json_bool(json, "hasTimes", has_times(event));
		json_uint(json, "usualPeriod", cells->usual_period);
		page_column_put(json, "sliceSteps", &cells->slices);
		page_column_put(json, "sliceSizes", &cells->slice_sizes);
		page_column_put(json, "rowSteps", &cells->row_steps);
		page_column_put(json, "counts", &cells->counts);
		if (cells->has_other_periods)
			page_column_put(json, "periods", &cells->periods);
		json_end_object(json);
	}
	json_end_object(json);
	return NULL;
}

static void put_wait_event(struct json *json, const char *name)
{
	json_begin_object(json, NULL);
	json_string(json, "name", name);
	json_bool(json, "isDuration", true);
	put_kinds(json, interval_event_kinds(name));
	json_end_object(json);
}

/* These cost nothing, since the page has their intervals already. */
static void put_wait_events(struct page_data *page)
{
	auto_buffer struct buffer name = { 0 };

	if (page->filter->options->events.count || page->filter->options->weight)
		return;
	if (page->wait_kinds & OFF_CPU_KINDS)
		put_wait_event(page->json, "off-cpu");
	for (size_t kind = 0; kind < INTERVAL_KIND_COUNT; kind++) {
		name.size = 0;
		buffer_printf(&name, "latency:%s", interval_kind_name(kind));
		if (page->wait_kinds & BIT(kind))
			put_wait_event(page->json, buffer_string(&name));
	}
}

static void collector_deinit(struct collector *collector)
{
	for (size_t i = 0; i < MOST_PAGE_EVENTS; i++) {
		struct event_cells *cells = &collector->cells[i];

		vector_deinit(&cells->pending);
		vector_deinit(&cells->slices);
		vector_deinit(&cells->slice_sizes);
		vector_deinit(&cells->row_steps);
		vector_deinit(&cells->counts);
		vector_deinit(&cells->periods);
	}
}

struct pp_error *page_put_events(struct page_data *page)
{
	cleanup(collector_deinit) struct collector collector = { page, choose_slice_length(page) };

	TRY(collect(&collector));
	json_uint(page->json, "sliceLength", collector.slice_length);
	json_begin_array(page->json, "events");
	for (size_t i = 0; i < page->event_count; i++)
		TRY(put_event(page, page->events[i], &collector.cells[i]));
	put_wait_events(page);
	json_end_array(page->json);
	return NULL;
}
