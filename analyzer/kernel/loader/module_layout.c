#include "analyzer/kernel/loader/module_layout.h"

#include "analyzer/image/image.h"

/* No module is near this size, and sums of such sections cannot wrap. */
#define LARGEST_SECTION (UINT64_C(1) << 30)

static bool anywhere(uint64_t runtime_addr, uint64_t kernel_start)
{
	(void)kernel_start;
	return runtime_addr >= SMALLEST_PAGE;
}

const struct kernel_rules *kernel_rules_of(const struct arch *arch)
{
	static const struct kernel_rules generic = {
		.slide_alignment = SMALLEST_PAGE,
		.variant_count = 1,
		.may_hold_modules = anywhere,
	};

	return arch && arch->kernel ? arch->kernel : &generic;
}

static int compare_relocs(const void *left, const void *right)
{
	const struct module_reloc *a = left, *b = right;

	return COMPARE(a->section->index, b->section->index) ?:
		       COMPARE(a->type, b->type)	     ?:
		       COMPARE(a->symbol, b->symbol)	     ?:
		       COMPARE(a->addend, b->addend)	     ?:
							       COMPARE(a->position, b->position);
}

static struct pp_error *collect_relocs(struct module_plan *plan, struct elf_file *file,
				       const struct kernel_rules *rules)
{
	struct elf_table symbols = elf_table_open(file, elf_section_by_type(file, SHT_SYMTAB));

	vector_for_each(table, &file->sections) {
		const struct elf_section *target = elf_section_by_index(file, table->info);
		struct elf_symbol symbol;
		struct elf_table relocs;
		struct elf_reloc reloc;

		if ((table->type != SHT_RELA && table->type != SHT_REL) || !target ||
		    !(target->flags & SHF_ALLOC))
			continue;
		relocs = elf_table_open(file, table);
		for (size_t i = 0; elf_reloc_read(&relocs, i, &reloc); i++) {
			if (!rules->needs_room(reloc.type) ||
			    !elf_symbol_read(&symbols, reloc.symbol, &symbol))
				continue;
			TRY(vector_push(&plan->relocs, (struct module_reloc){
							       .section = target,
							       .offset = reloc.offset,
							       .addend = reloc.addend,
							       .type = reloc.type,
							       .symbol = reloc.symbol,
							       .position = plan->relocs.count,
							       .index = i,
							       .table_size = relocs.count,
							       .symbol_name = symbol.name,
							       .symbol_section = symbol.section,
						       }));
		}
	}
	if (!rules->takes_relocs_in_file_order)
		vector_sort(&plan->relocs, compare_relocs);
	return NULL;
}

/* The loader reads these, or copies them elsewhere, but gives them no room in the module. */
static bool is_left_out(const char *name)
{
	return text_equal(name, ".modinfo") || text_equal(name, "__versions") ||
	       text_starts_with(name, "__version_ext_") || text_equal(name, ".data..percpu");
}

static struct pp_error *plan_sections(struct module_plan *plan, const struct kernel_rules *rules)
{
	const char *magic = module_info(plan->file, "vermagic");
	/* A kernel that cannot unload frees exit code along with init code. */
	bool frees_exit = magic && strstr(magic, " SMP ") && !strstr(magic, "mod_unload");

	plan->sections.count = 0;
	vector_for_each(section, &plan->file->sections) {
		bool is_freed = text_starts_with(section->name, ".init") ||
				(frees_exit && text_starts_with(section->name, ".exit"));

		TRY(vector_push(&plan->sections,
				(struct planned_section){
					.name = section->name,
					.in_file = section,
					.flags = is_left_out(section->name) ? 0 : section->flags,
					.size = MIN(section->size, LARGEST_SECTION),
					.alignment = MIN(section->alignment, LARGEST_SECTION),
					.is_init = is_freed && !rules->keeps_init,
				}));
	}
	return NULL;
}

static enum section_group group_of(const struct planned_section *section)
{
	if (section->flags & SHF_EXECINSTR)
		return section->is_init ? GROUP_INIT_CODE : GROUP_CODE;
	if (section->is_init)
		return GROUP_INIT_DATA;
	if (!(section->flags & SHF_WRITE))
		return GROUP_READ_ONLY;
	if (text_equal(section->name, ".data..ro_after_init") ||
	    text_equal(section->name, "__jump_table"))
		return GROUP_READ_ONLY_AFTER_INIT;
	return GROUP_WRITABLE;
}

static struct pp_error *append(struct module_layout *layout, const struct module_plan *plan,
			       const struct planned_section *section, enum section_group group)
{
	uint64_t offset = align_up(layout->group_size[group], section->alignment);

	if (!(section->flags & SHF_ALLOC) || group_of(section) != group)
		return NULL;
	layout->group_size[group] = offset + section->size;
	return vector_push(&layout->sections,
			   (struct module_section){
				   .name = section->name,
				   .in_file = section->is_generated ? NULL : section->in_file,
				   .group = group,
				   .offset = offset,
				   .size = section->size,
				   .alignment = section->alignment,
				   .is_stubs = section == plan->stubs,
			   });
}

