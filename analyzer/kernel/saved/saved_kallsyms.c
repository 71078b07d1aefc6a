/* Chooses the kallsyms or System.map that goes with the capture, and takes names from it. */
#include <inttypes.h>

#include "analyzer/architectures.h"
#include "analyzer/kernel/space/space.h"

/* A kallsyms has no sizes. A longer gap than this is not one function. */
#define LARGEST_GAP (UINT64_C(256) << 10)
#define SYMBOLS_COMPARED 1024

struct judgement {
	uint64_t slide;
	const char *misfit;
	bool is_verified;
};

static bool has_symbol_at(const struct saved_text *kallsyms, uint64_t addr, const char *name)
{
	const struct saved_entry *entries = kallsyms->entries.items;

	for (size_t i = vector_count_at_most(&kallsyms->entries, addr, addr);
	     i && entries[i - 1].addr == addr; i--) {
		if (text_equal(entries[i - 1].name, name))
			return true;
	}
	return false;
}

static void compare_with_vmlinux(struct kernel_space *space, const struct saved_text *kallsyms,
				 struct judgement *out)
{
	const struct core *core = &space->core;
	size_t step = kallsyms->entries.count / SYMBOLS_COMPARED + 1, compared = 0, agreeing = 0;

	for (size_t i = 0; i < kallsyms->entries.count; i += step) {
		const struct saved_entry *entry = &kallsyms->entries.items[i];
		const struct symbol *symbol;

		if (entry->module[0] || !saved_entry_is_code(entry) ||
		    symbol_name_is_marker(entry->name) || symbol_name_is_internal(entry->name))
			continue;
		symbol = symtab_at(&core->image->symbols, entry->addr - core->slide);
		compared++;
		agreeing +=
			symbol && has_symbol_at(kallsyms, symbol->addr + core->slide, symbol->name);
	}
	out->is_verified |= agreeing > 0;
	if (agreeing < compared - compared / 10)
		out->misfit = arena_printf(&space->arena,
					   "only %zu of %zu of its symbols are where vmlinux had "
					   "them, so it is from another boot or kernel",
					   agreeing, compared);
}

static void compare_with_map(struct kernel_space *space,
			     const struct saved_candidate_text *candidate, struct judgement *out)
{
	const struct core *core = &space->core;
	bool has_end = false;
	uint64_t addr;

	if (!saved_text_symbol(&candidate->text, core->anchor, &addr))
		return;
	if (candidate->is_system_map && !space->context.inputs->kaslr_offset.is_set) {
		out->slide = core->anchor_addr - addr;
	} else if (addr + out->slide != core->anchor_addr) {
		out->misfit =
			arena_printf(&space->arena,
				     "it has %s at 0x%" PRIx64 " and the capture at 0x%" PRIx64
				     ", so it is from another boot",
				     core->anchor, addr + out->slide, core->anchor_addr);
		return;
	}
	out->is_verified = !candidate->is_system_map;
	if (!core_map_has_real_length(space) || core->image)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(map_end_symbols); i++) {
		if (!saved_text_symbol(&candidate->text, map_end_symbols[i], &addr))
			continue;
		has_end = true;
		if (core_map_ends_at(core, addr + out->slide)) {
			out->is_verified = true;
			return;
		}
	}
	if (has_end)
		out->misfit = core_length_misfit(space);
}

/* How far the code symbol at @index reaches. */
static uint64_t symbol_reach(const struct saved_text *kallsyms, size_t index)
{
	const struct saved_entry *entry = &kallsyms->entries.items[index];
	size_t next = index + 1;
	uint64_t gap;

	if (entry->name[0] == '_' && entry->name[1] == 'e' &&
	    (text_equal(entry->name, "_etext") || text_equal(entry->name, "_einittext")))
		return 0;
	if (next < kallsyms->entries.count && kallsyms->entries.items[next].addr == entry->addr)
		next = vector_count_at_most(&kallsyms->entries, addr, entry->addr);
	if (kallsyms->entries.items[next - 1].has_unknown_end)
		return 0;
	if (next == kallsyms->entries.count)
		return SMALLEST_PAGE;
	gap = kallsyms->entries.items[next].addr - entry->addr;
	if (gap > LARGEST_GAP || !text_equal(kallsyms->entries.items[next].module, entry->module))
		return MIN(gap, SMALLEST_PAGE);
	return gap;
}

