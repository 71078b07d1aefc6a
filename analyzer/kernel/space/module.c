/* Chooses an image that fits a module, and among the layouts that it could have. */
#include <inttypes.h>

#include "analyzer/kernel/space/space.h"

/* How many modules are opened in the hope that their addresses alone show the loader. */
#define MOST_MODULES_ASKED 6

/* In tenths of a bit: by how much the samples must favour one loader over another. */
#define CLEAR_LEAD 80

static bool allows(const struct module *module, unsigned int variant)
{
	return (module->variants ?: 1) >> variant & 1;
}

static struct pp_error *best_fit(struct kernel_space *space, const struct module *module,
				 struct fit *best)
{
	const struct evidence *evidence;
	int64_t best_weight = INT64_MIN;

	TRY(space_evidence(space, &evidence));
	for (unsigned int variant = 0; variant < space->rules->variant_count; variant++) {
		struct fit fit = { 0 };

		if (!allows(module, variant))
			continue;
		TRY(fit_module(evidence, module->image, &module->layouts[variant], &fit));
		if (fit_weight(&fit, space->rules) > best_weight) {
			best_weight = fit_weight(&fit, space->rules);
			*best = fit;
		}
	}
	return NULL;
}

static bool any_length_fits(const struct kernel_space *space, const struct module *module)
{
	struct group_spacing spacing;

	/* Several saved sections, spaced as the file has them, say as much as a length. */
	if (module->variants && module->saved.sections.count > 2)
		return true;
	for (unsigned int variant = 0; variant < space->rules->variant_count; variant++) {
		if (allows(module, variant) &&
		    module_length_fits(space, module, &module->layouts[variant], &spacing))
			return true;
	}
	return false;
}

/* Whether the records leave so little doubt that the samples need not be read. */
static bool is_beyond_doubt(const struct kernel_space *space, const struct module *module,
			    bool has_right_size)
{
	if (module->source != ADDRESS_RECORDED)
		return false;
	if (module->verification == VERIFIED_BY_KALLSYMS)
		return true;
	if (!module->variants)
		return false;
	if (module->verification)
		return has_right_size || module_first_layout(module)->lacks_relocs;
	/* perf lists no build id for a module that is only ever a caller. */
	return has_right_size && space->core.verification == VERIFIED_BY_BUILD_ID &&
	       module_info(module->image->file, "intree");
}

static void give_up_address(struct kernel_space *space, struct module *module)
{
	warn(space->context.warnings,
	     "%s: the samples show that it was not at 0x%" PRIx64
	     ", where %s has it: only %s; that "
	     "address is ignored",
	     module->object->name, module->start,
	     module->source == ADDRESS_RECORDED ? "the capture's map" : "a saved file",
	     module->evidence);
	module->is_misplaced = true;
}

static struct pp_error *verify(struct kernel_space *space, struct module *module,
			       const char **misfit)
{
	bool has_right_size = any_length_fits(space, module) &&
			      (module->verification ||
			       module_is_for_release(module->image->file, space->core.release));
	enum verdict verdict = FIT_UNDECIDED;
	struct fit fit = { 0 };

	if (!module->verification && module->saved.symbols.count)
		module->verification = VERIFIED_BY_KALLSYMS;
	TRY(module_wait_for_predecessor(space, module));
	/* The evidence has no times, so it cannot tell a module's samples from a predecessor's. */
	if (!is_beyond_doubt(space, module, has_right_size) &&
	    (module->source == ADDRESS_RECORDED || !module->time.from)) {
		TRY(best_fit(space, module, &fit));
		module->fit = fit;
		verdict = fit_verdict(&fit, space->rules);
		module->evidence = fit_describe(&fit, &space->arena);
		if (!module->evidence)
			return error_no_memory();
	}
	if (verdict == FIT_CONTRADICTED &&
	    (module->verification || module->source != ADDRESS_RECORDED))
		give_up_address(space, module);
	else if (verdict == FIT_CONTRADICTED)
		*misfit = arena_printf(&space->arena, "the samples do not fit it: only %s",
				       module->evidence);
	else if (!module->verification && verdict == FIT_CONFIRMED)
		module->verification = VERIFIED_BY_SAMPLES;
	else if (!module->verification && has_right_size)
		module->verification = VERIFIED_BY_SIZE;
	else if (!module->verification && fit.returns + fit.samples)
		warn(space->context.warnings,
		     "%s: %s is unverified: the capture has no build id for it, and too few samples "
		     "to check it against; make sure that it is the module that ran",
		     module->object->name, text_basename(module->image->file->name));
	return NULL;
}

struct pp_error *module_settle(struct kernel_space *space, struct module *module)
{
	struct locator *locator = space->context.locator;

	while (!module->is_settled) {
		const char *misfit = NULL;

		TRY(locator_image(locator, module->object, &module->image));
		if (module->image && (!module->image->file || module->image->file->type != ET_REL))
			module->image = NULL;
		if (module->image) {
			module->verification =
				module->object->build_id.size && module->image->build_id.size ?
					VERIFIED_BY_BUILD_ID :
					UNVERIFIED;
			TRY(module_anchor(space, module, &misfit));
		}
		if (module->image && !misfit)
			TRY(verify(space, module, &misfit));
		if (misfit) {
			module_layouts_deinit(module->layouts);
			module->verification = UNVERIFIED;
			TRY(locator_refuse(locator, module->object, misfit));
		}
		module->is_settled = !misfit;
	}
	return NULL;
}