static struct pp_error *plan_variant(struct module_plan *plan, const struct kernel_rules *rules,
				     unsigned int variant, struct module_layout *layout)
{
	TRY(plan_sections(plan, rules));
	if (rules->make_room) {
		TRY(rules->make_room(plan, variant));
		layout->lacks_relocs = !elf_file_has_code(plan->file);
	}
	layout->stub_size = plan->stub_size;
	layout->stub_targets = plan->stub_targets;
	plan->stub_targets = (string_vector){ 0 };
	layout->far_branches = plan->far_branches;
	plan->far_branches = (far_branch_vector){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(plan->leading); i++)
		TRY(append(layout, plan, &plan->leading[i], GROUP_CODE));
	for (enum section_group group = 0; group < GROUP_COUNT; group++) {
		vector_for_each(section, &plan->sections)
			TRY(append(layout, plan, section, group));
	}
	return NULL;
}

static void plan_deinit(struct module_plan *plan)
{
	vector_deinit(&plan->sections);
	vector_deinit(&plan->relocs);
	vector_deinit(&plan->stub_targets);
	vector_deinit(&plan->far_branches);
}

struct pp_error *module_layouts_plan(struct elf_file *file, const struct kernel_rules *rules,
				     struct module_layout *layouts)
{
	cleanup(plan_deinit) struct module_plan plan = { .file = file };

	if (rules->needs_room)
		TRY(collect_relocs(&plan, file, rules));
	for (unsigned int variant = 0; variant < rules->variant_count; variant++)
		TRY(plan_variant(&plan, rules, variant, &layouts[variant]));
	return NULL;
}

void module_layouts_deinit(struct module_layout *layouts)
{
	for (size_t i = 0; i < MOST_LOADER_VARIANTS; i++) {
		vector_deinit(&layouts[i].sections);
		vector_deinit(&layouts[i].stub_targets);
		vector_deinit(&layouts[i].far_branches);
		layouts[i] = (struct module_layout){ 0 };
	}
}

struct module_section *module_layout_find(const struct module_layout *layout, const char *name)
{
	vector_for_each(section, &layout->sections) {
		if (section->size && text_equal(section->name, name))
			return section;
	}
	return NULL;
}

const struct module_section *module_layout_first(const struct module_layout *layout,
						 enum section_group group)
{
	vector_for_each(section, &layout->sections) {
		if (section->group == group && section->source > ADDRESS_STALE)
			return section;
	}
	return NULL;
}

uint64_t module_layout_code_offset(const struct module_layout *layout)
{
	vector_for_each(section, &layout->sections) {
		if (section->group == GROUP_CODE && section->in_file && section->size)
			return section->offset;
	}
	return 0;
}

const struct module_section *module_layout_at(const struct module_layout *layout,
					      uint64_t runtime_addr)
{
	const struct module_section *best = NULL;

	vector_for_each(section, &layout->sections) {
		if (section->source > (best ? best->source : ADDRESS_STALE) &&
		    runtime_addr - section->addr < section->size)
			best = section;
	}
	return best;
}

static void place(struct module_section *section, uint64_t addr, enum address_source source)
{
	if (section->source < source) {
		section->addr = addr;
		section->source = source;
	}
}

void module_layout_place(struct module_layout *layout, enum section_group group, uint64_t base,
			 enum address_source source)
{
	vector_for_each(section, &layout->sections) {
		if (section->group != group)
			continue;
		if (!layout->lacks_relocs || section->in_file)
			place(section, base + section->offset, source);
	}
}

/* The offset of a data section that comes after one that ends at @end. */
static uint64_t next_offset(const struct module_section *section, uint64_t end,
			    struct group_spacing spacing)
{
	if (!section->offset && !spacing.is_packed)
		end = align_up(end, spacing.page_size);
	return align_up(end, section->alignment);
}

static bool is_resident_data(const struct module_section *section)
{
	return section->group > GROUP_CODE && section->group <= GROUP_WRITABLE;
}

void module_layout_place_data(struct module_layout *layout, uint64_t base,
			      struct group_spacing spacing, enum address_source source)
{
	uint64_t end = layout->group_size[GROUP_CODE];

	vector_for_each(section, &layout->sections) {
		if (is_resident_data(section)) {
			end = next_offset(section, end, spacing);
			place(section, base + end, source);
			end += section->size;
		}
	}
}

static uint64_t resident_size(const struct module_layout *layout, struct group_spacing spacing)
{
	uint64_t end = layout->group_size[GROUP_CODE];

	vector_for_each(section, &layout->sections) {
		if (is_resident_data(section))
			end = next_offset(section, end, spacing) + section->size;
	}
	return end;
}

/* The loader keeps the symbols behind the data: at most all of them, with a type letter each. */
static uint64_t most_symbol_bytes(struct elf_file *file)
{
	const struct elf_section *symbols = elf_section_by_type(file, SHT_SYMTAB);
	const struct elf_section *names =
		symbols ? elf_section_by_index(file, symbols->link) : NULL;

	return names ? symbols->data.size + symbols->data.size / 16 + names->data.size : 0;
}

bool module_layout_fits_length(const struct module_layout *layout, struct elf_file *file,
			       const struct kernel_rules *rules, uint64_t length,
			       struct group_spacing *spacing)
{
	uint64_t symbols = most_symbol_bytes(file);

	for (unsigned int packed = 0; packed < 2 && !layout->lacks_relocs; packed++) {
		for (uint64_t page = 0x10000; page >= SMALLEST_PAGE; page /= 2) {
			uint64_t size;

			*spacing = (struct group_spacing){ page, packed };
			if (!(rules->page_sizes & page) || (!packed && length % page))
				continue;
			size = resident_size(layout, *spacing);
			if (length >= size &&
			    length <= align_up(size, page) + align_up(symbols, page))
				return true;
		}
	}
	return false;
}
