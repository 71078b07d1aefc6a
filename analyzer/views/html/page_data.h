/*
 * The JSON that the page draws; model.js describes its members. It names no file of the host, since
 * the page is made to be passed on.
 */
#pragma once

#include "analyzer/annotate/hot_code.h"
#include "formats/base/json.h"
#include "formats/io/output.h"

struct page_data {
	struct json json;
	struct output *output;
	const struct profile *profile;
	const struct hot_code_options *options;
};

/* Each adds one member. */
must_check struct pp_error *page_put_events(struct page_data *page);
must_check struct pp_error *page_put_listings(struct page_data *page, const struct hot_code *code);
must_check struct pp_error *page_put_kernel_map(struct page_data *page);
/* Walks the capture again. */
must_check struct pp_error *page_put_findings(struct page_data *page);
