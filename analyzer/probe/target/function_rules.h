/* What an image's tables say of whole functions. Only site_rules.c builds on it. */
#pragma once

#include "analyzer/code/code_flow.h"
#include "analyzer/probe/target/site_rules.h"

struct address {
	uint64_t addr;
};

typedef VECTOR(struct address) address_set;

struct closed_range {
	uint64_t start, end;
	const char *name;
};

struct site_rules {
	VECTOR(struct closed_range) closed;
	address_set blacklist, ftrace_calls;
	bool needs_ftrace_call; /* a function that has none is refused */
	bool reads_ftrace_from_code; /* there is no table of them to read */
	bool takes_ftrace_site;
	struct code_flow flow; /* of the function last asked about */
};

/* What kallsyms takes for a function: from one symbol to the next, whatever their sizes. */
struct span {
	uint64_t start, end;
};

static inline bool set_has_within(const address_set *set, uint64_t start, uint64_t end)
{
	size_t below = vector_count_at_most(set, addr, end - 1);

	return below && set->items[below - 1].addr >= start;
}

static inline struct span span_at(const struct image *image, uint64_t addr)
{
	const struct symbol *symbols = image->symbols.symbols.items;
	size_t below = vector_count_at_most(&image->symbols.symbols, addr, addr);

	return (struct span){ below ? symbols[below - 1].addr : 0,
			      below < image->symbols.symbols.count ? symbols[below].addr :
								     UINT64_MAX };
}

/* Whether the kernel refuses a function that has no ftrace site. */
bool checks_for_notrace(const struct probe_image *kernel);
