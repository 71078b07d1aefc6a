/* The names nearest to one that was not found. The result does not depend on the order of offers.
 */
#pragma once

#include "analyzer/symbols/symtab.h"
#include "formats/base/text.h"

#define MOST_SUGGESTIONS 5

/* Zeroed, with @wanted set. The names are borrowed. */
struct suggestions {
	const char *wanted;
	size_t count;
	struct suggestion {
		const char *name;
		size_t distance;
		bool is_sampled;
	} best[MOST_SUGGESTIONS]; /* the sampled ones first, and then the nearest */
};

/* Keeps @name if it is a clone of the wanted one, a few keystrokes from it, or contains it. */
void suggestions_offer(struct suggestions *suggestions, const char *name);

/*
 * The same for a symbol, which is demangled into @pool and also compared without its scopes. Offer
 * the sampled ones before the others.
 */
must_check struct pp_error *suggestions_offer_function(struct suggestions *suggestions,
						       const char *symbol, bool is_sampled,
						       struct string_pool *pool);

/* Appends "; did you mean a, b or c?". False, having put nothing, if no name is near. */
bool suggestions_put(const struct suggestions *suggestions, struct buffer *out);
