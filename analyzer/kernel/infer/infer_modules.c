/* Believes the guesses that are sure and have no rival, and makes modules of them. */
#include <inttypes.h>

#include "analyzer/kernel/infer/module_search.h"
#include "analyzer/kernel/space/space.h"

/* Only the best so many guesses are compared with each other. */
#define MOST_GUESSES 4096
#define MOST_NAMES_TOLD 6

static int compare_guesses(const void *left, const void *right)
{
	const struct named_guess *a = left, *b = right;

	return COMPARE(b->guess.weight, a->guess.weight) ?:
		       strcmp(a->name, b->name)		 ?:
		       COMPARE(a->guess.parts[PART_RESIDENT].base, b->guess.parts[PART_RESIDENT].base) ?:
		       COMPARE(a->guess.parts[PART_INIT].base, b->guess.parts[PART_INIT].base) ?:
		       COMPARE(a->guess.loader, b->guess.loader)			       ?:
		       COMPARE(a->guess.variant, b->guess.variant);
}

static bool is_dated(const struct guessed_part *part)
{
	return part->base && part->time.until;
}

static bool parts_collide(const struct guessed_part *a, const struct guessed_part *b)
{
	return is_dated(a) && is_dated(b) && time_spans_overlap(a->time, b->time) &&
	       (a->base - b->base < b->size || b->base - a->base < a->size);
}

/* Whether both can be true. */
static bool are_compatible(const struct named_guess *a, const struct named_guess *b)
{
	bool is_one_module = text_equal(a->name, b->name);

	for (enum module_part i = 0; i < PART_COUNT; i++) {
		for (enum module_part k = 0; k < PART_COUNT; k++) {
			const struct guessed_part *ours = &a->guess.parts[i],
						  *theirs = &b->guess.parts[k];
			bool is_same = ours->base == theirs->base &&
				       ours->code_offset == theirs->code_offset;

			if (!is_one_module || i != k) {
				if (parts_collide(ours, theirs))
					return false;
			} else if (!is_same && is_dated(ours) && is_dated(theirs) &&
				   time_spans_overlap(ours->time, theirs->time)) {
				return false;
			}
		}
	}
	return true;
}

static bool has_rival(const guess_vector *guesses, const struct named_guess *guess)
{
	vector_for_each(other, guesses) {
		if (other->guess.weight <= guess->guess.weight - RIVAL_MARGIN)
			break;
		if (!are_compatible(guess, other))
			return true;
	}
	return false;
}

static bool holds_known_module(const struct kernel_space *space, const struct guessed_part *part)
{
	for (size_t i = 0; part->base && i < space->known_modules; i++) {
		const struct module *known = space->modules.items[i];

		if (known->source == ADDRESS_RECORDED && !known->is_misplaced &&
		    known->start - part->base < part->size)
			return true;
	}
	return false;
}

static bool is_believable(const struct kernel_space *space, const guess_vector *guesses,
			  const struct named_guess *named)
{
	const struct module_guess *guess = &named->guess;

	return guess->weight >= SURE_WEIGHT &&
	       guess->misfits <= (guess->returns + guess->starts) / 8 &&
	       !holds_known_module(space, &guess->parts[PART_RESIDENT]) &&
	       !has_rival(guesses, named);
}

/* A better guess may have placed a part already. */
static bool was_placed(const struct kernel_space *space, const struct named_guess *named,
		       enum module_part part)
{
	const struct guessed_part *range = &named->guess.parts[part];

	for (size_t i = space->known_modules; i < space->modules.count; i++) {
		const struct module *module = space->modules.items[i];

		if (text_equal(module->name, named->name) &&
		    time_spans_overlap(part == PART_INIT ? module->init_time : module->time,
				       range->time))
			return true;
	}
	return false;
}

static struct pp_error *place_part(struct kernel_space *space, struct module *module,
				   enum module_part part, const struct guessed_part *range)
{
	for (unsigned int variant = 0; variant < space->rules->variant_count; variant++)
		module_layout_place(&module->layouts[variant], group_of_part(part), range->base,
				    ADDRESS_INFERRED);
	*(part == PART_INIT ? &module->init_time : &module->time) = range->time;
	if (!module->start) {
		module->start = range->base;
		module->length = range->size;
	}
	return range_history_add(&space->inferred, range->base, range->base + range->size + 1,
				 range->time.from, module);
}

static const char *describe_guess(struct arena *arena, const struct module_guess *guess)
{
	return arena_printf(
		arena,
		"%u return addresses follow a call, %u of them a call of the frame above; "
		"%u sampled addresses start an instruction; %u do not fit",
		guess->returns, guess->matched_targets, guess->starts, guess->misfits);
}

