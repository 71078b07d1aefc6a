/*
 * Turns raw addresses and chains into frames, doing each piece of work once. One cache for each
 * thread; it is bounded, and counts how the samples use each object.
 */
#pragma once

#include "analyzer/engine/analysis.h"

#define CACHE_LINE 64

/* Where and when addresses are to be understood. */
struct address_context {
	const struct address_space *space; /* NULL for the kernel's part, which all tasks share */
	uint64_t clock;
	enum cpu_mode mode; /* of a chain that does not start with a marker */
};

struct cached_stack {
	uint64_t samples; /* the caller counts; see stack_cache_flush() */
	const struct address_space *space;
	struct time_span valid;
	uint32_t raw_size;
	uint8_t mode;
	uint8_t top_mode; /* these repeat the first frame, to spare a trip to memory */
	const struct frame *top;
	uint64_t top_addr; /* as recorded */
	void *memo; /* the consumer's own, for as long as the entry lives; it is fetched ahead */
	struct stack stack;
	uint8_t raw[];
};

/* A chain on its way to its entry. Several are started before the first is finished. */
struct stack_query {
	struct address_context context;
	struct bytes chain; /* in the capture's byte order; may be empty */
	uint64_t hash;
	struct cached_stack *candidate;
};

struct stack_store {
	struct hash_table by_chain;
	VECTOR(struct cached_stack *) entries; /* also those that the table has replaced */
	struct arena arena;
};

/* Zeroed, with @analysis set. */
struct stack_cache {
	struct analysis *analysis;
	bool allows_passing_frames; /* see struct walk */
	/* The kernel's stacks and the users': a flood of the one does not drive out the other. */
	struct stack_store stores[2];
	struct hash_table frames;
	struct arena frame_arena;
};

static inline size_t store_of(const struct stack_query *query)
{
	return query->context.mode == MODE_USER;
}

static inline void stack_query_start(const struct stack_cache *cache, struct stack_query *query)
{
	uint64_t seed = (uintptr_t)query->context.space + query->context.mode;

	if (query->chain.size == sizeof(uint64_t))
		query->hash = hash_u64(load_u64(query->chain.data, HOST_BIG_ENDIAN)) + seed;
	else
		query->hash = hash_bytes(query->chain.data, query->chain.size, seed);
	query->candidate = NULL;
	hash_table_prefetch(&cache->stores[store_of(query)].by_chain, query->hash);
}

/* Optional: starts fetching the entry. */
static inline void stack_query_advance(const struct stack_cache *cache, struct stack_query *query)
{
	query->candidate = hash_table_get(&cache->stores[store_of(query)].by_chain, query->hash);
	for (size_t at = 0;
	     query->candidate &&
	     at < sizeof(struct cached_stack) + MIN(query->chain.size, 256) + CACHE_LINE / 2;
	     at += CACHE_LINE)
		__builtin_prefetch((const char *)query->candidate + at);
}

static inline bool stack_answers(const struct cached_stack *entry, const struct stack_query *query)
{
	struct bytes chain = query->chain;

	if (!entry || entry->raw_size != chain.size || entry->space != query->context.space ||
	    entry->mode != query->context.mode ||
	    !time_span_holds(entry->valid, query->context.clock))
		return false;
	return chain.size == sizeof(uint64_t) ? !memcmp(entry->raw, chain.data, sizeof(uint64_t)) :
						!memcmp(entry->raw, chain.data, chain.size);
}

/* Sets ->candidate to the entry, which is valid until the next flush. */
must_check struct pp_error *stack_query_settle(struct stack_cache *cache,
					       struct stack_query *query);

static inline must_check struct pp_error *stack_query_finish(struct stack_cache *cache,
							     struct stack_query *query)
{
	return likely(stack_answers(query->candidate, query)) ? NULL :
								stack_query_settle(cache, query);
}

/* The frame of one running address. It lasts as long as the analysis. */
must_check struct pp_error *stack_cache_frame(struct stack_cache *cache,
					      const struct address_context *context, uint64_t addr,
					      const struct frame **out);

/* The object, image and link address of @addr, which @mapping holds; no symbol is sought. */
must_check struct pp_error *locate_user_address(struct analysis *analysis,
						const struct mapping *mapping, uint64_t addr,
						struct place *out);

bool stack_cache_is_full(const struct stack_cache *cache);

/* Empties what is full, or with @all everything. The entries' samples go to the analysis's totals.
 */
must_check struct pp_error *stack_cache_flush(struct stack_cache *cache, bool all);
void stack_cache_deinit(struct stack_cache *cache);
