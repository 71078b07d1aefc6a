#include "analyzer/kernel/infer/sightings.h"

#include "analyzer/kernel/space/space.h"
#include "formats/base/keyed_sort.h"

#define MOST_ADDRESSES (1U << 20)
#define MOST_SIGHTINGS (1U << 16)

/* What the records say of one address, as a caller or not. */
struct known_address {
	struct time_span valid;
	const struct image *image;
	const struct symbol *function;
	bool is_unexplained, is_initcall;
	bool follows_no_call; /* in known code */
	bool interrupts; /* was seen above such an address, so it is in a handler's entry */
};

struct kept_sighting {
	struct sighting sighting;
	const struct known_address *callee;
};

struct gatherer {
	struct kernel_space *space;
	struct arena arena;
	struct hash_table known[2]; /* by whether it is a caller, then by address */
	struct hash_table by_context;
	VECTOR(struct kept_sighting *) kept;
	VECTOR(struct known_address *) frames;
};

static struct pp_error *learn(struct kernel_space *space, uint64_t addr, uint64_t time,
			      bool is_caller, struct known_address *known)
{
	const struct elf_section *section = NULL;
	struct place place;

	*known = (struct known_address){ ALL_TIME, .interrupts = known->interrupts };
	TRY(space_resolve_known(space, addr, time, is_caller, &place, &known->valid));
	known->is_unexplained =
		place.reason == UNNAMED_UNMAPPED && space_may_be_module(space, addr);
	if (!place.image)
		return NULL;
	known->image = place.image;
	known->function =
		symtab_function_at(&place.image->symbols, place.link_addr - place.is_return);
	known->is_initcall =
		known->function && text_equal(known->function->name, "do_one_initcall");
	if (is_caller && place.image->file && place.image->arch->flow)
		section = elf_section_at(place.image->file, place.link_addr - 1);
	known->follows_no_call = section && section->data.size &&
				 !call_may_end_at(place.image->arch, place.image->file, section,
						  place.link_addr - section->link_addr);
	return NULL;
}

static struct pp_error *look_up(struct gatherer *gatherer, const struct kernel_chain *chain,
				size_t depth, struct known_address **out)
{
	struct hash_table *table = &gatherer->known[depth > 0];
	uint64_t addr = chain->addrs[depth];

	*out = hash_table_get(table, addr);
	if (!*out) {
		*out = arena_new(&gatherer->arena, struct known_address);
		TRY(*out ? hash_table_put(table, addr, *out) : error_no_memory());
	}
	if (time_span_holds((*out)->valid, chain->time))
		return NULL;
	return learn(gatherer->space, addr, chain->time, depth > 0, *out);
}

static bool is_same_context(const void *item, const void *key)
{
	const struct sighting *a = &((const struct kept_sighting *)item)->sighting, *b = key;

	return a->addr == b->addr && a->callee == b->callee && a->loader == b->loader &&
	       a->is_init_frame == b->is_init_frame && a->role == b->role;
}

static struct pp_error *keep(struct gatherer *gatherer, const struct sighting *sighting,
			     const struct known_address *callee)
{
	uint64_t hash = hash_combine(hash_combine(hash_u64(sighting->addr), sighting->callee),
				     (uint64_t)sighting->loader);
	struct kept_sighting *kept =
		hash_table_find(&gatherer->by_context, hash, is_same_context, sighting);

	if (kept) {
		time_span_widen(&kept->sighting.time, sighting->time);
		return NULL;
	}
	if (gatherer->kept.count >= MOST_SIGHTINGS)
		return NULL;
	kept = arena_new(&gatherer->arena, struct kept_sighting);
	if (!kept)
		return error_no_memory();
	*kept = (struct kept_sighting){ *sighting, callee };
	TRY(vector_push(&gatherer->kept, kept));
	return hash_table_insert(&gatherer->by_context, hash, kept);
}

static struct pp_error *note_chain(void *context, const struct kernel_chain *chain)
{
	struct gatherer *gatherer = context;
	bool frees_init = !gatherer->space->rules->keeps_init;
	struct known_address **frames;
	size_t initcall = 0;

	if (gatherer->known[0].count + gatherer->known[1].count >= MOST_ADDRESSES)
		return NULL;
	TRY(vector_reserve(&gatherer->frames, chain->depth));
	frames = gatherer->frames.items;
	for (size_t i = 0; i < chain->depth; i++) {
		TRY(look_up(gatherer, chain, i, &frames[i]));
		if (i && frames[i]->follows_no_call)
			frames[i - 1]->interrupts = true;
		if (frames[i]->is_initcall && frees_init)
			initcall = i;
	}
	for (size_t i = 0; i < chain->depth; i++) {
		uint64_t time = MIN(chain->time, UINT64_MAX - 1);

		if (frames[i]->is_unexplained)
			TRY(keep(gatherer,
				 &(struct sighting){
					 .addr = chain->addrs[i],
					 .callee = i ? chain->addrs[i - 1] : 0,
					 .loader = initcall ? chain->tid : 0,
					 .is_init_frame = i + 1 == initcall,
					 .role = i ? SEEN_CALLING : SEEN_RUNNING,
					 .time = { time, time + 1 },
				 },
				 i ? frames[i - 1] : NULL));
	}
	return NULL;
}

static uint64_t init_page_key(const struct sighting *sighting, uint64_t addr)
{
	return hash_combine(hash_u64(addr / SMALLEST_PAGE), (uint64_t)sighting->loader);
}

static struct pp_error *mark_init_code(sighting_vector *sightings)
{
	cleanup(hash_table_deinit) struct hash_table pages = { 0 };

	vector_for_each(sighting, sightings) {
		for (uint64_t page = 0; sighting->is_init_frame && page < 3; page++)
			TRY(hash_table_put(&pages,
					   init_page_key(sighting, sighting->addr - SMALLEST_PAGE +
									   page * SMALLEST_PAGE),
					   sighting));
	}
	vector_for_each(sighting, sightings)
		sighting->is_near_init =
			hash_table_get(&pages, init_page_key(sighting, sighting->addr));
	return NULL;
}

static void gatherer_deinit(struct gatherer *gatherer)
{
	hash_table_deinit(&gatherer->known[0]);
	hash_table_deinit(&gatherer->known[1]);
	hash_table_deinit(&gatherer->by_context);
	vector_deinit(&gatherer->kept);
	vector_deinit(&gatherer->frames);
	arena_deinit(&gatherer->arena);
}

struct pp_error *sightings_gather(struct kernel_space *space, sighting_vector *out)
{
	cleanup(gatherer_deinit) struct gatherer gatherer = { .space = space };
	const struct kernel_chain_source *chains = &space->context.chains;

	if (chains->walk)
		TRY(chains->walk(chains->source, note_chain, &gatherer));
	vector_for_each(kept, &gatherer.kept) {
		const struct known_address *callee = (*kept)->callee;
		struct sighting sighting = (*kept)->sighting;

		if (callee && callee->interrupts)
			sighting.role = SEEN_RUNNING;
		/* A frame may be missing right below a sampled or interrupted one. */
		sighting.is_init_frame &= sighting.role == SEEN_CALLING;
		if (callee && callee->function) {
			sighting.callee_image = callee->image;
			sighting.callee_function = callee->function;
		}
		TRY(vector_push(out, sighting));
	}
	TRY(mark_init_code(out));
	return vector_sort_by(out, addr);
}
