/*
 * Chooses among the layouts that a module could have. The architecture lists its variants, the
 * kernel's functions and CPU hint at some, known addresses rule some out, and the samples have the
 * last word. One loader laid out every module, so all of them have a say.
 */
#include "analyzer/kernel/space/space.h"

/* How many modules are opened in the hope that their addresses alone show the loader. */
#define MOST_MODULES_ASKED 6

#define ADDRESS_WEIGHT (4 * HINT_WEIGHT)

/* How far an area of unknown size may move the code behind it. */
#define LARGEST_DRIFT (UINT64_C(256) << 10)

static bool has_function(const void *space, const char *name)
{
	return space_has_function(space, name);
}

unsigned int space_likely_variants(struct kernel_space *space)
{
	const struct image *vmlinux = space->core.image;
	const struct loader_clues clues = {
		.cpuid = space->context.cpuid,
		.has_symbols = (vmlinux && vmlinux->symbols.symbols.count) || space->saved.kallsyms,
		.has_function = has_function,
		.kernel = space,
	};

	if (!space->likely_variants && space->rules->likely_variants)
		space->likely_variants = space->rules->likely_variants(&clues);
	space->likely_variants = space->likely_variants ?: all_variants(space->rules);
	return space->likely_variants;
}

/* The first of the module's variants that has its code where @variant has. */
static unsigned int first_alike(const struct module *module, unsigned int variant, bool and_stubs)
{
	for_each_variant(other, module_variants(module)) {
		if (module_layouts_share_code(&module->layouts[other], &module->layouts[variant],
					      and_stubs))
			return other;
	}
	return variant;
}

static bool variants_differ(const struct module *module, bool and_stubs)
{
	for_each_variant(variant, module->variants) {
		if (!module_layouts_share_code(module_first_layout(module),
					       &module->layouts[variant], and_stubs))
			return true;
	}
	return false;
}

struct pp_error *module_fit_variants(struct kernel_space *space, const struct module *module,
				     struct fit *fits)
{
	const struct evidence *evidence;

	TRY(space_evidence(space, &evidence));
	for_each_variant(variant, module_variants(module)) {
		unsigned int alike = first_alike(module, variant, false);

		fits[variant] = alike < variant ? fits[alike] : (struct fit){ 0 };
		if (alike == variant)
			TRY(fit_module(evidence, module->image, &module->layouts[variant],
				       &fits[variant]));
	}
	return NULL;
}

static struct pp_error *weigh_records(struct kernel_space *space)
{
	unsigned int allowed = all_variants(space->rules);
	size_t asked = 0;

	if (space->by_records.is_known)
		return NULL;
	for (size_t i = 0; i < space->known_modules && asked < MOST_MODULES_ASKED &&
			   __builtin_popcount(allowed) > 1;
	     i++) {
		struct module *module = space->modules.items[i];

		if (!(module->start % SMALLEST_PAGE) && !module->saved.sections.count &&
		    !module->saved.symbols.count)
			continue;
		TRY(module_settle(space, module));
		asked += module->image != NULL;
		if (module->image && !module->is_misplaced && (allowed & module->variants))
			allowed &= module->variants;
	}
	for_each_variant(variant, allowed)
		space->by_records.of[variant] += ADDRESS_WEIGHT;
	for_each_variant(variant, space_likely_variants(space))
		space->by_records.of[variant] += HINT_WEIGHT;
	space->by_records.is_known = true;
	return NULL;
}

static struct pp_error *add_sample_weights(struct kernel_space *space, const struct module *module,
					   struct variant_weights *weights)
{
	struct fit fits[MOST_LOADER_VARIANTS];

	if (!module->image || module->is_misplaced || !variants_differ(module, false))
		return NULL;
	TRY(module_fit_variants(space, module, fits));
	for_each_variant(variant, module->variants)
		weights->of[variant] += fit_weight(&fits[variant], space->rules);
	return NULL;
}

static struct pp_error *weigh_samples(struct kernel_space *space)
{
	const struct evidence *evidence;

	if (space->by_samples.is_known)
		return NULL;
	TRY(space_evidence(space, &evidence));
	space->by_samples = space->by_records;
	for (size_t i = 0; i < space->known_modules; i++) {
		struct module *module = space->modules.items[i];

		if (!module_was_seen(module, evidence))
			continue;
		TRY(module_settle(space, module));
		TRY(add_sample_weights(space, module, &space->by_samples));
	}
	return NULL;
}

static struct pp_error *choose_variants(struct kernel_space *space, const struct module *module,
					unsigned int *survivors)
{
	struct variant_weights weights;

	*survivors = module_variants(module);
	if (__builtin_popcount(*survivors) == 1)
		return NULL;
	TRY(weigh_records(space));
	weights = space->by_records;
	/* Samples say nothing of data, so for that the capture is not read again. */
	if (variants_differ(module, true)) {
		TRY(weigh_samples(space));
		weights = space->by_samples;
	}
	if (module->source == ADDRESS_INFERRED)
		TRY(add_sample_weights(space, module, &weights));
	*survivors = surviving_variants(weights.of, *survivors);
	return NULL;
}

struct pp_error *module_layout_of(struct kernel_space *space, struct module *module,
				  const struct module_layout **out)
{
	unsigned int survivors;

	*out = module->image && !module->is_misplaced ? &module->layout : NULL;
	if (!*out || module->survivors)
		return NULL;
	TRY(choose_variants(space, module, &survivors));
	TRY(module_layouts_merge(module->layouts, survivors, &module->layout));
	module->survivors = survivors;
	return NULL;
}

static bool are_alike(const struct module_section *a, const struct module_section *b)
{
	return a && b ? a->in_file && a->in_file == b->in_file && a->addr == b->addr : a == b;
}

/* Whether code of the module could be at @runtime_addr, if it has this layout. */
static bool may_have_code_at(const struct module *module, const struct module_layout *layout,
			     uint64_t runtime_addr)
{
	const struct module_section *placed = module_layout_at(layout, runtime_addr);
	uint64_t reach = MIN(module->length, layout->group_size[GROUP_CODE] + LARGEST_DRIFT);

	if (placed || runtime_addr - module->start >= reach)
		return placed && module_section_is_code(placed);
	vector_for_each(section, &layout->sections) {
		if (section->group == GROUP_CODE && section->in_file && section->size &&
		    !section->source)
			return true;
	}
	return false;
}

struct pp_error *module_section_at(struct kernel_space *space, struct module *module,
				   uint64_t runtime_addr, const struct module_section **out)
{
	static const struct module_section unplaced_code = { .group = GROUP_CODE };
	unsigned int variants = module_variants(module);
	const struct module_layout *layout;
	bool all_agree = true;

	*out = NULL;
	if (!module->image || module->is_misplaced)
		return NULL;
	*out = module_layout_at(module_first_layout(module), runtime_addr);
	for_each_variant(variant, variants)
		all_agree &=
			are_alike(*out, module_layout_at(&module->layouts[variant], runtime_addr));
	if (!all_agree) {
		TRY(module_layout_of(space, module, &layout));
		*out = module_layout_at(layout, runtime_addr);
		variants = module->survivors;
	}
	for_each_variant(variant, variants) {
		if (!*out && module->source != ADDRESS_INFERRED &&
		    may_have_code_at(module, &module->layouts[variant], runtime_addr))
			*out = &unplaced_code;
	}
	return NULL;
}
