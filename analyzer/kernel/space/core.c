/* Chooses a vmlinux that fits the capture, and finds how far it was slid. */
#include <inttypes.h>

#include "analyzer/image/banner.h"
#include "analyzer/kernel/space/space.h"
#include "formats/elf/elf_table.h"

/* With this many return addresses, a vmlinux that fits at no slide is not the one that ran. */
#define AMPLE_WITNESSES 200

const char *const map_end_symbols[] = { "_etext", "_edata", "_end", "_einittext" };

const char *core_length_misfit(struct kernel_space *space)
{
	return arena_printf(&space->arena,
			    "its text is not 0x%" PRIx64
			    " bytes long, as the recorded kernel's was",
			    space->core.map_end - space->core.anchor_addr);
}

bool core_map_ends_at(const struct core *core, uint64_t addr)
{
	return core->map_end == addr || core->map_end == align_up(addr, SMALLEST_PAGE) ||
	       core->map_end == align_up(addr, SMALLEST_PAGE) + SMALLEST_PAGE;
}

bool core_map_has_real_length(const struct kernel_space *space)
{
	const struct core *core = &space->core;

	if (!core->anchor || core->map_end <= core->anchor_addr ||
	    core->map_end - core->anchor_addr > LARGEST_KERNEL)
		return false;
	vector_for_each(module, &space->modules) {
		if ((*module)->start == core->map_end)
			return false;
	}
	return true;
}

/* Linker markers are not always in a code section, or in any. */
static bool marker_addr(const void *vmlinux, const char *name, uint64_t *link_addr)
{
	const struct image *image = vmlinux;
	const struct symbol *symbol = symtab_find(&image->symbols, name, NULL);
	const struct elf_section *text = elf_section_by_name(image->file, ".text");
	struct elf_file *file = image->symbol_file;
	struct elf_symbol entry;
	struct elf_table table;

	if (symbol) {
		*link_addr = symbol->addr;
		return true;
	}
	table = elf_table_open(file, elf_section_by_type(file, SHT_SYMTAB));
	for (size_t i = 1; elf_symbol_read(&table, i, &entry); i++) {
		if (!entry.is_undefined && text_equal(entry.name, name)) {
			*link_addr = entry.link_addr;
			return true;
		}
	}
	/* A stripped vmlinux still shows where its text starts. */
	if (!text || table.count || !text_ends_with(name, "text") || name[1] == 'e')
		return false;
	if (text_equal(name, "_text"))
		text = elf_section_by_name(image->file, ".head.text") ?: text;
	*link_addr = text->link_addr;
	return true;
}

static struct marker_source markers_of(const struct image *vmlinux)
{
	return (struct marker_source){ marker_addr, vmlinux };
}

static bool length_fits(const struct core *core, struct marker_source markers, uint64_t slide)
{
	uint64_t end;

	for (size_t i = 0; i < ARRAY_SIZE(map_end_symbols); i++) {
		if (markers.find(markers.table, map_end_symbols[i], &end) &&
		    core_map_ends_at(core, end + slide))
			return true;
	}
	return false;
}

static bool is_possible_slide(const struct kernel_space *space, uint64_t slide)
{
	return space->rules->slide_alignment ? slide % space->rules->slide_alignment == 0 : !slide;
}

static struct pp_error *weigh_slide(struct kernel_space *space, struct marker_source markers,
				    uint64_t slide, int64_t *weight)
{
	const struct core *core = &space->core;
	const struct evidence *evidence;
	struct fit fit = { 0 };

	if (markers.is_slid) {
		*weight = slide ? 0 : HINT_WEIGHT;
		return NULL;
	}
	*weight = HINT_WEIGHT *
		  (int64_t)(is_possible_slide(space, slide) + length_fits(core, markers, slide));
	if (markers.table != core->image)
		return NULL;
	TRY(space_evidence(space, &evidence));
	TRY(fit_kernel(evidence, core->image, slide, &fit));
	*weight += fit_weight(&fit, space->rules);
	return NULL;
}