static bool starts_as_guessed(const struct module_layout *layout, const struct module_guess *guess)
{
	for (enum module_part part = 0; part < PART_COUNT; part++) {
		if (guess->parts[part].base &&
		    module_layout_code_offset(layout, group_of_part(part)) !=
			    guess->parts[part].code_offset)
			return false;
	}
	return true;
}

static struct pp_error *believe(struct kernel_space *space, const struct named_guess *named)
{
	const struct module_guess *guess = &named->guess;
	const char *path = arena_printf(&space->arena, "[%s]", named->name);
	bool is_new[PART_COUNT];
	struct module *module;

	for (enum module_part part = 0; part < PART_COUNT; part++)
		is_new[part] = is_dated(&guess->parts[part]) && !was_placed(space, named, part);
	if (!is_new[PART_RESIDENT] && !is_new[PART_INIT])
		return NULL;
	TRY(path ? space_add_module(space, path, &named->build_id, &module) : error_no_memory());
	module->is_settled = true;
	module->time = module->init_time = NO_TIME;
	module->source = ADDRESS_INFERRED;
	module->verification = VERIFIED_BY_SAMPLES;
	module->evidence = describe_guess(&space->arena, guess);
	TRY(module->evidence ? NULL : error_no_memory());
	TRY(locator_image(space->context.locator, module->object, &module->image));
	if (!module->image || !module->image->file) {
		module->image = NULL;
		return NULL;
	}
	TRY(module_layouts_plan(module->image->file,
				(struct loader){ space->rules, all_variants(space->rules) },
				module->layouts));
	for_each_variant(variant, all_variants(space->rules))
		module->variants |=
			(unsigned int)starts_as_guessed(&module->layouts[variant], guess)
			<< variant;
	for (enum module_part part = 0; part < PART_COUNT; part++) {
		if (is_new[part])
			TRY(place_part(space, module, part, &guess->parts[part]));
	}
	return NULL;
}

static struct pp_error *tell_doubt(struct kernel_space *space, const struct named_guess *named)
{
	const struct module_guess *guess = &named->guess;
	const char *evidence = describe_guess(&space->arena, guess);

	if (!evidence)
		return error_no_memory();
	detail(space->context.warnings, "[%s] may have been at 0x%" PRIx64 ", but %s: %s",
	       named->name, guess->parts[PART_RESIDENT].base ?: guess->parts[PART_INIT].base,
	       guess->weight < SURE_WEIGHT ? "the evidence is too thin" :
					     "other evidence or another module disputes that",
	       evidence);
	return NULL;
}

static struct pp_error *tell(struct kernel_space *space)
{
	auto_buffer struct buffer names = { 0 };
	size_t count = 0;

	for (size_t i = space->known_modules; i < space->modules.count; i++) {
		size_t first = space->known_modules;

		while (space->modules.items[first]->object != space->modules.items[i]->object)
			first++;
		if (first == i && count++ < MOST_NAMES_TOLD)
			buffer_printf(&names, "%s%s", count > 1 ? ", " : "",
				      space->modules.items[i]->object->name);
	}
	if (!count)
		return NULL;
	if (count > MOST_NAMES_TOLD)
		buffer_printf(&names, " and %zu more", count - MOST_NAMES_TOLD);
	note(space->context.warnings,
	     "%s: no map gives the address, so it was inferred from the samples; 'postperf maps' "
	     "shows the evidence, and --proc-modules would settle it",
	     buffer_string(&names));
	return buffer_check(&names);
}

struct pp_error *infer_modules(struct kernel_space *space)
{
	auto_vector sighting_vector sightings = { 0 };
	auto_vector guess_vector guesses = { 0 };

	/* With no address for vmlinux, its own addresses would be taken for modules'. */
	if (space->has_inferred || space->context.inputs->no_infer ||
	    !(space->core.end || space->saved.kallsyms))
		return NULL;
	space->has_inferred = true;
	TRY(sightings_gather(space, &sightings));
	TRY(search_modules(space, &sightings, &guesses));
	vector_sort(&guesses, compare_guesses);
	if (guesses.count > MOST_GUESSES)
		guesses.count = MOST_GUESSES;
	vector_for_each(guess, &guesses) {
		/* A rival that was cut off must not go unseen. */
		if (guesses.count == MOST_GUESSES &&
		    guess->guess.weight - RIVAL_MARGIN < vector_last(&guesses)->guess.weight)
			break;
		if (is_believable(space, &guesses, guess))
			TRY(believe(space, guess));
		else
			TRY(tell_doubt(space, guess));
	}
	TRY(range_history_finish(&space->inferred));
	return tell(space);
}
