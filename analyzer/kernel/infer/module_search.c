#include "analyzer/kernel/infer/module_search.h"

#include "analyzer/architectures.h"
#include "analyzer/kernel/space/space.h"
#include "formats/base/keyed_sort.h"

/* The module could be any of a distribution's 4096, whether or not they are among the images. */
#define MODULE_CHOICE_WEIGHT 120

#define ANCHORS 4
#define MOST_PAGES 4096
#define MOST_INIT_FRAMES 256
#define MOST_CALLED_PAGES 4
#define SAMPLES_WORTH_A_SEARCH 12
#define MOST_ADDED_CODE (UINT64_C(1) << 20) /* by the loader: stubs and alignment */

/* A page with unexplained addresses, and the first few that tell most. */
struct seen_page {
	uint64_t addr;
	uint64_t returns[ANCHORS];
	unsigned int return_count, sample_count;
};

struct base {
	uint64_t addr;
};

struct search_state {
	struct kernel_space *space;
	const sighting_vector *sightings;
	VECTOR(struct seen_page) pages;
	VECTOR(const struct sighting *) init_frames;
	VECTOR(struct base) bases;
	guess_vector *guesses;
	const char *name; /* of the module being tried */
};

static uint64_t page_of(uint64_t addr)
{
	return addr & ~(SMALLEST_PAGE - 1);
}

static struct pp_error *note_init_frame(struct search_state *state, const struct sighting *sighting)
{
	vector_for_each(known, &state->init_frames) {
		if ((*known)->loader == sighting->loader && (*known)->addr == sighting->addr)
			return NULL;
	}
	return vector_push(&state->init_frames, sighting);
}

static struct pp_error *list_seeds(struct search_state *state)
{
	size_t kept = 0;
	bool has_returns = false;

	vector_for_each(sighting, state->sightings) {
		struct seen_page *page;

		has_returns |= sighting->role == SEEN_CALLING;
		if (sighting->is_init_frame && state->init_frames.count < MOST_INIT_FRAMES)
			TRY(note_init_frame(state, sighting));
		if (sighting->is_near_init)
			continue;
		if (!state->pages.count ||
		    vector_last(&state->pages)->addr != page_of(sighting->addr))
			TRY(vector_push(&state->pages,
					(struct seen_page){ page_of(sighting->addr) }));
		page = vector_last(&state->pages);
		if (sighting->role == SEEN_RUNNING)
			page->sample_count++;
		else if (page->return_count < ANCHORS &&
			 (!page->return_count ||
			  page->returns[page->return_count - 1] != sighting->addr))
			page->returns[page->return_count++] = sighting->addr;
	}
	/* Going by instruction starts alone means decoding every module: only as a last resort. */
	vector_for_each(page, &state->pages) {
		if (kept < MOST_PAGES &&
		    (has_returns ? page->return_count > 0 :
				   state->space->rules->start_tenths &&
					   page->sample_count >= SAMPLES_WORTH_A_SEARCH))
			state->pages.items[kept++] = *page;
	}
	state->pages.count = kept;
	return NULL;
}

/* Ten times the base-2 logarithm of how many pages @size covers, nearly. */
static int64_t page_choice_weight(uint64_t size)
{
	uint64_t pages = size / SMALLEST_PAGE + 1;
	unsigned int whole = 63 - (unsigned int)__builtin_clzll(pages);

	return 10 * (int64_t)whole + (int64_t)(10 * pages >> whole) - 10;
}

static int64_t chance_weight(const struct module_layout *layout, const struct module_guess *guess)
{
	int64_t weight = MODULE_CHOICE_WEIGHT;

	for (enum module_part part = 0; part < PART_COUNT; part++) {
		if (guess->parts[part].base)
			weight += page_choice_weight(layout->group_size[group_of_part(part)]);
	}
	return weight;
}

/* With @init_weight, the guess adds resident code to init code that weighs so much alone. */
static struct pp_error *try_guess(struct search_state *state, struct module_matcher *matcher,
				  struct module_guess *guess, int64_t init_weight)
{
	struct named_guess named = { .name = state->name, .build_id = matcher->file->build_id };