struct pp_error *core_choose_anchor(struct kernel_space *space, struct marker_source markers,
				    bool *is_clear)
{
	static const char *const anchors[] = { "_text", "_stext" };
	uint64_t addrs[ARRAY_SIZE(anchors)] = { 0 };
	int64_t weights[ARRAY_SIZE(anchors)] = { 0 };
	struct core *core = &space->core;
	unsigned int candidates = 0;

	*is_clear = true;
	for (size_t i = 0; core->anchor && core->is_anchor_assumed && i < ARRAY_SIZE(anchors);
	     i++) {
		if (markers.find(markers.table, anchors[i], &addrs[i]) &&
		    (!candidates || addrs[i] != addrs[0]))
			candidates |= 1U << i;
	}
	if (__builtin_popcount(candidates) > 1) {
		for_each_variant(i, candidates)
			TRY(weigh_slide(space, markers, core->anchor_addr - addrs[i], &weights[i]));
		candidates = surviving_variants(weights, candidates);
	}
	if (candidates)
		core->anchor = anchors[__builtin_ctz(candidates)];
	*is_clear = __builtin_popcount(candidates) < 2;
	return NULL;
}

static struct pp_error *test_slide(struct kernel_space *space, enum verdict *verdict)
{
	struct core *core = &space->core;
	const struct evidence *evidence;
	struct fit fit = { 0 };

	TRY(space_evidence(space, &evidence));
	TRY(fit_kernel(evidence, core->image, core->slide, &fit));
	*verdict = fit_verdict(&fit, space->rules);
	core->evidence = fit_describe(&fit, &space->arena);
	if (*verdict == FIT_CONFIRMED && !core->verification)
		core->verification = VERIFIED_BY_SAMPLES;
	return core->evidence ? NULL : error_no_memory();
}

/* With @on_trust, the file that the user named is taken unless the samples object. */
static struct pp_error *slide_from_kallsyms(struct kernel_space *space, bool on_trust)
{
	struct saved_candidate_text *candidate;
	struct core *core = &space->core;
	uint64_t link_addr, runtime_addr;
	enum verdict verdict;

	if (!marker_addr(core->image, "_stext", &link_addr))
		return NULL;
	for (size_t rank = 0; !core->source; rank++) {
		TRY(saved_candidate(space, SAVED_KALLSYMS, rank, &candidate));
		if (!candidate)
			break;
		if (!candidate->is_usable || candidate->is_system_map ||
		    !saved_text_symbol(&candidate->text, "_stext", &runtime_addr))
			continue;
		core->slide = runtime_addr - link_addr;
		TRY(test_slide(space, &verdict));
		if (verdict == FIT_CONFIRMED ||
		    (verdict == FIT_UNDECIDED && on_trust && candidate->contents.was_named))
			core->source = ADDRESS_SAVED_KALLSYMS;
	}
	return NULL;
}

static struct pp_error *slide_without_map(struct kernel_space *space)
{
	struct core *core = &space->core;
	const char *evidence = NULL;

	TRY(slide_from_kallsyms(space, false));
	if (core->source)
		return NULL;
	if (!space->context.inputs->no_infer)
		TRY(infer_slide(space, core->image, &core->slide, &evidence));
	if (!evidence)
		return slide_from_kallsyms(space, true);
	core->source = ADDRESS_INFERRED;
	core->evidence = evidence;
	core->verification = core->verification ?: VERIFIED_BY_SAMPLES;
	note(space->context.warnings,
	     "%s: no map gives its address, so the KASLR slide 0x%" PRIx64 " was inferred from the "
	     "samples: %s",
	     core->object->name, core->slide, evidence);
	return NULL;
}

static struct pp_error *slide_from_map(struct kernel_space *space)
{
	struct core *core = &space->core;
	uint64_t link_addr;
	bool is_clear;