/* With no code to look at, all that can be asked is whether the samples fall in its functions. */
static struct pp_error *compare_with_samples(struct kernel_space *space,
					     const struct saved_text *kallsyms,
					     struct judgement *out)
{
	const struct evidence *evidence;
	size_t all = 0, inside = 0;

	TRY(space_evidence(space, &evidence));
	vector_for_each(seen, &evidence->seen) {
		uint64_t addr = seen->addr - out->slide;
		size_t past = vector_count_at_most(&kallsyms->entries, addr, addr);
		const struct saved_entry *entry = past ? &kallsyms->entries.items[past - 1] : NULL;

		all++;
		inside += entry && saved_entry_is_code(entry) &&
			  addr - entry->addr < symbol_reach(kallsyms, past - 1);
	}
	if (all >= 16 && inside < all - all / 3)
		out->misfit =
			arena_printf(&space->arena,
				     "only %zu of the samples' %zu kernel addresses are in its "
				     "functions, so it is from another boot",
				     inside, all);
	return NULL;
}

static bool find_marker(const void *kallsyms, const char *name, uint64_t *addr)
{
	return saved_text_symbol(kallsyms, name, addr);
}

/* Settles what the map's address is that of, and whether a map at 0 was only hidden. */
static struct pp_error *interpret_map(struct kernel_space *space,
				      const struct saved_candidate_text *candidate,
				      struct judgement *out)
{
	const struct marker_source markers = { find_marker, &candidate->text,
					       !candidate->is_system_map };
	struct core *core = &space->core;
	bool is_clear;
	uint64_t addr;

	if (!core->anchor || core->source == ADDRESS_RECORDED)
		return NULL;
	TRY(core_choose_anchor(space, markers, &is_clear));
	if (!is_clear && candidate->is_system_map && !space->context.inputs->kaslr_offset.is_set)
		out->misfit =
			"the capture's map may start at its _text or at its _stext; pass --kaslr-offset, or supply vmlinux";
	if (!core->anchor_addr && find_marker(markers.table, core->anchor, &addr) && addr)
		core->anchor = NULL;
	return NULL;
}

static struct pp_error *judge(struct kernel_space *space,
			      const struct saved_candidate_text *candidate, struct judgement *out)
{
	const struct optional_u64 *option = &space->context.inputs->kaslr_offset;
	const struct core *core = &space->core;

	*out = (struct judgement){ .slide = candidate->is_system_map ? option->value : 0 };
	TRY(interpret_map(space, candidate, out));
	if (core->anchor)
		compare_with_map(space, candidate, out);
	else if (candidate->is_system_map && !option->is_set && space->rules->slide_alignment)
		out->misfit =
			"a System.map does not say where the kernel was, and neither does the "
			"capture; pass --kaslr-offset, or supply vmlinux";
	if (out->misfit)
		return NULL;
	if (core_has_names(core))
		compare_with_vmlinux(space, &candidate->text, out);
	else if (!out->is_verified && !(core->anchor && core->anchor_addr))
		TRY(compare_with_samples(space, &candidate->text, out));
	return NULL;
}

static bool lists_module(const struct saved_text *kallsyms, const struct module *module)
{
	size_t first = vector_count_at_most(&kallsyms->entries, addr, module->start - 1);

	for (size_t i = first; i < kallsyms->entries.count; i++) {
		if (text_equal(kallsyms->entries.items[i].module, module->name))
			return true;
	}
	return false;
}

