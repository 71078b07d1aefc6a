#include "analyzer/views/html/page.h"

#include "analyzer/profile/stack_tree.h"
#include "analyzer/views/html/page_data.h"
#include "analyzer/views/html/page_file.h"

#define INSTRUCTIONS_A_FUNCTION 250 /* on average */
#define LEAST_INSTRUCTIONS 50000

static void choose_events(struct page_data *page)
{
	const struct perf_event *event = profile_next_event(page->profile, NULL);
	const struct analysis *analysis = page->profile->analysis;

	for (; event && page->event_count < MOST_PAGE_EVENTS;
	     event = profile_next_event(page->profile, event))
		page->events[page->event_count++] = event;
	if (event)
		warn(analysis->warnings,
		     "%s: the page has only the first %d events; choose others with -e",
		     analysis->capture->name, MOST_PAGE_EVENTS);
}

static struct pp_error *list_code(struct page_data *page)
{
	const struct page_options *options = page->options;
	const struct hot_code_options wanted = {
		.events = page->events,
		.event_count = page->event_count,
		.most_functions = options->most_functions,
		.most_instructions = MAX((size_t)options->most_functions * INSTRUCTIONS_A_FUNCTION,
					 LEAST_INSTRUCTIONS),
		.with_source = options->shows_source,
	};

	TRY(annotator_create(&options->annotate, page->profile, page->profile->analysis->warnings,
			     &page->annotator));
	TRY(hot_code_build(page->profile, page->annotator, &wanted, &page->code));
	annotator_warn(page->annotator);
	return NULL;
}

static struct pp_error *put_capture(struct page_data *page, bool is_compared)
{
	const struct analysis *analysis = page->profile->analysis;
	const struct capture_totals *totals = &analysis->capture->totals;
	const struct page_options *options = page->options;

	page->origin = totals->first_sample_time / NS_PER_SECOND * NS_PER_SECOND;
	page->stacks = (struct page_stacks){ &page->code, options->max_stack,
					     options->shows_inlines, analysis->frames.demangles };
	TRY(list_code(page));
	json_uint(page->json, "originSeconds", page->origin / NS_PER_SECOND);
	json_int(page->json, "firstTime", page_time(page, totals->first_sample_time));
	json_int(page->json, "lastTime", page_time(page, totals->last_sample_time));
	json_bool(page->json, "hasSourceText",
		  options->annotate.source_dir || options->annotate.prefix);
	page_put_machine(page);
	page_put_filters(page);
	TRY(page_put_waits(page));
	TRY(page_put_findings(page));
	TRY(page_put_events(page));
	TRY(page_put_listings(page));
	TRY(page_put_kernel_map(page));
	page_stacks_put(&page->stacks, is_compared, page->json);
	return NULL;
}

static void page_data_deinit(struct page_data *page)
{
	page_stacks_deinit(&page->stacks);
	hot_code_deinit(&page->code);
	annotator_destroy(page->annotator);
}

struct pp_error *page_write(const struct page_options *options, const struct profile *profile,
			    const struct filter *filter, struct output *output)
{
	auto_buffer struct buffer text = { 0 };
	struct json json = json_begin_document(&text, 0);
	auto_vector string_vector paths = { 0 };
	cleanup(page_data_deinit) struct page_data page = { &json, options, &paths, profile,
							    filter };

	TRY(host_paths_add(&paths, profile->analysis));
	if (options->annotate.source_dir)
		TRY(vector_push(&paths, options->annotate.source_dir));
	if (options->annotate.prefix)
		TRY(vector_push(&paths, options->annotate.prefix));
	choose_events(&page);
	json_begin_array(&json, "captures");
	json_begin_object(&json, NULL);
	TRY(put_capture(&page, false));
	json_end_object(&json);
	json_end_array(&json);
	json_end_object(&json);
	return page_file_write(options->title					     ?:
				       profile->analysis->capture->features.hostname ?:
										       "Profile",
			       &text, output);
}

/* A side's runs share the room for code. */
static struct pp_error *put_run(struct json *json, struct page_options options,
				const string_vector *paths, const struct diff_view *view,
				size_t side, size_t index)
{
	const struct diff_side *runs = &view->options->sides[side];
	const struct diff_run *run = &runs->runs[index];
	cleanup(page_data_deinit) struct page_data page = {
		json, &options, paths, run->profile, &run->filter, { run->event }, 1
	};

	options.most_functions /= (unsigned int)runs->count;
	json_begin_object(json, NULL);
	json_begin_object(json, "run");
	json_uint(json, "side", side);
	json_uint(json, "number", runs->count > 1 ? index + 1 : 0);
	json_bool(json, "leavesOutIdle", view->diff->sides[side].idle_samples > 0);
	json_number(json, "divisor",
		    view->diff->is_relative ? (double)view->diff->sides[side].whole.period / 100 :
					      (run->work > 0 ? run->work : 1) * (double)runs->count,
		    9);
	json_end_object(json);
	TRY(put_capture(&page, true));
	json_end_object(json);
	return NULL;
}

struct pp_error *page_write_diff(const struct page_options *options, const struct diff_view *view,
				 struct output *output)
{
	auto_buffer struct buffer text = { 0 };
	struct json json = json_begin_document(&text, 0);
	auto_vector string_vector paths = { 0 };

	for (size_t side = 0; side < DIFF_SIDES; side++) {
		for (size_t i = 0; i < view->options->sides[side].count; i++)
			TRY(host_paths_add(&paths, view->options->sides[side].runs[i].analysis));
	}
	TRY(page_put_diff(&json, view, &paths));
	json_begin_array(&json, "captures");
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		for (size_t i = 0; i < view->options->sides[side].count; i++)
			TRY(put_run(&json, *options, &paths, view, side, i));
	}
	json_end_array(&json);
	json_end_object(&json);
	return page_file_write(options->title ?: "From A to B", &text, output);
}
