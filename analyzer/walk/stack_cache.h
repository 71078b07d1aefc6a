/*
 * Turns raw chains into stacks of frames, and remembers them. One bounded cache for each thread.
 * Chains go through it a few dozen at a time: each is started, then advanced, then finished, and
 * then the cache is settled.
 */
#pragma once

#include "analyzer/walk/frame_finder.h"
#include "analyzer/walk/usage.h"

#define SIGHTING_SLOTS 16384

enum stack_keeping {
	KEEP_FREQUENT_STACKS, /* most others never come again, and would only push these out */
	KEEP_EVERY_STACK,
};

struct cached_stack {
	uint64_t samples; /* the caller counts, and the cache passes them on to its usage counter */
	uint64_t check; /* the half of the chain's digest that is not its key */
	struct time_span valid;
	void *memo; /* with KEEP_EVERY_STACK its last sum, and otherwise its struct stack_text */
	uint16_t memo_size; /* how much of it to fetch ahead */
	uint8_t top_mode; /* this and @top_addr are of the first frame, as recorded */
	bool is_kept; /* else it lasts only until the next chains are started */
	bool is_of_user; /* which store it is in */
	uint64_t top_addr;
	struct stack stack;
	const struct frame *frames[];
};

struct stack_text {
	uint32_t style, size;
	char text[];
};

/* A chain on its way to its entry. */
struct stack_query {
	struct address_context context;
	struct bytes chain; /* in the capture's byte order; may be empty */
	uint64_t key, check;
	struct cached_stack *entry;
};

struct stack_store {
	struct hash_table by_chain;
	VECTOR(struct cached_stack *) entries; /* also those that the table has replaced */
	struct arena arena;
};

/* Zeroed, with the first three members and the finder's analysis set. */
struct stack_cache {
	struct usage_counter *usage;
	enum stack_keeping keeping;
	bool allows_passing_frames; /* see struct walk_printer */
	struct frame_finder finder;
	/* The kernel's stacks and the users': a flood of the one does not drive out the other. */
	struct stack_store stores[2];
	struct stack_store passing; /* has no table */
	VECTOR(struct stack_query) unsettled; /* whose entries are to be kept */
	uint16_t *sightings; /* of chains that are not kept yet: part of a key, and a count */
};

static inline size_t store_of(const struct stack_query *query)
{
	return query->context.mode == MODE_USER;
}

/* Most chains without frame pointers have at most three entries, and hashing those is quicker. */
static always_inlined struct digest digest_of_chain(struct bytes chain)
{
	uint64_t first, middle, last;

	if (chain.size > 3 * sizeof(uint64_t))
		return digest_bytes(chain.data, chain.size);
	first = load_u64(chain.data, HOST_BIG_ENDIAN);
	middle = load_u64(chain.data + chain.size / 16 * 8, HOST_BIG_ENDIAN);
	last = load_u64(chain.data + chain.size - 8, HOST_BIG_ENDIAN);
	return (struct digest){
		hash_combine(hash_combine(hash_u64(first), middle + chain.size), last), middle
	};
}

/* @query has a chain. */
static always_inlined void stack_query_start(const struct stack_cache *cache,
					     struct stack_query *query)
{
	struct digest digest = digest_of_chain(query->chain);

	/* Spaces are aligned to 8, which leaves room for the mode. */
	query->key = digest.low + (uintptr_t)query->context.space + query->context.mode;
	query->check = digest.high;
	hash_table_prefetch(&cache->stores[store_of(query)].by_chain, hash_u64(query->key));
}

/* Starts fetching the entry. */
static always_inlined void stack_query_advance(const struct stack_cache *cache,
					       struct stack_query *query)
{
	if (!query->chain.size)
		return;
	query->entry = hash_table_get(&cache->stores[store_of(query)].by_chain, query->key);
	if (query->entry)
		prefetch_all(query->entry, sizeof(struct cached_stack) + sizeof(struct frame *));
	else if (cache->sightings)
		prefetch(&cache->sightings[query->key % SIGHTING_SLOTS]);
}

/* The inside of stack_query_finish(). */
must_check struct pp_error *stack_query_make_entry(struct stack_cache *cache,
						   struct stack_query *query);

/* Sets ->entry, and is done with the chain. A new entry has its depth, but no frames yet. */
static inline must_check struct pp_error *stack_query_finish(struct stack_cache *cache,
							     struct stack_query *query)
{
	const struct cached_stack *entry = query->entry;

	if (!entry || entry->check != query->check ||
	    !time_span_holds(entry->valid, query->context.clock))
		return stack_query_make_entry(cache, query);
	prefetch_all(entry->memo, entry->memo_size);
	return NULL;
}

/* Fills in the frames of the new entries. */
must_check struct pp_error *stack_cache_settle(struct stack_cache *cache);

/* Makes @text the memo of @entry, if that is kept and has none yet. */
must_check struct pp_error *stack_cache_keep_text(struct stack_cache *cache,
						  struct cached_stack *entry, unsigned int style,
						  struct bytes text);

/* Whether stack_cache_make_room() will end entries that were kept. */
bool stack_cache_is_full(const struct stack_cache *cache);
/* Comes before chains are started. Ends the entries that are not kept, and those of a full store.
 */
must_check struct pp_error *stack_cache_make_room(struct stack_cache *cache);
/* Passes on the samples of all that is left. */
must_check struct pp_error *stack_cache_finish(struct stack_cache *cache);
void stack_cache_deinit(struct stack_cache *cache);