	TRY(core_choose_anchor(space, markers_of(core->image), &is_clear));
	if (!is_clear) {
		warn(space->context.warnings,
		     "%s: its map may start at _text or at _stext, and too few samples show which; pass that boot's /proc/kallsyms with --kallsyms, or --kaslr-offset",
		     core->object->name);
		return NULL;
	}
	if (!marker_addr(core->image, core->anchor, &link_addr))
		return NULL;
	/* No kernel is moved to 0: that is an address that was hidden. */
	if (!core->anchor_addr && link_addr) {
		core->anchor = NULL;
		return NULL;
	}
	core->slide = core->anchor_addr - link_addr;
	core->source = ADDRESS_RECORDED;
	return NULL;
}

static struct pp_error *slide_as_stated(struct kernel_space *space)
{
	const struct optional_u64 *option = &space->context.inputs->kaslr_offset;
	struct core *core = &space->core;

	core->slide = option->is_set ? option->value : 0;
	core->source = option->is_set ? ADDRESS_OPTION : ADDRESS_UNKNOWN;
	if (!core->source && core->anchor)
		TRY(slide_from_map(space));
	if (!core->source && !space->rules->slide_alignment)
		core->source = ADDRESS_LINKED;
	return NULL;
}

static bool misses_every_sample(const struct kernel_space *space)
{
	const struct core *core = &space->core;

	vector_for_each(seen, &space->evidence.seen) {
		if (symtab_at(&core->image->symbols, seen->addr - core->slide))
			return false;
	}
	return space->evidence.seen.count > 0;
}

/* The user has the last word, unless the image is in doubt too. */
static struct pp_error *check_option(struct kernel_space *space, const char **misfit)
{
	struct core *core = &space->core;
	enum verdict verdict;

	TRY(test_slide(space, &verdict));
	if (verdict == FIT_CONTRADICTED && !core->verification)
		*misfit = arena_printf(&space->arena,
				       "the samples do not fit it at that --kaslr-offset: only %s",
				       core->evidence);
	else if (verdict == FIT_CONTRADICTED || misses_every_sample(space))
		warn(space->context.warnings,
		     "--kaslr-offset 0x%" PRIx64
		     " does not fit the samples (%s), so kernel names are "
		     "wrong or missing; leave it out to have the slide worked out",
		     core->slide, core->evidence);
	return NULL;
}

static bool is_map_in_doubt(const struct kernel_space *space)
{
	const struct core *core = &space->core;

	return core->anchor && (core->is_anchor_assumed || !core->anchor_addr ||
				(core_map_has_real_length(space) &&
				 !length_fits(core, markers_of(core->image), core->slide)));
}

/* The build id says that the image is right, so what the samples contradict is the address. */
static struct pp_error *check_address(struct kernel_space *space)
{
	struct core *core = &space->core;
	enum verdict verdict;

	if (is_possible_slide(space, core->slide) && !is_map_in_doubt(space))
		return NULL;
	TRY(test_slide(space, &verdict));
	if (verdict == FIT_CONFIRMED ||
	    (verdict == FIT_UNDECIDED && core->slide % SMALLEST_PAGE == 0))
		return NULL;
	warn(space->context.warnings,
	     "%s: its recorded address 0x%" PRIx64 " cannot be right (%s) and is ignored; record "
	     "with a newer perf",
	     core->object->name, core->anchor_addr, core->evidence);
	core->source = ADDRESS_UNKNOWN;
	core->anchor = NULL;
	return slide_without_map(space);
}

/* For a capture with no build id. Sets @misfit if the image cannot be the kernel that ran. */
static struct pp_error *check_image(struct kernel_space *space, const char **misfit)
{
	bool has_length = core_map_has_real_length(space);
	struct core *core = &space->core;
	enum verdict verdict;

	TRY(test_slide(space, &verdict));
	if (verdict == FIT_CONTRADICTED)
		*misfit = arena_printf(&space->arena, "the samples do not fit it: only %s",
				       core->evidence);
	else if (verdict == FIT_UNDECIDED && has_length &&
		 !length_fits(core, markers_of(core->image), core->slide))
		*misfit = core_length_misfit(space);
	else if (verdict == FIT_UNDECIDED && has_length && core->release &&
		 space->context.target.release)
		core->verification = VERIFIED_BY_SIZE;
	return NULL;
}

