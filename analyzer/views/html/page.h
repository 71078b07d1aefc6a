/* One page that a reader can explore. It names no file of the host, since it is passed on. */
#pragma once

#include "analyzer/annotate/annotator.h"
#include "analyzer/intervals/custom_pair.h"
#include "analyzer/views/diff/diff_view.h"

#define PAGE_FUNCTIONS 400

struct page_options {
	const char *title; /* NULL for the target's name */
	unsigned int most_functions, max_stack;
	bool shows_inlines; /* their sources have been found */
	bool shows_source;
	struct annotate_options annotate;
	const struct custom_pair *custom; /* optional */
};

/* @profile is by stack, and was built with @filter. Both walk the captures again. */
must_check struct pp_error *page_write(const struct page_options *options,
				       const struct profile *profile, const struct filter *filter,
				       struct output *output);
must_check struct pp_error *page_write_diff(const struct page_options *options,
					    const struct diff_view *view, struct output *output);
