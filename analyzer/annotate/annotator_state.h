/* What an annotator holds. Private to this folder. */
#pragma once

#include "analyzer/annotate/annotator.h"
#include "analyzer/annotate/code_counts.h"
#include "analyzer/annotate/running_kernel.h"
#include "analyzer/annotate/text_cache.h"
#include "analyzer/image/source_text.h"

#define MOST_LISTING_THREADS 16

typedef VECTOR(struct text_cache) text_cache_vector;

struct named_image {
	struct object *object; /* NULL without a capture */
	struct image *image;
	const char *name;
};

typedef VECTOR(struct named_image) named_image_vector;

/* A reason why functions were left out. */
struct omission {
	struct pp_error *error;
	uint64_t samples;
};

struct annotator {
	struct analysis *analysis; /* NULL without a capture */
	struct warnings *warnings;
	bool demangles, in_intel_syntax;
	named_image_vector images; /* those that were added, or have samples */
	struct code_counts counts;
	ranked_vector sampled;
	struct running_kernel kernel; /* its space is NULL until kernel code is listed */
	text_cache_vector texts[MOST_LISTING_THREADS]; /* each has one for each architecture */
	struct string_pool strings;
	struct source_tree sources;
	VECTOR(struct omission) omissions;
};

/* Fills annotator->sampled and ->images from ->counts. */
must_check struct pp_error *annotator_rank(struct annotator *annotator);
