#include "analyzer/kernel/space/kernel_map.h"

#include "analyzer/kernel/space/space.h"
#include "formats/base/keyed_sort.h"
#include "formats/base/threads/lock.h"

const char *address_source_name(enum address_source source)
{
	static const char *const names[] = {
		[ADDRESS_UNKNOWN] = "unknown",
		[ADDRESS_STALE] = "stale",
		[ADDRESS_INFERRED] = "inferred",
		[ADDRESS_REPLAYED] = "replayed",
		[ADDRESS_LINKED] = "linked",
		[ADDRESS_SAVED_MODULES] = "saved-modules",
		[ADDRESS_RECORDED] = "recorded",
		[ADDRESS_SAVED_KALLSYMS] = "saved-kallsyms",
		[ADDRESS_SAVED_SECTIONS] = "saved-sections",
		[ADDRESS_OPTION] = "option",
	};

	return names[source];
}

const char *verification_name(enum verification verification)
{
	static const char *const names[] = {
		[UNVERIFIED] = "unverified",	     [VERIFIED_BY_SIZE] = "size",
		[VERIFIED_BY_KALLSYMS] = "kallsyms", [VERIFIED_BY_SAMPLES] = "samples",
		[VERIFIED_BY_BUILD_ID] = "build-id",
	};

	return names[verification];
}

static void describe_core(const struct kernel_space *space, struct kernel_map *map)
{
	const struct saved_state *saved = &space->saved;
	const struct core *core = &space->core;
	struct kernel_region *region = &map->kernel;

	*region = (struct kernel_region){
		.name = "kernel",
		.object = core->object,
		.image = core->image,
		.is_named_by_kallsyms = saved->kallsyms && !core_has_names(core),
		.start = core->start,
		.end = core->end,
		.source = core->source,
		.verification = core->verification,
		.evidence = core->evidence,
		.time = ALL_TIME,
	};
	map->is_restricted = !core->anchor;
	map->has_slide = core->source != ADDRESS_UNKNOWN;
	map->slide = core->slide;
	map->kallsyms_name = saved->kallsyms_name;
	if (core->source)
		return;
	if (core->anchor) {
		region->source = ADDRESS_RECORDED;
		region->end = core_map_has_real_length(space) ? core->map_end : core->end;
	} else if (saved->kallsyms &&
		   saved_text_symbol(saved->kallsyms, "_stext", &region->start) &&
		   saved_text_symbol(saved->kallsyms, "_etext", &region->end)) {
		region->source = ADDRESS_SAVED_KALLSYMS;
		region->start += saved->kallsyms_slide;
		region->end += saved->kallsyms_slide;
	}
}

/* From the module's own start to the end of whatever is known to follow without a gap. */
static void measure(struct kernel_region *region)
{
	const struct module_section *first =
		module_layout_first(region->layout, GROUP_CODE) ?:
			module_layout_first(region->layout, GROUP_INIT_CODE);

	if (!first)
		return;
	region->start = region->end = first->addr;
	vector_for_each(section, &region->layout->sections) {
		if (section->group == first->group && section->source)
			region->end = MAX(region->end, section->addr + section->size);
	}
}

static struct pp_error *describe_module(struct kernel_space *space, struct module *module,
					struct kernel_map *map)
{
	struct kernel_region region;

	TRY(module_settle(space, module));
	region = (struct kernel_region){
		.name = module->name,
		.object = module->object,
		.image = module->image,
		.is_named_by_kallsyms = !module->image && module->saved.symbols.count,
		.start = module->start,
		.end = module->start + MIN(module->length, UINT64_MAX - module->start),
		.source = module->is_misplaced ? ADDRESS_UNKNOWN : module->source,
		.verification = module->verification,
		.evidence = module->evidence,
		.time = module->time,
		.init_time = module->init_time,
	};
	TRY(module_layout_of(space, module, &region.layout));
	if (region.layout)
		measure(&region);
	return vector_push(&map->modules, region);
}

