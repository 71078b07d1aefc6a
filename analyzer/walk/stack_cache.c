#include "analyzer/walk/stack_cache.h"

#include "formats/perf/chain.h"

/* For each store. */
#define BUDGET_OF_ALL_THREADS ((size_t)24 << 20)
#define LEAST_BUDGET ((size_t)6 << 20)

#define SIGHTING_COUNT_MASK 15
#define FREQUENT 4
#define MOST_FETCHED_AHEAD 1024
#define LONGEST_TEXT ((size_t)64 << 10)

/* Counts one more sighting of a chain. Another with the same slot makes it start again. */
static bool has_become_frequent(uint16_t *sightings, uint64_t key)
{
	uint16_t *slot = &sightings[key % SIGHTING_SLOTS];
	uint16_t mark = (uint16_t)(key >> 48 & ~(uint64_t)SIGHTING_COUNT_MASK);

	if ((*slot & ~SIGHTING_COUNT_MASK) != mark)
		*slot = mark;
	if ((++*slot & SIGHTING_COUNT_MASK) < FREQUENT)
		return false;
	*slot = 0;
	return true;
}

static struct pp_error *decide_keeping(struct stack_cache *cache, const struct stack_query *query,
				       bool *keeps)
{
	*keeps = cache->keeping == KEEP_EVERY_STACK;
	if (*keeps)
		return NULL;
	cache->sightings = cache->sightings ?: calloc(SIGHTING_SLOTS, sizeof(*cache->sightings));
	if (!cache->sightings)
		return error_no_memory();
	*keeps = has_become_frequent(cache->sightings, query->key);
	return NULL;
}

static struct pp_error *make_stray(struct arena *arena, uint64_t addr, const struct frame **out)
{
	struct frame *stray = arena_new(arena, struct frame);

	if (!stray)
		return error_no_memory();
	stray->addr = addr;
	stray->mode = MODE_USER;
	stray->id = PASSING_FRAME;
	stray->place.reason = UNNAMED_UNMAPPED;
	*out = stray;
	return NULL;
}

static struct pp_error *ask_for_frames(struct stack_cache *cache, const struct stack_query *query,
				       struct arena *arena)
{
	struct chain_reader reader = { query->chain, cache->finder.analysis->capture->big_endian,
				       query->context.mode };
	struct cached_stack *entry = query->entry;
	const struct frame **frame = entry->frames;

	TRY(frame_finder_reserve(&cache->finder, query->chain.size / CHAIN_ENTRY_SIZE));
	for (; chain_next(&reader); frame++) {
		const struct mapping *mapping =
			mapping_for(&query->context, reader.mode, reader.addr);

		if (frame == entry->frames) {
			entry->top_addr = reader.addr;
			entry->top_mode = (uint8_t)reader.mode;
		}
		if (!mapping && reader.mode == MODE_USER && cache->allows_passing_frames)
			TRY(make_stray(arena, reader.addr, frame));
		else
			frame_finder_ask(
				&cache->finder,
				(struct frame_request){ frame_key_of(mapping, reader.mode,
								     reader.addr, reader.is_caller),
							mapping, query->context.clock, frame,
							&entry->valid });
	}
	entry->stack = (struct stack){ entry->frames, (size_t)(frame - entry->frames) };
	return NULL;
}

struct pp_error *stack_query_make_entry(struct stack_cache *cache, struct stack_query *query)
{
	struct cached_stack *entry;
	struct stack_store *store;
	bool keeps;

	TRY(decide_keeping(cache, query, &keeps));
	store = keeps ? &cache->stores[store_of(query)] : &cache->passing;
	query->entry = entry =
		arena_alloc(&store->arena, sizeof(*entry) + query->chain.size / CHAIN_ENTRY_SIZE *
								    sizeof(struct frame *));
	if (!entry)
		return error_no_memory();
	entry->check = query->check;
	entry->valid = ALL_TIME;
	entry->is_kept = keeps;
	entry->is_of_user = store_of(query);
	TRY(ask_for_frames(cache, query, &store->arena));
	TRY(vector_push(&store->entries, entry));
	return keeps ? vector_push(&cache->unsettled, *query) : NULL;
}

/* Only now may other samples find an entry, since its frames say for which time it holds. */
struct pp_error *stack_cache_settle(struct stack_cache *cache)
{
	TRY(frame_finder_answer(&cache->finder));
	vector_for_each(query, &cache->unsettled)
		TRY(hash_table_put(&cache->stores[store_of(query)].by_chain, query->key,
				   query->entry));
	cache->unsettled.count = 0;
	return NULL;
}

struct pp_error *stack_cache_keep_text(struct stack_cache *cache, struct cached_stack *entry,
				       unsigned int style, struct bytes text)
{
	struct stack_text *kept;

	if (entry->memo || !entry->is_kept || !text.size || text.size > LONGEST_TEXT)
		return NULL;
	entry->memo = kept =
		arena_alloc(&cache->stores[entry->is_of_user].arena, sizeof(*kept) + text.size);
	if (!kept)
		return error_no_memory();
	*kept = (struct stack_text){ style, (uint32_t)text.size };
	memcpy(kept->text, text.data, text.size);
	entry->memo_size = (uint16_t)MIN(sizeof(*kept) + text.size, MOST_FETCHED_AHEAD);
	return NULL;
}

static bool is_over_budget(const struct stack_cache *cache, const struct stack_store *store)
{
	return store->arena.total > LEAST_BUDGET &&
	       (cache->keeping == KEEP_FREQUENT_STACKS ||
		store->arena.total * cache->finder.analysis->threads > BUDGET_OF_ALL_THREADS);
}

bool stack_cache_is_full(const struct stack_cache *cache)
{
	return is_over_budget(cache, &cache->stores[0]) || is_over_budget(cache, &cache->stores[1]);
}

static struct pp_error *count_store(struct stack_cache *cache, struct stack_store *store)
{
	vector_for_each(entry, &store->entries)
		TRY(usage_count(cache->usage, &(*entry)->stack, (*entry)->samples));
	store->entries.count = 0;
	return NULL;
}

static struct pp_error *empty_store(struct stack_cache *cache, struct stack_store *store)
{
	TRY(count_store(cache, store));
	hash_table_clear(&store->by_chain);
	arena_clear(&store->arena);
	return NULL;
}

struct pp_error *stack_cache_make_room(struct stack_cache *cache)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache->stores); i++) {
		if (is_over_budget(cache, &cache->stores[i]))
			TRY(empty_store(cache, &cache->stores[i]));
	}
	return cache->passing.entries.count ? empty_store(cache, &cache->passing) : NULL;
}

struct pp_error *stack_cache_finish(struct stack_cache *cache)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache->stores); i++)
		TRY(count_store(cache, &cache->stores[i]));
	return count_store(cache, &cache->passing);
}

static void store_deinit(struct stack_store *store)
{
	hash_table_deinit(&store->by_chain);
	vector_deinit(&store->entries);
	arena_deinit(&store->arena);
}

void stack_cache_deinit(struct stack_cache *cache)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache->stores); i++)
		store_deinit(&cache->stores[i]);
	store_deinit(&cache->passing);
	vector_deinit(&cache->unsettled);
	free(take(cache->sightings));
	vector_deinit(&cache->finder.requests);
}
