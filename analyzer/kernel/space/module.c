/* Chooses an image that fits a module. */
#include <inttypes.h>

#include "analyzer/kernel/space/space.h"

static struct pp_error *best_fit(struct kernel_space *space, const struct module *module,
				 struct fit *best)
{
	struct fit fits[MOST_LOADER_VARIANTS];

	TRY(module_fit_variants(space, module, fits));
	*best = fits[__builtin_ctz(module_variants(module))];
	for_each_variant(variant, module_variants(module)) {
		if (fit_weight(&fits[variant], space->rules) > fit_weight(best, space->rules))
			*best = fits[variant];
	}
	return NULL;
}

static bool any_length_fits(const struct kernel_space *space, const struct module *module)
{
	struct group_spacing spacing;

	/* Several saved sections, spaced as the file has them, say as much as a length. */
	if (module->variants && module->saved.sections.count > 2)
		return true;
	for_each_variant(variant, module_variants(module)) {
		if (module_length_fits(space, module, &module->layouts[variant], &spacing))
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
	/* All of its code rests on the size that the loader gave to something before it. */
	if (!space->maps_start_at_text &&
	    module_layout_code_offset(module_first_layout(module), GROUP_CODE))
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

void module_deinit(struct module *module)
{
	module_layouts_deinit(module->layouts);
	module_layout_deinit(&module->layout);
	symtab_deinit(&module->stubs);
	vector_deinit(&module->saved.symbols);
	vector_deinit(&module->saved.sections);
}