bool module_was_seen(const struct module *module, const struct evidence *evidence)
{
	return evidence_first_from(evidence, module->start) <
	       evidence_first_from(evidence, module->start + MAX(module->length, SMALLEST_PAGE));
}

/* The variants that the addresses of the first few telling modules allow. */
static struct pp_error *variants_by_address(struct kernel_space *space, unsigned int *allowed)
{
	size_t asked = 0;

	*allowed = (1U << space->rules->variant_count) - 1;
	if (space->rules->variants_for_cpu && space->context.cpuid)
		*allowed = space->rules->variants_for_cpu(space->context.cpuid);
	for (size_t i = 0; i < space->known_modules && asked < MOST_MODULES_ASKED; i++) {
		struct module *module = space->modules.items[i];

		if (!(module->start % SMALLEST_PAGE) && !module->saved.sections.count)
			continue;
		TRY(module_settle(space, module));
		asked += module->image != NULL;
		if (module->image && (*allowed & module->variants))
			*allowed &= module->variants;
		if (__builtin_popcount(*allowed) == 1)
			break;
	}
	return NULL;
}

static struct pp_error *weigh_variants(struct kernel_space *space, int64_t *weights)
{
	const struct evidence *evidence;

	TRY(space_evidence(space, &evidence));
	for (size_t i = 0; i < space->known_modules; i++) {
		struct module *module = space->modules.items[i];

		if (!module_was_seen(module, evidence))
			continue;
		TRY(module_settle(space, module));
		for (size_t variant = 0; module->image && variant < space->rules->variant_count;
		     variant++) {
			struct fit fit = { 0 };

			TRY(fit_module(evidence, module->image, &module->layouts[variant], &fit));
			weights[variant] += fit_weight(&fit, space->rules);
		}
	}
	return NULL;
}

/* Whether a module with samples would have had its code elsewhere under @rival. */
static bool variant_matters(const struct kernel_space *space, unsigned int rival)
{
	for (size_t i = 0; i < space->known_modules; i++) {
		const struct module *module = space->modules.items[i];

		if (module_was_seen(module, &space->evidence) && module->image &&
		    allows(module, rival) && allows(module, space->variant) &&
		    module_layout_code_offset(&module->layouts[rival]) !=
			    module_layout_code_offset(&module->layouts[space->variant]))
			return true;
	}
	return false;
}

/* One loader laid out every module, so all of them have a say. */
static struct pp_error *choose_variant(struct kernel_space *space)
{
	int64_t weights[MOST_LOADER_VARIANTS] = { 0 };
	unsigned int allowed;

	TRY(variants_by_address(space, &allowed));
	if (__builtin_popcount(allowed) > 1)
		TRY(weigh_variants(space, weights));
	space->variant = (unsigned int)__builtin_ctz(allowed);
	for (unsigned int variant = 0; variant < space->rules->variant_count; variant++) {
		if ((allowed >> variant & 1) && weights[variant] > weights[space->variant])
			space->variant = variant;
	}
	for (unsigned int rival = 0; rival < space->rules->variant_count; rival++) {
		if ((allowed >> rival & 1) &&
		    weights[rival] > weights[space->variant] - CLEAR_LEAD &&
		    variant_matters(space, rival))
			warn(space->context.warnings,
			     "too few samples show which size this kernel gives a module's PLT, so module "
			     "names may be a few bytes off; record as root, or pass --proc-sections or "
			     "--kallsyms");
	}
	space->has_variant = true;
	return NULL;
}

struct pp_error *module_layout_of(struct kernel_space *space, struct module *module,
				  const struct module_layout **out)
{
	*out = module->image && !module->is_misplaced ? module_first_layout(module) : NULL;
	if (!*out || __builtin_popcount(module->variants) < 2)
		return NULL;
	if (!space->has_variant)
		TRY(choose_variant(space));
	if (allows(module, space->variant))
		*out = &module->layouts[space->variant];
	return NULL;
}

static bool are_alike(const struct module_section *a, const struct module_section *b)
{
	return a && b ? a->in_file && a->in_file == b->in_file && a->addr == b->addr : a == b;
}

struct pp_error *module_section_at(struct kernel_space *space, struct module *module,
				   uint64_t runtime_addr, const struct module_section **out)
{
	const struct module_layout *layout;
	bool all_agree = true;

	*out = NULL;
	if (!module->image || module->is_misplaced)
		return NULL;
	*out = module_layout_at(module_first_layout(module), runtime_addr);
	for (unsigned int variant = 0; variant < space->rules->variant_count; variant++) {
		if (allows(module, variant))
			all_agree &= are_alike(
				*out, module_layout_at(&module->layouts[variant], runtime_addr));
	}
	if (all_agree)
		return NULL;
	TRY(module_layout_of(space, module, &layout));
	*out = module_layout_at(layout, runtime_addr);
	return NULL;
}

void module_deinit(struct module *module)
{
	module_layouts_deinit(module->layouts);
	symtab_deinit(&module->stubs);
	vector_deinit(&module->saved.symbols);
	vector_deinit(&module->saved.sections);
}
