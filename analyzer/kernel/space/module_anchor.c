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

	if (module->source == ADDRESS_SAVED_KALLSYMS ||
	    (!is_text && layout->lacks_relocs && space->rules->has_leading_areas))
		return true;
	module_layout_place(layout, GROUP_CODE, base, ADDRESS_REPLAYED);
	if (text && text->addr == module->start)
		text->source = module->source;
	return base % SMALLEST_PAGE == 0 || layout->lacks_relocs;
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
		if (section->group != group || section->source <= ADDRESS_REPLAYED)
			continue;
		known = known ?: section;
		agrees &= section->addr - section->offset == known->addr - known->offset;
	}
	if (!known)
		return true;
	base = known->addr - known->offset;
	agrees &= base % SMALLEST_PAGE == 0 || (layout->lacks_relocs && group == GROUP_CODE);
	if (agrees || (group == GROUP_CODE && !module_layout_first(layout, group)->offset))
		module_layout_place(layout, group, base, ADDRESS_REPLAYED);
	return agrees || group != GROUP_CODE;
}

static bool has_kernel_symbol(const struct kernel_space *space, const char *name)
{
	uint64_t addr;

	if (space->core.image && space->core.image->symbols.symbols.count)
		return symtab_find(&space->core.image->symbols, name, NULL);
	return space->saved.kallsyms && saved_text_symbol(space->saved.kallsyms, name, &addr);
}

/* Known by the loader's own functions, since vendors backport the change that splits modules. */
static bool loads_in_one_piece(struct kernel_space *space)
{
	if (space->one_piece == ANSWER_UNKNOWN)
		space->one_piece =
			has_kernel_symbol(space, "load_module") &&
					!has_kernel_symbol(space, "module_get_offset_and_type") ?
				ANSWER_YES :
				ANSWER_NO;
	return space->one_piece == ANSWER_YES;
}

/* What an unknown loader put around the known sections is unknown. */
static void forget_generated(struct module_layout *layout)
{
	vector_for_each(section, &layout->sections) {
		if (!section->in_file && section->source == ADDRESS_REPLAYED)
			section->source = ADDRESS_UNKNOWN;
	}
}

static bool anchor_layout(struct kernel_space *space, const struct module *module,
			  const struct section_vote *votes, struct module_layout *layout)
{
	bool is_possible = anchor_at_start(space, module, layout);
	struct group_spacing spacing;

	is_possible &= pin_saved(space, module, votes, layout);
	for (enum section_group group = 0; group <= GROUP_WRITABLE; group++)
		is_possible &= complete_group(layout, group);
	if (!is_possible)
		forget_generated(layout);
	else if (code_base(layout) && loads_in_one_piece(space) &&
		 module_length_fits(space, module, layout, &spacing))
		module_layout_place_data(layout, code_base(layout), spacing, ADDRESS_REPLAYED);
	return is_possible;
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
	TRY(module_layouts_plan(file, space->rules, module->layouts));
	for (unsigned int variant = 0; variant < space->rules->variant_count; variant++) {
		if (anchor_layout(space, module, votes, &module->layouts[variant]))
			module->variants |= 1U << variant;
	}
	return NULL;
}
