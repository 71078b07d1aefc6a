/* The names nearest to one that was not found. The result does not depend on the order of offers.
 */
#pragma once

#include "analyzer/symbols/symtab.h"

#define MOST_SUGGESTIONS 5

/* Zeroed, with @wanted set. The names are borrowed. */
struct suggestions {
	const char *wanted;
	size_t count;
	struct suggestion {
		const char *name;
		size_t distance;
	} best[MOST_SUGGESTIONS]; /* nearest first */
};

/* Keeps @name if it is a clone of the wanted one, a few keystrokes from it, or contains it. */
void suggestions_offer(struct suggestions *suggestions, const char *name);
void suggestions_offer_symbols(struct suggestions *suggestions, const struct symtab *table);

/* Appends "; did you mean a, b or c?". False, having put nothing, if no name is near. */
bool suggestions_put(const struct suggestions *suggestions, struct buffer *out);
