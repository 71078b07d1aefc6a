/* Finds the KASLR slide at which the samples fit vmlinux. */
#include "analyzer/kernel/space/space.h"

#include "formats/base/keyed_sort.h"

#define PIVOTS 16
#define QUICK_TESTS 64
#define FINALISTS 8
#define MOST_SLIDES_A_PIVOT 0x10000

/* In tenths of a bit: what the best slide needs, beyond what trying so many would give. */
#define SLIDE_MARGIN 200

struct slide {
	uint64_t slide;
	uint64_t misses; /* of the quick tests; the fewest come first */
};

struct slide_search {
	const struct image *image;
	const struct elf_section *text;
	struct boundaries boundaries;
	VECTOR(uint64_t) probes; /* an even spread of the addresses */
	bool probes_are_returns;
	VECTOR(struct slide) slides;
};

static struct pp_error *choose_probes(struct slide_search *search, const struct evidence *evidence)
{
	size_t witnesses = 0, sampled = 0, index = 0, count;

	vector_for_each(seen, &evidence->seen) {
		witnesses += seen->is_witness;
		sampled += seen->was_sampled;
	}
	search->probes_are_returns = witnesses >= 4;
	count = search->probes_are_returns ? witnesses : sampled;
	vector_for_each(seen, &evidence->seen) {
		if ((search->probes_are_returns ? seen->is_witness : seen->was_sampled) &&
		    index++ % (count / QUICK_TESTS + 1) == 0)
			TRY(vector_push(&search->probes, seen->addr));
	}
	return NULL;
}

/* Every slide that puts one of a few probes into the text. One of them is surely the kernel's. */
static struct pp_error *list_slides(struct slide_search *search, uint64_t alignment)
{
	size_t kept = 0;

	for (size_t i = 0; i < search->probes.count; i += search->probes.count / PIVOTS + 1) {
		uint64_t highest = search->probes.items[i] - search->text->link_addr;
		uint64_t offset = highest % alignment;

		for (size_t n = 0; offset < search->text->size && n < MOST_SLIDES_A_PIVOT;
		     offset += alignment, n++)
			TRY(vector_push(&search->slides, (struct slide){ highest - offset }));
	}
	TRY(vector_sort_by(&search->slides, slide));
	vector_for_each(slide, &search->slides) {
		if (!kept || slide->slide != search->slides.items[kept - 1].slide)
			search->slides.items[kept++] = *slide;
	}
	search->slides.count = kept;
	return NULL;
}

static struct pp_error *count_misses(struct slide_search *search, struct slide *slide)
{
	const struct elf_section *text = search->text;

	vector_for_each(probe, &search->probes) {
		uint64_t offset = *probe - slide->slide - text->link_addr;
		struct boundary boundary;

		if (offset >= text->size) {
			slide->misses++;
		} else if (search->probes_are_returns) {
			slide->misses += !call_may_end_at(search->image->arch, search->image->file,
							  text, offset);
		} else {
			TRY(boundaries_at(&search->boundaries, text->link_addr + offset, false,
					  &boundary));
			slide->misses += boundary.kind == AT_NO_INSTRUCTION;
		}
	}
	return NULL;
}

static void search_deinit(struct slide_search *search)
{
	boundaries_deinit(&search->boundaries);
	vector_deinit(&search->probes);
	vector_deinit(&search->slides);
}

static unsigned int explained(const struct fit *fit, bool by_returns)
{
	return by_returns ? fit->returns_after_call : fit->samples_on_instruction;
}

static struct pp_error *judge_finalists(struct kernel_space *space,
					const struct slide_search *search, uint64_t *slide,
					const char **evidence)
{
	bool by_returns = search->probes_are_returns;
	int64_t needed = SLIDE_MARGIN + 10 * (64 - __builtin_clzll(search->slides.count));
	int64_t best_weight, rival_weight = 0;
	unsigned int rival_count = 0;
	struct fit best = { 0 };

	TRY(fit_kernel(&space->evidence, search->image, search->slides.items[0].slide, &best));
	best_weight = fit_weight(&best, space->rules);
	for (size_t i = 1; i < MIN(search->slides.count, FINALISTS); i++) {
		struct fit fit = { 0 };

		TRY(fit_kernel(&space->evidence, search->image, search->slides.items[i].slide,
			       &fit));
		rival_weight = MAX(rival_weight, fit_weight(&fit, space->rules));
		rival_count = MAX(rival_count, explained(&fit, by_returns));
	}
	if (fit_verdict(&best, space->rules) != FIT_CONFIRMED || best_weight < needed ||
	    best_weight < 2 * rival_weight + SLIDE_MARGIN)
		return NULL;
	*slide = search->slides.items[0].slide;
	*evidence =
		arena_printf(&space->arena, "%u of %u %s, against %u at the next best slide",
			     explained(&best, by_returns), by_returns ? best.returns : best.samples,
			     by_returns ? "return addresses follow a call" :
					  "sampled addresses start an instruction",
			     rival_count);
	return *evidence ? NULL : error_no_memory();
}

struct pp_error *infer_slide(struct kernel_space *space, const struct image *vmlinux,
			     uint64_t *slide, const char **evidence)
{
	cleanup(search_deinit) struct slide_search search = {
		.image = vmlinux,
		.text = elf_section_by_name(vmlinux->file, ".text"),
		.boundaries = { vmlinux->arch, vmlinux->file, &vmlinux->symbols },
	};
	const struct evidence *seen;

	if (!vmlinux->arch->flow || !search.text || !search.text->data.size)
		return NULL;
	TRY(space_evidence(space, &seen));
	TRY(choose_probes(&search, seen));
	if (!search.probes_are_returns && !space->rules->start_tenths)
		return NULL;
	TRY(list_slides(&search, space->rules->slide_alignment ?: SMALLEST_PAGE));
	if (!search.slides.count)
		return NULL;
	vector_for_each(candidate, &search.slides)
		TRY(count_misses(&search, candidate));
	TRY(vector_sort_by(&search.slides, misses));
	return judge_finalists(space, &search, slide, evidence);
}
