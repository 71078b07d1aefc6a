/* Ties a module's layouts to the addresses that are known, the best source last. */
#include "analyzer/kernel/space/space.h"

/* What the saved symbols say of one section. */
struct section_vote {
	uint64_t addr;
	size_t agreeing, disagreeing;
};

static uint64_t code_base(const struct module_layout *layout)
{
	const struct module_section *section = module_layout_first(layout, GROUP_CODE);

	return section ? section->addr - section->offset : 0;
}

bool module_length_fits(const struct kernel_space *space, const struct module *module,
			const struct module_layout *layout, struct group_spacing *spacing)
{
	/* A map that starts at .text has the module's whole length, or the rest of it. */
	uint64_t lead = module->length % SMALLEST_PAGE ? module->start - code_base(layout) : 0;

	return module->source != ADDRESS_SAVED_KALLSYMS &&
	       module_layout_fits_length(layout, module->image->file, space->rules,
					 module->length + lead, spacing);
}

/* Places the code by the module's start. False if this layout cannot have started there. */
static bool anchor_at_start(const struct kernel_space *space, const struct module *module,
			    struct module_layout *layout)
{
	struct module_section *text = module_layout_find(layout, ".text");
	bool is_text = text && (module->source == ADDRESS_SAVED_SECTIONS ||
				(module->source == ADDRESS_RECORDED && space->maps_start_at_text));
	uint64_t base = module->start - (is_text ? text->offset : 0);

	if (module->source == ADDRESS_SAVED_KALLSYMS)
		return true;
	if (is_text && text->is_adrift) {
		text->addr = module->start;
		text->source = module->source;
		return true;
	}
	module_layout_place(layout, GROUP_CODE, base, ADDRESS_REPLAYED);
	if (text && text->addr == module->start)
		text->source = module->source;
	return base % SMALLEST_PAGE == 0;
}

/* Each symbol that the image and the kallsyms share gives its section's address. */
static struct pp_error *count_votes(const struct module *module, struct section_vote *votes,
				    const char **misfit, struct arena *arena)
{
	cleanup(name_index_deinit) struct name_index names = { 0 };
	size_t code = 0, fitting = 0;
	const struct symtab *data;

	TRY(image_data_symbols(module->image, &data));
	TRY(name_index_add(&names, &module->image->symbols, INDEX_CODE));
	TRY(name_index_add(&names, data, INDEX_DATA));
	vector_for_each(saved, &module->saved.symbols) {
		const struct saved_entry *entry = *saved;
		const struct indexed_name *name = name_index_find(&names, entry->name);
		const struct symbol *symbol = name ? name->symbol : NULL;
		const struct elf_section *section =
			symbol ? elf_section_at(module->image->file, symbol->addr) : NULL;
		struct section_vote *vote = section ? &votes[section->index] : NULL;
		uint64_t addr;

		if (symbol_name_is_internal(entry->name) || (name && name->is_ambiguous))
			continue;
		code += saved_entry_is_code(entry);
		if (!vote)
			continue;
		addr = (entry->addr & ~(uint64_t)symbol->thumb) -
		       (symbol->addr - section->link_addr);
		vote->addr = vote->agreeing ? vote->addr : addr;
		vote->agreeing += addr == vote->addr;
		vote->disagreeing += addr != vote->addr;
		fitting += saved_entry_is_code(entry) && addr == vote->addr;
	}
	if (fitting >= code - code / 16 || !module->image->symbols.symbols.count)
		return NULL;
	*misfit = arena_printf(
		arena, "only %zu of the kallsyms' %zu functions are in it at the same offsets",
		fitting, code);
	return *misfit ? NULL : error_no_memory();
}

/* False if the replay had put the section elsewhere. */
static bool pin(const struct kernel_space *space, struct module_section *section, uint64_t addr,
		enum address_source source)
{
	bool agrees = !section->source || section->addr == addr;

	if (section->group >= GROUP_INIT_CODE && !space->rules->keeps_init)
		source = ADDRESS_STALE;
	section->addr = addr;
	section->source = source;
	return agrees;
}

static bool pin_saved(const struct kernel_space *space, const struct module *module,
		      const struct section_vote *votes, struct module_layout *layout)
{
	bool agrees = true;

	vector_for_each(section, &layout->sections) {
		const struct section_vote *vote =
			section->in_file ? &votes[section->in_file->index] : NULL;

		if (vote && vote->agreeing && !vote->disagreeing)
			agrees &= pin(space, section, vote->addr, ADDRESS_SAVED_KALLSYMS);
	}
	vector_for_each(entry, &module->saved.sections) {
		struct module_section *section = module_layout_find(layout, (*entry)->name);

		if (section)
			agrees &= pin(space, section, (*entry)->addr, ADDRESS_SAVED_SECTIONS);
	}
	return agrees;
}

