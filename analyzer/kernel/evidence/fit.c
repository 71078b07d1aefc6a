#include "analyzer/kernel/evidence/fit.h"

/* Addresses tested in one section, spread evenly over those that it has. */
#define MOST_TESTED 2048

/* In tenths of a bit. */
#define MISFIT_WEIGHT 50
#define CONFIRMING_WEIGHT 200
#define CLEAR_LEAD 80

static struct pp_error *fit_address(struct boundaries *boundaries, const struct seen_address *seen,
				    uint64_t link_addr, struct fit *fit)
{
	struct boundary boundary;

	if (!seen->is_witness && !seen->was_sampled)
		return NULL;
	TRY(boundaries_at(boundaries, link_addr, !seen->was_sampled, &boundary));
	if (boundary.kind == AT_UNKNOWN)
		return NULL;
	if (seen->was_sampled && !(seen->is_witness && boundary.kind == AT_AFTER_CALL)) {
		fit->samples++;
		fit->samples_on_instruction += boundary.kind != AT_NO_INSTRUCTION;
	} else {
		fit->returns++;
		fit->returns_after_call += boundary.kind >= AT_INSIDE_CALL;
	}
	return NULL;
}

static struct pp_error *fit_section(const struct evidence *evidence, struct boundaries *boundaries,
				    const struct elf_section *section, uint64_t runtime_addr,
				    struct fit *fit)
{
	size_t first = evidence_first_from(evidence, runtime_addr);
	size_t end = evidence_first_from(evidence, runtime_addr + section->size);

	for (size_t i = first; i < end; i += (end - first) / MOST_TESTED + 1) {
		const struct seen_address *seen = &evidence->seen.items[i];

		TRY(fit_address(boundaries, seen, seen->addr - runtime_addr + section->link_addr,
				fit));
	}
	return NULL;
}

struct pp_error *fit_kernel(const struct evidence *evidence, const struct image *image,
			    uint64_t slide, struct fit *fit)
{
	cleanup(boundaries_deinit) struct boundaries boundaries = { image->arch, image->file,
								    &image->symbols };

	vector_for_each(section, &image->file->sections) {
		if (elf_section_is_code(section))
			TRY(fit_section(evidence, &boundaries, section, section->link_addr + slide,
					fit));
	}
	return NULL;
}

struct pp_error *fit_module(const struct evidence *evidence, const struct image *image,
			    const struct module_layout *layout, struct fit *fit)
{
	cleanup(boundaries_deinit) struct boundaries boundaries = { image->arch, image->file,
								    &image->symbols };

	vector_for_each(section, &layout->sections) {
		if (section->group == GROUP_CODE && section->in_file && section->source)
			TRY(fit_section(evidence, &boundaries, section->in_file, section->addr,
					fit));
	}
	return NULL;
}

int64_t fit_weight(const struct fit *fit, const struct kernel_rules *rules)
{
	int64_t misfits = (int64_t)fit->returns - fit->returns_after_call + fit->samples -
			  fit->samples_on_instruction;

	return (int64_t)fit->returns_after_call * rules->return_tenths +
	       (int64_t)fit->samples_on_instruction * rules->start_tenths - misfits * MISFIT_WEIGHT;
}

/* Patched code and interrupts make a few misfits in the right image: up to one in eight. */
static bool too_many_misfit(unsigned int all, unsigned int fitting)
{
	return all - fitting > 2 + all / 8 || (all >= 3 && !fitting);
}

enum verdict fit_verdict(const struct fit *fit, const struct kernel_rules *rules)
{
	if (too_many_misfit(fit->returns, fit->returns_after_call) ||
	    too_many_misfit(fit->samples, fit->samples_on_instruction))
		return FIT_CONTRADICTED;
	return fit_weight(fit, rules) >= CONFIRMING_WEIGHT ? FIT_CONFIRMED : FIT_UNDECIDED;
}

const char *fit_describe(const struct fit *fit, struct arena *arena)
{
	return arena_printf(arena,
			    "%u of %u return addresses follow a call, and %u of %u sampled "
			    "addresses start an instruction",
			    fit->returns_after_call, fit->returns, fit->samples_on_instruction,
			    fit->samples);
}

unsigned int surviving_variants(const int64_t *weights, unsigned int candidates)
{
	unsigned int survivors = 0;
	int64_t best = INT64_MIN;

	for_each_variant(variant, candidates)
		best = MAX(best, weights[variant]);
	for_each_variant(variant, candidates)
		survivors |= (unsigned int)(weights[variant] > best - CLEAR_LEAD) << variant;
	return survivors;
}
