/* Names the code that the loader writes into a module: PLT entries, veneers and stubs. */
#include "analyzer/kernel/space/space.h"

static bool modules_reach_each_other(const struct kernel_space *space, uint64_t addr)
{
	for (size_t i = 0; i < space->known_modules; i++) {
		uint64_t start = space->modules.items[i]->start;

		if (MAX(start, addr) - MIN(start, addr) >= space->rules->branch_reach)
			return false;
	}
	return true;
}

/* Only vmlinux can be out of reach. A branch to the same place as the last shares its entry. */
static struct pp_error *list_far_targets(struct kernel_space *space,
					 const struct module_layout *layout, string_vector *targets)
{
	const struct module_section *section = layout->sections.items;
	uint64_t reach = space->rules->branch_reach, last = 0;
	struct core *core = &space->core;

	if (!layout->far_branches.count || !core->image || !core->source ||
	    !modules_reach_each_other(space, section->addr))
		return NULL;
	if (!core->globals.table.count)
		TRY(name_index_add(&core->globals, &core->image->symbols, INDEX_GLOBAL_CODE));
	vector_for_each(branch, &layout->far_branches) {
		const struct indexed_name *name = name_index_find(&core->globals, branch->target);
		const struct symbol *target = name ? name->symbol : NULL;

		while (section->in_file != branch->section) {
			if (section++ == vector_last(&layout->sections))
				return NULL;
		}
		if (!target || target->addr == last ||
		    target->addr + core->slide - (section->addr + branch->offset) + reach <
			    2 * reach)
			continue;
		last = target->addr;
		TRY(vector_push(targets, branch->target));
	}
	return NULL;
}

/* Whatever follows the entries with known targets gets the area's name. */
static struct pp_error *name_stubs(struct kernel_space *space, const struct module_layout *layout,
				   const struct module_section *area, struct symtab *stubs)
{
	struct symbol symbol = { area->addr, layout->stub_size, .rank = SYMBOL_FUNCTION };
	auto_vector string_vector far_targets = { 0 };
	const string_vector *targets =
		layout->far_branches.count ? &far_targets : &layout->stub_targets;

	TRY(list_far_targets(space, layout, &far_targets));
	for (size_t i = 0; i < targets->count && (i + 1) * symbol.size <= area->size; i++) {
		symbol.name = arena_printf(&space->arena, "%s@plt", targets->items[i]);
		if (!symbol.name)
			return error_no_memory();
		TRY(symtab_add(stubs, &symbol));
		symbol.addr += symbol.size;
	}
	symbol.size = area->addr + area->size - symbol.addr;
	symbol.name = area->name;
	return symbol.size ? symtab_add(stubs, &symbol) : NULL;
}

struct pp_error *module_stubs(struct kernel_space *space, struct module *module,
			      const struct symtab **out)
{
	const struct module_layout *layout;

	*out = &module->stubs;
	TRY(module_layout_of(space, module, &layout));
	if (!layout || module->stubs.symbols.count)
		return NULL;
	vector_for_each(section, &layout->sections) {
		if (section->in_file || section->group != GROUP_CODE || !section->source)
			continue;
		if (section->is_stubs)
			TRY(name_stubs(space, layout, section, &module->stubs));
		else if (section->size)
			TRY(symtab_add(&module->stubs, &(struct symbol){ .addr = section->addr,
									 .size = section->size,
									 .name = section->name,
									 .rank = SYMBOL_SIZED }));
	}
	return symtab_finish(&module->stubs);
}