static struct pp_error *check_unplaced(struct kernel_space *space, const char **misfit)
{
	const struct evidence *evidence;
	size_t witnesses = 0;

	if (space->core.verification || space->context.inputs->no_infer ||
	    !space->core.image->arch->flow || !elf_file_has_code(space->core.image->file))
		return NULL;
	TRY(space_evidence(space, &evidence));
	vector_for_each(seen, &evidence->seen)
		witnesses += seen->is_witness;
	if (witnesses >= AMPLE_WITNESSES)
		*misfit =
			arena_printf(&space->arena,
				     "at no slide do the samples' %zu return addresses follow its "
				     "calls",
				     witnesses);
	return NULL;
}

static struct pp_error *place_image(struct kernel_space *space, const char **misfit)
{
	const char *release = space->context.target.release;
	struct core *core = &space->core;

	core->evidence = NULL;
	core->verification = core->object->build_id.size && core->image->build_id.size ?
				     VERIFIED_BY_BUILD_ID :
				     UNVERIFIED;
	core->release = core->verification ? NULL : release_in_banner(&space->arena, core->image);
	if (release && core->release && !text_equal(release, core->release)) {
		*misfit = arena_printf(&space->arena,
				       "it is release %s, and the capture was recorded on %s",
				       core->release, release);
		return *misfit ? NULL : error_no_memory();
	}
	TRY(slide_as_stated(space));
	if (core->source == ADDRESS_OPTION)
		return check_option(space, misfit);
	if (core->source)
		return core->verification ? check_address(space) : check_image(space, misfit);
	TRY(slide_without_map(space));
	return core->source ? NULL : check_unplaced(space, misfit);
}

static void find_extent(struct kernel_space *space)
{
	struct core *core = &space->core;

	if (core->image && core->source) {
		core->start = UINT64_MAX;
		vector_for_each(section, &core->image->file->sections) {
			uint64_t addr = section->link_addr + core->slide;

			if (!elf_section_is_code(section) || !section->size)
				continue;
			core->start = MIN(core->start, addr);
			if (addr < core->start + LARGEST_KERNEL)
				core->end = MAX(core->end, addr + section->size);
		}
	} else if (core->anchor) {
		/* Init code lies past the text, so even a true length is too short. */
		core->start = core->anchor_addr;
		core->end = core->start + MIN(LARGEST_KERNEL / 4, UINT64_MAX - core->start);
		vector_for_each(module, &space->modules) {
			if ((*module)->start > core->start)
				core->end = MIN(core->end, (*module)->start);
		}
	}
}

struct pp_error *core_settle(struct kernel_space *space)
{
	struct locator *locator = space->context.locator;
	struct core *core = &space->core;

	for (;;) {
		const char *misfit = NULL;

		TRY(locator_image(locator, core->object, &core->image));
		if (!core->image || !core->image->file)
			break;
		/* A capture with no features leaves the architecture to the images. */
		space->rules = kernel_rules_of(core->image->arch);
		TRY(place_image(space, &misfit));
		if (!misfit)
			break;
		TRY(locator_refuse(locator, core->object, misfit));
		space->rules = kernel_rules_of(space->context.target.arch);
		*core = (struct core){ .object = core->object,
				       .anchor = core->anchor,
				       .is_anchor_assumed = core->is_anchor_assumed,
				       .anchor_addr = core->anchor_addr,
				       .map_end = core->map_end };
	}
	if (core->image && core->image->file && core->source && !core->verification)
		warn(space->context.warnings,
		     "%s: %s is unverified: the capture has no build id for it, and too few samples "
		     "to check it against; make sure that it is the kernel that ran",
		     core->object->name, text_basename(core->image->file->name));
	if (core->image && !core->image->file)
		core->image = NULL;
	core->release = space->context.target.release ?: core->release;
	find_extent(space);
	return NULL;
}
