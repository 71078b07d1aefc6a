#include "analyzer/symbols/suggest.h"

#include "formats/base/text.h"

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

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
	size_t distance = distance_to(suggestions->wanted, name), at;
	struct suggestion *best = suggestions->best;

	if (distance == TOO_FAR)
		return;
	for (at = 0; at < suggestions->count; at++) {
		int order = COMPARE(distance, best[at].distance) ?: strcmp(name, best[at].name);

		if (order == 0)
			return;
		if (order < 0)
			break;
	}
	if (at == MOST_SUGGESTIONS)
		return;
	suggestions->count = MIN(suggestions->count + 1, MOST_SUGGESTIONS);
	memmove(best + at + 1, best + at, (suggestions->count - at - 1) * sizeof(*best));
	best[at] = (struct suggestion){ name, distance };
}

void suggestions_offer_symbols(struct suggestions *suggestions, const struct symtab *table)
{
	vector_for_each(symbol, &table->symbols) {
		if (!symbol_name_is_padding(symbol->name))
			suggestions_offer(suggestions, symbol->name);
	}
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
