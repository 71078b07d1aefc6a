#include "analyzer/symbols/suggest.h"

#include "analyzer/symbols/demangle.h"

#define MOST_EDITS 3
#define SHORTEST_PART 4
#define TOO_FAR SIZE_MAX

static size_t distance_to(const char *wanted, const char *name)
{
	size_t length = strlen(wanted), limit = MIN(length / 4 + 1, MOST_EDITS), edits;

	if (text_starts_with(name, wanted) && name[length] == '.')
		return 0;
	edits = text_distance(name, wanted, limit);
	if (edits <= limit)
		return edits;
	if (length >= SHORTEST_PART && strstr(name, wanted))
		return MOST_EDITS + strlen(name) - length;
	return TOO_FAR;
}

static int compare_suggestions(const struct suggestion *a, const struct suggestion *b)
{
	return COMPARE(b->is_sampled, a->is_sampled)	 ?:
		       COMPARE(a->distance, b->distance) ?:
							   strcmp(a->name, b->name);
}

static void rank(struct suggestions *suggestions, struct suggestion offer)
{
	struct suggestion *best = suggestions->best;
	size_t at;

	if (offer.distance == TOO_FAR)
		return;
	for (at = 0; at < suggestions->count; at++) {
		if (text_equal(offer.name, best[at].name))
			return;
		if (compare_suggestions(&offer, &best[at]) < 0)
			break;
	}
	if (at == MOST_SUGGESTIONS)
		return;
	suggestions->count = MIN(suggestions->count + 1, MOST_SUGGESTIONS);
	memmove(best + at + 1, best + at, (suggestions->count - at - 1) * sizeof(*best));
	best[at] = offer;
}

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
	rank(suggestions, (struct suggestion){ name, distance_to(suggestions->wanted, name) });
}

struct pp_error *suggestions_offer_function(struct suggestions *suggestions, const char *symbol,
					    bool is_sampled, struct string_pool *pool)
{
	auto_buffer struct buffer plain = { 0 }, bare = { 0 };
	struct suggestion offer = { .is_sampled = is_sampled };

	if (symbol_name_is_padding(symbol))
		return NULL;
	offer.name = demangle(&plain, symbol) ? buffer_string(&plain) : symbol;
	offer.distance = distance_to(suggestions->wanted, offer.name);
	if (strpbrk(offer.name, ":.<["))
		symbol_put_bare_name(&bare, offer.name);
	for (const char *tail = bare.size ? buffer_string(&bare) : NULL; tail;
	     tail = symbol_without_outer_scope(tail)) {
		size_t distance = distance_to(suggestions->wanted, tail);

		offer.distance = MIN(offer.distance, distance);
	}
	if (offer.distance == TOO_FAR)
		return NULL;
	offer.name = string_pool_intern(pool, offer.name, SIZE_MAX);
	if (!offer.name)
		return error_no_memory();
	rank(suggestions, offer);
	return NULL;
}

bool suggestions_put(const struct suggestions *suggestions, struct buffer *out)
{
	if (!suggestions->count)
		return false;
	buffer_puts(out, "; did you mean ");
	for (size_t i = 0; i < suggestions->count; i++) {
		if (i)
			buffer_puts(out, i + 1 < suggestions->count ? ", " : " or ");
		buffer_put_safe(out, suggestions->best[i].name);
	}
	buffer_putc(out, '?');
	return true;
}