/*
 * One known section places the rest of its group. False if the known ones are not spaced as this
 * layout has them; the rest of that group is then unknown.
 */
static bool complete_group(struct module_layout *layout, enum section_group group)
{
	const struct module_section *known = NULL;
	bool agrees = true;
	uint64_t base;

	vector_for_each(section, &layout->sections) {
		if (section->group != group || section->source <= ADDRESS_REPLAYED ||
		    section->is_adrift)
			continue;
		known = known ?: section;
		agrees &= section->addr - section->offset == known->addr - known->offset;
	}
	if (!known)
		return true;
	base = known->addr - known->offset;
	agrees &= base % SMALLEST_PAGE == 0;
	if (agrees)
		module_layout_place(layout, group, base, ADDRESS_REPLAYED);
	return agrees;
}

/* Known by the loader's own functions, since vendors backport the change that splits modules. */
static bool loads_in_one_piece(struct kernel_space *space)
{
	if (space->one_piece == ANSWER_UNKNOWN)
		space->one_piece =
			space_has_function(space, "load_module") &&
					!space_has_function(space, "module_get_offset_and_type") ?
				ANSWER_YES :
				ANSWER_NO;
	return space->one_piece == ANSWER_YES;
}

static void forget_replayed_code(struct module_layout *layout)
{
	vector_for_each(section, &layout->sections) {
		if (section->group == GROUP_CODE && section->source == ADDRESS_REPLAYED)
			section->source = ADDRESS_UNKNOWN;
	}
}

/*
 * Where the start of the code is unknown, a placed section still places the file's next ones, up to
 * something that the loader adds. False if that puts a known one elsewhere.
 */
static bool replay_onward(struct module_layout *layout)
{
	uint64_t end = 0;

	vector_for_each(section, &layout->sections) {
		uint64_t addr = align_up(end, section->alignment);

		if (section->group != GROUP_CODE)
			break;
		if (end && section->in_file && !section->is_uncertain) {
			if (section->source && section->addr != addr)
				return false;
			section->addr = addr;
			section->source = section->source ?: ADDRESS_REPLAYED;
		}
		end = section->source && section->in_file ? section->addr + section->size : 0;
	}
	return true;
}

/* False if the known addresses of code rule this layout out. Those of data only clear @fits_data.
 */
static bool anchor_layout(struct kernel_space *space, const struct module *module,
			  const struct section_vote *votes, struct module_layout *layout,
			  bool *fits_data)
{
	bool is_possible = anchor_at_start(space, module, layout);
	struct group_spacing spacing;

	is_possible &= pin_saved(space, module, votes, layout);
	is_possible &= complete_group(layout, GROUP_CODE);
	*fits_data = true;
	for (enum section_group group = GROUP_READ_ONLY; group <= GROUP_WRITABLE; group++)
		*fits_data &= complete_group(layout, group);
	if (!is_possible)
		forget_replayed_code(layout);
	if (!replay_onward(layout)) {
		forget_replayed_code(layout);
		return false;
	}
	if (is_possible && code_base(layout) && loads_in_one_piece(space) &&
	    module_length_fits(space, module, layout, &spacing))
		module_layout_place_data(layout, code_base(layout), spacing, ADDRESS_REPLAYED);
	return is_possible;
}

static struct pp_error *anchor_layouts(struct kernel_space *space, struct module *module,
				       const struct section_vote *votes)
{
	struct loader loader = { space->rules, all_variants(space->rules) };
	unsigned int fitting_data = 0;

	if (!elf_file_has_code(module->image->file))
		loader.cannot_unload = space_has_function(space, "load_module") &&
				       !space_has_function(space, "module_put");
	TRY(module_layouts_plan(module->image->file, loader, module->layouts));
	for_each_variant(variant, loader.variants) {
		bool fits_data;

		if (!anchor_layout(space, module, votes, &module->layouts[variant], &fits_data))
			continue;
		module->variants |= 1U << variant;
		fitting_data |= (unsigned int)fits_data << variant;
	}
	module->variants = fitting_data ?: module->variants;
	return NULL;
}

struct pp_error *module_anchor(struct kernel_space *space, struct module *module,
			       const char **misfit)
{
	struct elf_file *file = module->image->file;
	auto_free struct section_vote *votes = calloc(file->sections.count + 1, sizeof(*votes));

	if (!votes)
		return error_no_memory();
	if (module->saved.symbols.count)
		TRY(count_votes(module, votes, misfit, &space->arena));
	module_layouts_deinit(module->layouts);
	module->variants = 0;
	if (*misfit && module->verification) {
		warn(space->context.warnings,
		     "%s: %s lists another build of it, and is not used for it; save kallsyms right "
		     "after recording",
		     module->object->name, space->saved.kallsyms_name);
		memset(votes, 0, file->sections.count * sizeof(*votes));
		module->saved.symbols.count = 0;
		*misfit = NULL;
	}
	return anchor_layouts(space, module, votes);
}