/* A recorded module that the file lacks may have been cut off, along with part of another. */
static void check_for_cut(struct kernel_space *space, struct saved_candidate_text *candidate)
{
	struct saved_text *kallsyms = &candidate->text;

	if (!kallsyms->last_module || kallsyms->is_cut_among_modules)
		return;
	vector_for_each(module, &space->modules) {
		if ((*module)->start && !lists_module(kallsyms, *module)) {
			saved_text_doubt_last_module(kallsyms);
			saved_text_warn_of_last_module(kallsyms, candidate->contents.name,
						       space->context.warnings);
			return;
		}
	}
}

struct pp_error *saved_choose_kallsyms(struct kernel_space *space)
{
	const struct core *core = &space->core;
	bool has_names = core_has_names(core);
	struct saved_candidate_text *candidate;
	struct judgement judgement;

	for (size_t rank = 0; !space->saved.kallsyms; rank++) {
		TRY(saved_candidate(space, SAVED_KALLSYMS, rank, &candidate));
		if (!candidate)
			break;
		if (!candidate->is_usable || (candidate->is_system_map && has_names))
			continue;
		TRY(judge(space, candidate, &judgement));
		if (judgement.misfit) {
			warnings_add(space->context.warnings,
				     candidate->contents.was_named || !has_names ?
					     SEVERITY_WARNING :
					     SEVERITY_NOTE,
				     "refused %s: %s; use one saved in the boot that was recorded",
				     candidate->contents.name, judgement.misfit);
			continue;
		}
		if (!judgement.is_verified)
			warn(space->context.warnings,
			     "%s is unverified: nothing in the capture shows that it is from the "
			     "%s that was recorded; supply vmlinux to have it checked",
			     candidate->contents.name,
			     candidate->is_system_map ? "kernel" : "boot");
		check_for_cut(space, candidate);
		space->saved.kallsyms = &candidate->text;
		space->saved.kallsyms_name = candidate->contents.name;
		space->saved.kallsyms_slide = judgement.slide;
	}
	return NULL;
}

static struct pp_error *build_names(struct kernel_space *space)
{
	const struct saved_text *kallsyms = space->saved.kallsyms;

	TRY(image_create_empty(space->context.target.arch ?: arch_by_elf(EM_NONE, 8),
			       &space->saved.names));
	space->saved.names->symbols.is_kernel = true;
	space->saved.names->big_endian = space->context.target.big_endian;
	TRY(vector_reserve(&space->saved.names->symbols.symbols, kallsyms->entries.count));
	vector_for_each(entry, &kallsyms->entries) {
		struct symbol symbol = { .addr = entry->addr, .name = entry->name };

		if (!saved_entry_is_code(entry) || symbol_name_is_internal(entry->name))
			continue;
		symbol.size = symbol_reach(kallsyms, (size_t)(entry - kallsyms->entries.items));
		symbol.rank = symbol_name_is_marker(entry->name) ? SYMBOL_MARKER : SYMBOL_LABEL;
		if (!symbol.size && symbol.rank != SYMBOL_MARKER)
			continue;
		symbol.binding = entry->type == 'T' ? STB_GLOBAL :
				 entry->type == 't' ? STB_LOCAL :
						      STB_WEAK;
		TRY(symtab_add(&space->saved.names->symbols, &symbol));
	}
	return symtab_finish(&space->saved.names->symbols);
}

struct pp_error *saved_kallsyms_place(struct kernel_space *space, uint64_t runtime_addr,
				      bool is_caller, struct place *out, const char **module)
{
	const struct saved_text *kallsyms = space->saved.kallsyms;

	*module = NULL;
	if (!kallsyms)
		return NULL;
	if (!space->saved.names)
		TRY(build_names(space));
	place_in_image(out, space->saved.names, runtime_addr - space->saved.kallsyms_slide,
		       is_caller);
	if (out->symbol) {
		size_t past = vector_count_at_most(&kallsyms->entries, addr, out->symbol->addr);

		*module = kallsyms->entries.items[past - 1].module;
	}
	return NULL;
}