static struct pp_error *describe(struct kernel_space *space, struct kernel_map *out)
{
	TRY(space_settle(space));
	TRY(infer_modules(space));
	describe_core(space, out);
	vector_for_each(module, &space->modules)
		TRY(describe_module(space, *module, out));
	return vector_sort_by(&out->modules, start);
}

struct pp_error *kernel_space_describe(struct kernel_space *space, struct kernel_map *out)
{
	hold_lock(&space->lock);

	*out = (struct kernel_map){ 0 };
	return describe(space, out);
}

void kernel_map_deinit(struct kernel_map *map)
{
	vector_deinit(&map->modules);
}

static struct kernel_symbol line_for(const struct symbol *symbol, uint64_t runtime_addr,
				     const char *module, enum address_source source)
{
	return (struct kernel_symbol){
		.addr = runtime_addr,
		.name = symbol->name,
		.module = module,
		.type = symbol->binding == STB_LOCAL ? 't' :
			symbol->binding == STB_WEAK  ? 'W' :
						       'T',
		.is_inferred = source == ADDRESS_INFERRED,
	};
}

static struct pp_error *list_vmlinux(const struct core *core, kernel_symbols *out)
{
	vector_for_each(symbol, &core->image->symbols.symbols)
		TRY(vector_push(out,
				line_for(symbol, symbol->addr + core->slide, NULL, core->source)));
	/* perf relocates a kallsyms by the symbol that the map names. */
	if (!core->anchor || symtab_find(&core->image->symbols, core->anchor, NULL))
		return NULL;
	return vector_push(out,
			   (struct kernel_symbol){ core->anchor_addr, core->anchor, NULL, 'T' });
}

static struct pp_error *list_module(struct kernel_space *space, struct module *module,
				    kernel_symbols *out)
{
	const struct module_layout *layout;
	const struct symtab *table;

	TRY(module_layout_of(space, module, &layout));
	if (!layout)
		return NULL;
	table = &module->image->symbols;
	vector_for_each(section, &layout->sections) {
		uint64_t start = section->in_file ? section->in_file->link_addr : 0;

		if (section->group != GROUP_CODE || !section->source || !start)
			continue;
		for (size_t i = vector_count_at_most(&table->symbols, addr, start - 1);
		     i < table->symbols.count &&
		     table->symbols.items[i].addr - start <= section->size;
		     i++)
			TRY(vector_push(
				out, line_for(&table->symbols.items[i],
					      table->symbols.items[i].addr - start + section->addr,
					      module->name, module->source)));
	}
	TRY(module_stubs(space, module, &table));
	vector_for_each(symbol, &table->symbols)
		TRY(vector_push(out, line_for(symbol, symbol->addr, module->name, module->source)));
	return NULL;
}

/* The saved symbols of whatever has no image. */
static struct pp_error *list_saved(struct kernel_space *space, kernel_symbols *out)
{
	vector_for_each(entry, &space->saved.kallsyms->entries) {
		const struct module *module = space_find_module(space, entry->module);
		bool is_core = !entry->module[0];

		if (!saved_entry_is_code(entry) || (is_core && core_has_names(&space->core)) ||
		    (module && (module->image || !module->saved.symbols.count)))
			continue;
		TRY(vector_push(out, (struct kernel_symbol){
					     entry->addr + space->saved.kallsyms_slide, entry->name,
					     is_core ? NULL : entry->module, entry->type }));
	}
	return NULL;
}

struct pp_error *kernel_space_symbols(struct kernel_space *space, kernel_symbols *out)
{
	cleanup(kernel_map_deinit) struct kernel_map map = { 0 };
	hold_lock(&space->lock);

	TRY(describe(space, &map));
	if (core_has_names(&space->core))
		TRY(list_vmlinux(&space->core, out));
	vector_for_each(module, &space->modules)
		TRY(list_module(space, *module, out));
	if (space->saved.kallsyms)
		TRY(list_saved(space, out));
	return vector_sort_by(out, addr);
}