	TRY(matcher_weigh(matcher, guess));
	named.guess = *guess;
	named.guess.weight -= chance_weight(&matcher->layouts[guess->variant], guess);
	/* However sure the init code is, what it calls could be another module's. */
	if (init_weight)
		named.guess.weight =
			MIN(named.guess.weight,
			    guess->weight - init_weight -
				    page_choice_weight(guess->parts[PART_RESIDENT].size));
	return named.guess.weight > SURE_WEIGHT - RIVAL_MARGIN ?
		       vector_push(state->guesses, named) :
		       NULL;
}

static bool page_may_fit(const struct module_matcher *matcher, const struct module_layout *layout,
			 const struct seen_page *page, uint64_t base)
{
	unsigned int misses = 0;

	for (unsigned int i = 0; i < page->return_count; i++) {
		misses +=
			!matcher_call_ends_at(matcher, layout, GROUP_CODE, page->returns[i] - base);
		if (misses > page->return_count / 2)
			return false;
	}
	return true;
}

static struct pp_error *try_resident(struct search_state *state, struct module_matcher *matcher,
				     unsigned int variant)
{
	const struct module_layout *layout = &matcher->layouts[variant];
	uint64_t size = layout->group_size[GROUP_CODE];

	state->bases.count = 0;
	vector_for_each(page, &state->pages) {
		for (uint64_t offset = 0; offset < MIN(size, page->addr); offset += SMALLEST_PAGE) {
			if (page_may_fit(matcher, layout, page, page->addr - offset))
				TRY(vector_push(&state->bases,
						(struct base){ page->addr - offset }));
		}
	}
	TRY(vector_sort_by(&state->bases, addr));
	vector_for_each(base, &state->bases) {
		struct module_guess guess = { variant, .parts[PART_RESIDENT].base = base->addr };

		if ((base == state->bases.items || base[-1].addr != base->addr) &&
		    matcher_most_weight(matcher, variant, base->addr) -
				    chance_weight(layout, &guess) >
			    SURE_WEIGHT - RIVAL_MARGIN)
			TRY(try_guess(state, matcher, &guess, 0));
	}
	return NULL;
}

/* The pages of unknown code that the guessed init code calls. Returns how many. */
static size_t list_called_pages(const struct search_state *state, const struct module_guess *guess,
				uint64_t pages[MOST_CALLED_PAGES])
{
	const struct guessed_part *init = &guess->parts[PART_INIT];
	const sighting_vector *sightings = state->sightings;
	size_t count = 0;

	for (size_t i = sightings_first_from(sightings, init->base);
	     i < sightings->count && sightings->items[i].addr - init->base < init->size &&
	     count < MOST_CALLED_PAGES;
	     i++) {
		const struct sighting *sighting = &sightings->items[i];
		bool is_new = sighting->loader == guess->loader && sighting->role == SEEN_CALLING &&
			      !sighting->callee_function &&
			      space_may_be_module(state->space, sighting->callee) &&
			      sighting->callee - init->base >= init->size;

		for (size_t known = 0; known < count; known++)
			is_new &= pages[known] != page_of(sighting->callee);
		if (is_new)
			pages[count++] = page_of(sighting->callee);
	}
	return count;
}

/* Code that only init code calls has no return address of its own: the two are placed together. */
static struct pp_error *try_with_init(struct search_state *state, struct module_matcher *matcher,
				      struct module_guess guess)
{
	uint64_t size = matcher->layouts[guess.variant].group_size[GROUP_CODE];
	uint64_t pages[MOST_CALLED_PAGES];
	int64_t init_weight;
	size_t count;

	TRY(try_guess(state, matcher, &guess, 0));
	init_weight = guess.weight;
	count = init_weight > 0 ? list_called_pages(state, &guess, pages) : 0;
	for (size_t i = 0; i < count; i++) {
		for (uint64_t offset = 0; offset < MIN(size, pages[i]); offset += SMALLEST_PAGE) {
			uint64_t base = pages[i] - offset;
			bool was_tried = guess.parts[PART_INIT].base - base < size;

			for (size_t before = 0; before < i; before++)
				was_tried |= pages[before] - base < size;
			guess.parts[PART_RESIDENT].base = base;
			if (!was_tried)
				TRY(try_guess(state, matcher, &guess, init_weight));
		}
	}
	return NULL;
}

