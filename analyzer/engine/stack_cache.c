#include "analyzer/engine/stack_cache.h"

#include "analyzer/engine/chain.h"
#include "formats/base/lock.h"

/* For each store, and for the frames. */
#define BUDGET_OF_ALL_THREADS ((size_t)16 << 20)
#define LEAST_BUDGET ((size_t)6 << 20)

struct frame_key {
	const struct object *object; /* of a mapped user address, whose @addr is its file offset */
	uint64_t addr;
	enum cpu_mode mode;
	bool is_caller;
};

struct cached_frame {
	struct frame_key key;
	struct time_span valid;
	const struct frame *frame;
};

/* The stack in which an object was last counted, and for which reasons. */
struct last_counted {
	const struct cached_stack *entry;
	uint64_t reasons;
};

static uint64_t file_offset_of(const struct mapping *mapping, uint64_t addr)
{
	return addr - mapping->start + mapping->file_offset;
}

struct pp_error *locate_user_address(struct analysis *analysis, const struct mapping *mapping,
				     uint64_t addr, struct place *out)
{
	struct image *image = NULL;

	/* The vdso may be cut from vmlinux, which must be verified first. */
	if (mapping->object->kind == OBJECT_VDSO)
		TRY(kernel_space_vmlinux(analysis->kernel, &image));
	if (mapping->object->kind != OBJECT_MEMORY)
		TRY(locator_image(analysis->locator, mapping->object, &image));
	*out = (struct place){ .object = mapping->object,
			       .reason = image ? UNNAMED_NO_SYMBOL : UNNAMED_NO_IMAGE };
	if (image && image_link_addr_of(image, file_offset_of(mapping, addr), &out->link_addr))
		out->image = image;
	return NULL;
}

static struct pp_error *resolve_frame(struct analysis *analysis, const struct mapping *mapping,
				      uint64_t addr, uint64_t clock, struct cached_frame *entry)
{
	struct place place = { .reason = UNNAMED_UNMAPPED };
	const struct frame_key *key = &entry->key;

	entry->valid = ALL_TIME;
	if (mapping) {
		TRY(locate_user_address(analysis, mapping, addr, &place));
		if (place.image)
			place_in_image(&place, place.image, place.link_addr, key->is_caller);
	} else if (key->mode == MODE_KERNEL) {
		TRY(kernel_space_resolve(analysis->kernel, addr, clock, key->is_caller, &place,
					 &entry->valid));
	} else if (key->mode > MODE_USER) {
		place.reason = UNNAMED_GUEST;
	}
	return frame_intern(&analysis->frames, key->addr, key->mode, &place, &entry->frame);
}

static const struct mapping *mapping_of(const struct address_context *context, enum cpu_mode mode,
					uint64_t addr)
{
	return mode == MODE_USER ? address_space_find(context->space, addr) : NULL;
}

static struct pp_error *find_frame(struct stack_cache *cache, const struct address_context *context,
				   const struct mapping *mapping, struct frame_key key,
				   const struct cached_frame **out)
{
	uint64_t addr = key.addr, hash;
	struct cached_frame *entry;

	if (mapping) {
		key.object = mapping->object;
		key.addr = file_offset_of(mapping, addr);
	}
	hash = hash_combine((uintptr_t)key.object, key.addr) + 2 * key.mode + key.is_caller;
	*out = entry = hash_table_get(&cache->frames, hash);
	if (entry && entry->key.addr == key.addr && entry->key.object == key.object &&
	    entry->key.mode == key.mode && entry->key.is_caller == key.is_caller &&
	    time_span_holds(entry->valid, context->clock))
		return NULL;
	if (!entry) {
		*out = entry = arena_new(&cache->frame_arena, struct cached_frame);
		if (!entry)
			return error_no_memory();
		TRY(hash_table_put(&cache->frames, hash, entry));
	}
	entry->key = key;
	return resolve_frame(cache->analysis, mapping, addr, context->clock, entry);
}

struct pp_error *stack_cache_frame(struct stack_cache *cache, const struct address_context *context,
				   uint64_t addr, const struct frame **out)
{
	const struct cached_frame *entry;

	TRY(find_frame(cache, context, mapping_of(context, context->mode, addr),
		       (struct frame_key){ .addr = addr, .mode = context->mode }, &entry));
	*out = entry->frame;
	return NULL;
}

static struct pp_error *add_frame(struct stack_cache *cache, const struct stack_query *query,
				  const struct chain_reader *reader, struct cached_stack *entry,
				  const struct frame **out)
{
	const struct mapping *mapping = mapping_of(&query->context, reader->mode, reader->addr);
	const struct cached_frame *found;

	if (!mapping && reader->mode == MODE_USER && cache->allows_passing_frames) {
		const struct frame stray = { reader->addr, MODE_USER, PASSING_FRAME,
					     .place.reason = UNNAMED_UNMAPPED };

		*out = arena_copy(&cache->stores[store_of(query)].arena, &stray, sizeof(stray));
		return *out ? NULL : error_no_memory();
	}
	TRY(find_frame(cache, &query->context, mapping,
		       (struct frame_key){ NULL, reader->addr, reader->mode, reader->is_caller },
		       &found));
	time_span_narrow(&entry->valid, found->valid);
	*out = found->frame;
	return NULL;
}

