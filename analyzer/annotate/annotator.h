/*
 * Finds functions and makes their listings, from a profile or from images alone. For one thread at
 * a time.
 */
#pragma once

#include "analyzer/annotate/listing.h"

struct annotator;

/* The strings outlive the annotator. */
struct annotate_options {
	const char *source_dir, *prefix;
	unsigned int prefix_strip;
	bool no_demangle;
	bool in_intel_syntax;
};

/* @profile outlives the annotator; it has stacks and branches if they are wanted. */
must_check struct pp_error *annotator_create(const struct annotate_options *options,
					     const struct profile *profile,
					     struct warnings *warnings, struct annotator **out);
void annotator_destroy(struct annotator *annotator);

static inline void annotator_destroy_indirect(struct annotator **annotator)
{
	annotator_destroy(*annotator);
}

#define auto_annotator cleanup(annotator_destroy_indirect)

/* NULL without a profile. */
const struct capture *annotator_capture(const struct annotator *annotator);

/* With a NULL profile, the images in which names are looked up. @name is for messages and views. */
must_check struct pp_error *annotator_add_image(struct annotator *annotator, struct image *image,
						const char *name);

struct ranked_function {
	struct listed_function function;
	uint64_t samples; /* of all events, with those of its cold parts */
	double percent; /* of the capture, for the event in which it is hottest */
};

typedef VECTOR(struct ranked_function) ranked_vector;

/* Every function that has samples, hottest first. A cold part counts for its function. */
const ranked_vector *annotator_sampled(const struct annotator *annotator);

/*
 * Appends the functions called @name; where some have samples, only those. PP_ENOTFOUND gives the
 * nearest names. @name outlives the result.
 */
must_check struct pp_error *annotator_find(struct annotator *annotator, const char *name,
					   ranked_vector *out);

/* Hottest first, then by image and address. */
void ranked_functions_sort(ranked_vector *functions);

/* The function whose listing shows @place. Its symbol is NULL if there is none. */
must_check struct pp_error *annotator_function_at(const struct place *place,
						  struct listed_function *out);

/* The function that a branch to @place enters, past any stub, and where. Else PP_ENOTFOUND. */
must_check struct pp_error *annotator_follow(struct annotator *annotator,
					     const struct listing_place *place,
					     struct listed_function *function, uint64_t *link_addr);

const char *annotator_image_name(const struct annotator *annotator,
				 const struct listed_function *function);

/*
 * @out needs listing_deinit(), also on failure. PP_ENOTFOUND says what to supply if there is no
 * code for the function, and PP_EUNSUPPORTED that its architecture cannot be decoded.
 */
must_check struct pp_error *annotator_list(struct annotator *annotator,
					   const struct listed_function *function,
					   struct listing *out);

/* The same on the analysis's threads. Each listing is zeroed but for its function. */
void annotator_list_many(struct annotator *annotator, struct listing *listings,
			 struct pp_error **errors, size_t count);

/* Adds lines, inlined functions and source text. Many listings at once is much the quickest. */
must_check struct pp_error *annotator_add_source(struct annotator *annotator,
						 struct listing *listings, size_t count);

/* Takes over the @error that kept @function, which may be NULL, from being found or listed. */
must_check struct pp_error *annotator_skip(struct annotator *annotator,
					   const struct ranked_function *function,
					   struct pp_error *error);

/* After the listings are made: warns of what was asked for and could not be had. */
void annotator_warn(const struct annotator *annotator);