static struct pp_error *try_init(struct search_state *state, struct module_matcher *matcher,
				 unsigned int variant)
{
	const struct module_layout *layout = &matcher->layouts[variant];

	vector_for_each(frame, &state->init_frames) {
		uint64_t page = page_of((*frame)->addr);

		for (uint64_t offset = 0; offset < MIN(layout->group_size[GROUP_INIT_CODE], page);
		     offset += SMALLEST_PAGE) {
			struct module_guess guess = { variant, (*frame)->loader,
						      .parts[PART_INIT].base = page - offset };

			if (matcher_call_ends_at(matcher, layout, GROUP_INIT_CODE,
						 (*frame)->addr - page + offset))
				TRY(try_with_init(state, matcher, guess));
		}
	}
	return NULL;
}

/* Whether one of @tried starts the code of @group where @variant does. */
static bool repeats_a_variant(const struct module_layout *layouts, unsigned int tried,
			      unsigned int variant, enum section_group group)
{
	for_each_variant(before, tried) {
		if (module_layout_code_offset(&layouts[before], group) ==
		    module_layout_code_offset(&layouts[variant], group))
			return true;
	}
	return false;
}

/* Every page of the code is tried, so a file may not claim much more of it than it holds. */
static bool has_real_size(const struct module_layout *layout, const struct elf_file *file)
{
	return layout->group_size[GROUP_CODE] + layout->group_size[GROUP_INIT_CODE] <=
	       file->contents.bytes.size + MOST_ADDED_CODE;
}

static struct pp_error *try_module(void *context, const char *name, struct elf_file *file)
{
	struct search_state *state = context;
	const struct kernel_rules *rules = state->space->rules;
	cleanup(module_matcher_deinit) struct module_matcher matcher = {
		state->sightings, arch_by_elf(file->machine, file->word_size), file
	};
	const struct module *known = space_find_module(state->space, name);
	const struct loader loader = { rules, space_likely_variants(state->space) };

	if (file->type != ET_REL || !matcher.arch->flow || kernel_rules_of(matcher.arch) != rules ||
	    !elf_file_has_code(file))
		return NULL;
	/* The images' own strings last only as long as the visit. */
	state->name = known ? known->name : arena_strdup(&state->space->arena, name);
	if (!state->name)
		return error_no_memory();
	TRY(module_layouts_plan(file, loader, matcher.layouts));
	for_each_variant(variant, loader.variants) {
		unsigned int tried = loader.variants & ((1U << variant) - 1);
		bool is_new = !repeats_a_variant(matcher.layouts, tried, variant, GROUP_CODE);

		if (!has_real_size(&matcher.layouts[variant], file))
			continue;
		if (is_new)
			TRY(try_resident(state, &matcher, variant));
		if (is_new || !repeats_a_variant(matcher.layouts, tried, variant, GROUP_INIT_CODE))
			TRY(try_init(state, &matcher, variant));
	}
	return NULL;
}

static void state_deinit(struct search_state *state)
{
	vector_deinit(&state->pages);
	vector_deinit(&state->init_frames);
	vector_deinit(&state->bases);
}

static bool has_several_addresses(const sighting_vector *sightings)
{
	size_t distinct = 0;

	vector_for_each(sighting, sightings)
		distinct += sighting == sightings->items || sighting[-1].addr != sighting->addr;
	return distinct >= FEWEST_TELLING_ADDRESSES;
}

struct pp_error *search_modules(struct kernel_space *space, const sighting_vector *sightings,
				guess_vector *out)
{
	cleanup(state_deinit) struct search_state state = { space, sightings, .guesses = out };

	TRY(list_seeds(&state));
	if ((!state.pages.count && !state.init_frames.count) || !has_several_addresses(sightings))
		return NULL;
	return locator_each_module(space->context.locator, try_module, &state);
}