static struct pp_error *resolve_chain(struct stack_cache *cache, struct stack_query *query)
{
	struct arena *arena = &cache->stores[store_of(query)].arena;
	struct bytes chain = query->chain;
	struct chain_reader reader = { chain, cache->analysis->capture->big_endian,
				       query->context.mode };
	struct cached_stack *entry = arena_alloc(arena, sizeof(*entry) + chain.size);
	const struct frame **frames =
		arena_alloc(arena, chain.size / CHAIN_ENTRY_SIZE * sizeof(struct frame *));

	if (!entry || !frames)
		return error_no_memory();
	*entry = (struct cached_stack){
		.stack.frames = frames,
		.space = query->context.space,
		.valid = ALL_TIME,
		.raw_size = (uint32_t)chain.size,
		.mode = (uint8_t)query->context.mode,
	};
	memcpy(entry->raw, chain.data, chain.size);
	while (chain_next(&reader)) {
		TRY(add_frame(cache, query, &reader, entry, &frames[entry->stack.depth]));
		if (!entry->stack.depth++) {
			entry->top = frames[0];
			entry->top_addr = reader.addr;
			entry->top_mode = (uint8_t)reader.mode;
		}
	}
	query->candidate = entry;
	return NULL;
}

/* Counts each object once, however many of the frames are in it. @counted has room for each. */
static void count_stack(struct walk_totals *totals, const struct cached_stack *entry,
			struct last_counted *counted)
{
	bool unmapped_kernel = false, unmapped_user = false, guest = false, inferred = false;

	for (size_t i = 0; i < entry->stack.depth; i++) {
		const struct frame *frame = entry->stack.frames[i];
		const struct place *place = &frame->place;
		struct object_usage *usage;
		struct last_counted *seen;

		guest |= place->reason == UNNAMED_GUEST;
		inferred |= place->is_inferred && place->symbol;
		unmapped_kernel |= place->reason == UNNAMED_UNMAPPED && frame->mode == MODE_KERNEL;
		unmapped_user |= place->reason == UNNAMED_UNMAPPED && frame->mode != MODE_KERNEL;
		if (!place->object)
			continue;
		usage = &totals->objects.items[place->object->index];
		seen = &counted[place->object->index];
		if (seen->entry != entry) {
			*seen = (struct last_counted){ entry, 0 };
			usage->with_frame += entry->samples;
		}
		if (!(seen->reasons & BIT(place->reason))) {
			seen->reasons |= BIT(place->reason);
			usage->with_frame_lacking_image +=
				place->reason == UNNAMED_NO_IMAGE ? entry->samples : 0;
			usage->with_frame_lacking_symbol +=
				place->reason == UNNAMED_NO_SYMBOL ? entry->samples : 0;
		}
	}
	totals->with_unmapped_kernel_frame += unmapped_kernel ? entry->samples : 0;
	totals->with_unmapped_user_frame += unmapped_user ? entry->samples : 0;
	totals->with_guest_frame += guest ? entry->samples : 0;
	totals->with_inferred_frame += inferred ? entry->samples : 0;
}

struct pp_error *stack_query_settle(struct stack_cache *cache, struct stack_query *query)
{
	struct stack_store *store = &cache->stores[store_of(query)];

	query->candidate = hash_table_get(&store->by_chain, query->hash);
	if (stack_answers(query->candidate, query))
		return NULL;
	TRY(resolve_chain(cache, query));
	TRY(vector_push(&store->entries, query->candidate));
	return hash_table_put(&store->by_chain, query->hash, query->candidate);
}

static bool is_over_budget(const struct stack_cache *cache, const struct arena *arena)
{
	return arena->total > LEAST_BUDGET &&
	       arena->total * cache->analysis->threads > BUDGET_OF_ALL_THREADS;
}

bool stack_cache_is_full(const struct stack_cache *cache)
{
	return is_over_budget(cache, &cache->stores[0].arena) ||
	       is_over_budget(cache, &cache->stores[1].arena) ||
	       is_over_budget(cache, &cache->frame_arena);
}

static size_t object_count(struct object_table *objects)
{
	hold_lock(&objects->lock);

	return objects->all.count;
}

static struct pp_error *count_store(const struct stack_cache *cache,
				    const struct stack_store *store)
{
	size_t count = object_count(&cache->analysis->objects);
	auto_free struct last_counted *counted = calloc(count + 1, sizeof(*counted));
	struct walk_totals *totals = &cache->analysis->totals;
	hold_lock(&cache->analysis->totals_lock);

	if (!counted)
		return error_no_memory();
	while (totals->objects.count < count)
		TRY(vector_push(&totals->objects, (struct object_usage){ 0 }));
	vector_for_each(entry, &store->entries)
		count_stack(totals, *entry, counted);
	return NULL;
}

static void store_deinit(struct stack_store *store)
{
	hash_table_deinit(&store->by_chain);
	vector_deinit(&store->entries);
	arena_deinit(&store->arena);
}

static void forget_frames(struct stack_cache *cache)
{
	hash_table_deinit(&cache->frames);
	arena_deinit(&cache->frame_arena);
}

struct pp_error *stack_cache_flush(struct stack_cache *cache, bool all)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache->stores); i++) {
		if (all || is_over_budget(cache, &cache->stores[i].arena)) {
			TRY(count_store(cache, &cache->stores[i]));
			store_deinit(&cache->stores[i]);
		}
	}
	if (all || is_over_budget(cache, &cache->frame_arena))
		forget_frames(cache);
	return NULL;
}

void stack_cache_deinit(struct stack_cache *cache)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache->stores); i++)
		store_deinit(&cache->stores[i]);
	forget_frames(cache);
}
