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

static struct pp_error *find_in_vmlinux(struct core *core, const char *name,
					const struct symbol **out)
{
	const struct indexed_name *found;

	if (core->image && !core->globals.table.count)
		TRY(name_index_add(&core->globals, &core->image->symbols, INDEX_GLOBAL_CODE));
	found = name_index_find(&core->globals, name);
	*out = found ? found->symbol : NULL;
	return NULL;
}

/* Indexes the global code of the modules that @module says it imports from. */
static struct pp_error *index_dependencies(struct kernel_space *space, const struct module *module,
					   struct name_index *index)
{
	auto_free char *list = strdup(module_info(module->image->file, "depends") ?: "");
	char *rest = list;

	if (!list)
		return error_no_memory();
	for (const char *word; (word = strsep(&rest, ","));) {
		const char *name = module_name_of(&space->arena, word);
		struct module *other = name ? space_find_module(space, name) : NULL;

		if (other && other->source != ADDRESS_INFERRED)
			TRY(module_settle(space, other));
		if (other && other->source != ADDRESS_INFERRED && other->image)
			TRY(name_index_add(index, &other->image->symbols, INDEX_GLOBAL_CODE));
	}
	return NULL;
}

/*
 * Imports that are aliases of one function share a stub. Two that are found in no image may be, so
 * the list ends before the second.
 */
static struct pp_error *list_distinct_targets(struct kernel_space *space,
					      const struct module *module, string_vector *targets)
{
	cleanup(name_index_deinit) struct name_index imported = { 0 };
	cleanup(hash_table_deinit) struct hash_table in_vmlinux = { 0 }, in_modules = { 0 };
	size_t missing = 0;

	TRY(index_dependencies(space, module, &imported));
	vector_for_each(name, &module->layout.stub_targets) {
		const struct indexed_name *found = name_index_find(&imported, *name);
		struct hash_table *seen = found ? &in_modules : &in_vmlinux;
		const struct symbol *target = found ? found->symbol : NULL;

		if (!found)
			TRY(find_in_vmlinux(&space->core, *name, &target));
		if (!target && missing++)
			break;
		/* Two modules may have a function at one link address, so that proves no alias. */
		if (target && hash_table_get(seen, target->addr)) {
			if (found)
				break;
			continue;
		}
		if (target)
			TRY(hash_table_put(seen, target->addr, space));
		TRY(vector_push(targets, *name));
	}
	return NULL;
}

/*
 * Only vmlinux can be out of reach. A branch shares the last entry if that leads to the same place,
 * and with some loaders any such entry.
 */
static struct pp_error *list_far_targets(struct kernel_space *space,
					 const struct module_layout *layout, string_vector *targets)
{
	const struct module_section *section = layout->sections.items;
	uint64_t reach = space->rules->branch_reach, last = 0;
	cleanup(hash_table_deinit) struct hash_table made = { 0 };
	struct core *core = &space->core;

	if (!layout->far_branches.count || !core->image || !core->source || !section->source ||
	    !modules_reach_each_other(space, section->addr))
		return NULL;
	vector_for_each(branch, &layout->far_branches) {
		const struct symbol *target;

		TRY(find_in_vmlinux(core, branch->target, &target));
		while (section->in_file != branch->section) {
			if (section++ == vector_last(&layout->sections))
				return NULL;
		}
		if (!section->source)
			return NULL;
		if (!target || target->addr == last || hash_table_get(&made, target->addr) ||
		    target->addr + core->slide - (section->addr + branch->offset) + reach <
			    2 * reach)
			continue;
		last = target->addr;
		if (space->rules->aliases_share_stub)
			TRY(hash_table_put(&made, last, space));
		TRY(vector_push(targets, branch->target));
	}
	return NULL;
}

/* Whatever follows the entries with known targets gets the area's name. */
static struct pp_error *name_stubs(struct kernel_space *space, const struct module *module,
				   const struct module_section *area, struct symtab *stubs)
{
	const struct module_layout *layout = &module->layout;
	struct symbol symbol = { area->addr, layout->stub_size, .rank = SYMBOL_FUNCTION };
	auto_vector string_vector listed = { 0 };
	const string_vector *targets = &listed;

	if (layout->far_branches.count)
		TRY(list_far_targets(space, layout, &listed));
	else if (space->rules->aliases_share_stub)
		TRY(list_distinct_targets(space, module, &listed));
	else
		targets = &layout->stub_targets;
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
			TRY(name_stubs(space, module, section, &module->stubs));
		else if (section->size)
			TRY(symtab_add(&module->stubs, &(struct symbol){ .addr = section->addr,
									 .size = section->size,
									 .name = section->name,
									 .rank = SYMBOL_SIZED }));
	}
	return symtab_finish(&module->stubs);
}
