/* The JSON of one capture on the page; script/data.js describes its members. */
#pragma once

#include "analyzer/annotate/hot_code.h"
#include "analyzer/views/html/host_paths.h"
#include "analyzer/views/html/page.h"
#include "analyzer/views/html/page_stacks.h"

#define MOST_PAGE_EVENTS 32

struct page_data {
	struct json *json;
	const struct page_options *options;
	const string_vector *host_paths;
	const struct profile *profile;
	const struct filter *filter;
	const struct perf_event *events[MOST_PAGE_EVENTS];
	size_t event_count;
	struct annotator *annotator;
	struct hot_code code;
	struct page_stacks stacks;
	uint64_t origin; /* the whole second that times are counted from */
	uint64_t wait_kinds; /* those whose every interval is on the page */
};

/* Nanoseconds from the origin, which a double holds exactly for a hundred days. */
static inline int64_t page_time(const struct page_data *page, uint64_t time)
{
	return (int64_t)(time - page->origin);
}

/* Each adds members. The first three walk the capture, and page_put_waits() comes first. */
must_check struct pp_error *page_put_waits(struct page_data *page);
must_check struct pp_error *page_put_findings(struct page_data *page);
must_check struct pp_error *page_put_events(struct page_data *page);
must_check struct pp_error *page_put_listings(struct page_data *page);
must_check struct pp_error *page_put_kernel_map(struct page_data *page);
void page_put_machine(struct page_data *page);
void page_put_filters(struct page_data *page);

must_check struct pp_error *page_put_diff(struct json *json, const struct diff_view *view,
					  const string_vector *host_paths);
