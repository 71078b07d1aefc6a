/*
 * Turns raw addresses and chains into frames, doing each piece of work once. One cache for each
 * thread; it is bounded, and counts how the samples use each object.
 */
#pragma once

#include "analyzer/engine/analysis.h"

/* Where and when addresses are to be understood. */
struct address_context {
	const struct address_space *space; /* NULL for the kernel's part, which all tasks share */
	uint64_t clock;
	enum cpu_mode mode; /* of a chain that does not start with a marker */
};

struct cached_stack {
	struct stack stack;
	void *memo; /* a consumer's own, for as long as the entry lives */
	uint64_t samples; /* the caller counts; see stack_cache_flush() */
	const struct address_space *space;
	struct time_span valid;
	uint32_t raw_size;
	enum cpu_mode mode;
	uint8_t raw[];
};

/* Zeroed, with @analysis set. */
struct stack_cache {
	struct analysis *analysis;
	struct hash_table stacks, frames;
	struct arena arena;
	VECTOR(struct cached_stack *) entries; /* also those that the table has replaced */
};

/* The frames of @chain, in the capture's byte order. Valid until the next flush. */
must_check struct pp_error *stack_cache_chain(struct stack_cache *cache,
					      const struct address_context *context,
					      struct bytes chain, struct cached_stack **out);

/* The frame of one running address. It lasts as long as the analysis. */
must_check struct pp_error *stack_cache_frame(struct stack_cache *cache,
					      const struct address_context *context, uint64_t addr,
					      const struct frame **out);

/* The object, image and link address of @addr, which @mapping holds; no symbol is sought. */
must_check struct pp_error *locate_user_address(struct analysis *analysis,
						const struct mapping *mapping, uint64_t addr,
						struct place *out);

bool stack_cache_is_full(const struct stack_cache *cache);

/* Adds the entries' samples to the analysis's totals, and empties the cache. */
must_check struct pp_error *stack_cache_flush(struct stack_cache *cache);
void stack_cache_deinit(struct stack_cache *cache);
