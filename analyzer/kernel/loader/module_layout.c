#include "analyzer/kernel/loader/module_layout.h"

#include "analyzer/image/image.h"
#include "formats/elf/elf_table.h"

/* No module is near this size, and sums of such sections cannot wrap. */
#define LARGEST_SECTION (UINT64_C(1) << 30)

static bool anywhere(uint64_t runtime_addr, uint64_t kernel_start)
{
	(void)kernel_start;
	return runtime_addr >= SMALLEST_PAGE;
}

/* With no rules, the size of what a loader fills is unknown, and so is the order of the data. */
static struct pp_error *make_unknown_room(struct module_plan *plan, unsigned int variant)
{
	static const char *const areas[] = { ".plt", ".init.plt", ".stubs", ".ftrace_trampoline",
					     ".text.ftrace_trampoline" };

	(void)variant;
	for (size_t i = 0; i < ARRAY_SIZE(areas); i++)
		module_plan_generate(plan, areas[i], 0, 1);
	vector_for_each(section, &plan->sections)
		section->is_uncertain = section->is_generated || !(section->flags & SHF_EXECINSTR);
	return NULL;
}

/* Code may have been added in front of any section. */
static struct pp_error *make_room_anywhere(struct module_plan *plan, unsigned int variant)
{
	(void)variant;
	plan->leading[0] = (struct planned_section){ .name = ".plt",
						     .flags = SHF_ALLOC | SHF_EXECINSTR,
						     .is_generated = true,
						     .is_uncertain = true };
	vector_for_each(section, &plan->sections)
		section->is_uncertain = true;
	return NULL;
}

const struct kernel_rules *kernel_rules_of(const struct arch *arch)
{
	static const struct kernel_rules generic = {
		.slide_alignment = SMALLEST_PAGE,
		.variant_count = 1,
		.may_hold_modules = anywhere,
		.make_room = make_unknown_room,
	}, padding = {
		.slide_alignment = SMALLEST_PAGE,
		.variant_count = 1,
		.may_hold_modules = anywhere,
		.make_room = make_room_anywhere,
	};

	if (arch && arch->kernel)
		return arch->kernel;
	return arch && arch->pads_modules ? &padding : &generic;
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

/* A kernel that cannot unload keeps no exit code. */
static bool drops_exit_code(const struct elf_file *file, struct loader loader)
{
	const char *magic = module_info(file, "vermagic");

	if (magic)
		return !strstr(magic, " mod_unload");
	return loader.cannot_unload && elf_section_by_name(file, ".modinfo");
}

static struct pp_error *plan_sections(struct module_plan *plan, struct loader loader)
{
	bool frees_exit = drops_exit_code(plan->file, loader);

	plan->sections.count = 0;
	vector_for_each(section, &plan->file->sections) {
		const char *name = section->name;
		bool is_freed = (!loader.rules->keeps_init && text_starts_with(name, ".init")) ||
				(frees_exit && text_starts_with(name, ".exit"));

		TRY(vector_push(&plan->sections,
				(struct planned_section){
					.name = section->name,
					.in_file = section,
					.flags = is_left_out(section->name) ? 0 : section->flags,
					.size = MIN(section->size, LARGEST_SECTION),
					.alignment = MIN(section->alignment, LARGEST_SECTION),
					.is_init = is_freed,
					.is_sealed = text_equal(name, ".data..ro_after_init") ||
						     text_equal(name, "__jump_table"),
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
	return section->is_sealed ? GROUP_READ_ONLY_AFTER_INIT : GROUP_WRITABLE;
}

static struct pp_error *append(struct module_layout *layout, const struct module_plan *plan,
			       const struct planned_section *section, enum section_group group)
{
	const struct module_section *last =
		layout->sections.count ? vector_last(&layout->sections) : NULL;
	bool is_uncertain = section->is_uncertain || (section->is_generated && plan->lacks_relocs);
	uint64_t offset;

	if (!(section->flags & SHF_ALLOC) || group_of(section) != group)
		return NULL;
	offset = align_up(layout->group_size[group], section->alignment);
	layout->group_size[group] = offset + section->size;
	return vector_push(
		&layout->sections,
		(struct module_section){
			.name = section->name,
			.in_file = section->is_generated ? NULL : section->in_file,
			.id = section->in_file ? section->in_file->index + LEADING_AREAS :
						 (uint32_t)(section - plan->leading),
			.group = group,
			.offset = offset,
			.size = section->size,
			.alignment = section->alignment,
			.is_stubs = section == plan->stubs,
			.is_uncertain = is_uncertain,
			.is_adrift = (is_uncertain && (offset || section->is_generated)) ||
				     (last && last->group == group &&
				      (last->is_adrift || last->is_uncertain)),
		});
}

static struct pp_error *plan_variant(struct module_plan *plan, struct loader loader,
				     unsigned int variant, struct module_layout *layout)
{
	TRY(plan_sections(plan, loader));
	if (loader.rules->make_room)
		TRY(loader.rules->make_room(plan, variant));
	layout->lacks_relocs = plan->lacks_relocs;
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

struct pp_error *module_layouts_plan(struct elf_file *file, struct loader loader,
				     struct module_layout *layouts)
{
	cleanup(plan_deinit) struct module_plan plan = { .file = file };

	if (loader.rules->needs_room) {
		plan.lacks_relocs = !elf_file_has_code(file);
		TRY(collect_relocs(&plan, file, loader.rules));
	}
	for_each_variant(variant, loader.variants)
		TRY(plan_variant(&plan, loader, variant, &layouts[variant]));
	return NULL;
}

void module_layout_deinit(struct module_layout *layout)
{
	vector_deinit(&layout->sections);
	vector_deinit(&layout->stub_targets);
	vector_deinit(&layout->far_branches);
	*layout = (struct module_layout){ 0 };
}

void module_layouts_deinit(struct module_layout *layouts)
{
	for (size_t i = 0; i < MOST_LOADER_VARIANTS; i++)
		module_layout_deinit(&layouts[i]);
}

/* How many far branches come in the same order in both. */
static size_t common_branches(const struct module_layout *a, const struct module_layout *b)
{
	size_t count = 0, most = MIN(a->far_branches.count, b->far_branches.count);

	while (count < most &&
	       a->far_branches.items[count].target == b->far_branches.items[count].target)
		count++;
	return count;
}

static struct pp_error *keep_common(struct module_layout *kept, const struct module_layout *other)
{
	auto_free size_t *index_of = NULL; /* in @other, by id */
	size_t ids = 0;

	vector_for_each(section, &other->sections)
		ids = MAX(ids, section->id);
	index_of = calloc(ids + 1, sizeof(*index_of));
	if (!index_of)
		return error_no_memory();
	vector_for_each(section, &other->sections)
		index_of[section->id] = (size_t)(section - other->sections.items);
	vector_for_each(section, &kept->sections) {
		const struct module_section *twin = &other->sections.items[index_of[section->id]];

		section->size = MIN(section->size, twin->size);
		section->source = twin->addr == section->addr ? MIN(section->source, twin->source) :
								ADDRESS_UNKNOWN;
	}
	kept->far_branches.count = common_branches(kept, other);
	if (kept->stub_size != other->stub_size)
		kept->far_branches.count = kept->stub_targets.count = 0;
	return NULL;
}

struct pp_error *module_layouts_merge(const struct module_layout *layouts, unsigned int variants,
				      struct module_layout *out)
{
	const struct module_layout *first = &layouts[__builtin_ctz(variants)];

	module_layout_deinit(out);
	out->stub_size = first->stub_size;
	vector_for_each(section, &first->sections)
		TRY(vector_push(&out->sections, *section));
	vector_for_each(target, &first->stub_targets)
		TRY(vector_push(&out->stub_targets, *target));
	vector_for_each(branch, &first->far_branches)
		TRY(vector_push(&out->far_branches, *branch));
	for_each_variant(variant, variants & (variants - 1))
		TRY(keep_common(out, &layouts[variant]));
	return NULL;
}

/* Variants never reorder code, so its sections pair up. */
bool module_layouts_share_code(const struct module_layout *a, const struct module_layout *b,
			       bool and_stubs)
{
	for (size_t i = 0; i < a->sections.count && a->sections.items[i].group == GROUP_CODE; i++) {
		const struct module_section *ours = &a->sections.items[i],
					    *theirs = &b->sections.items[i];

		if (ours->size && (ours->in_file || and_stubs) &&
		    (ours->addr != theirs->addr || !ours->source != !theirs->source))
			return false;
	}
	return !and_stubs ||
	       (a->stub_size == b->stub_size &&
		common_branches(a, b) == MAX(a->far_branches.count, b->far_branches.count));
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

uint64_t module_layout_code_offset(const struct module_layout *layout, enum section_group group)
{
	vector_for_each(section, &layout->sections) {
		if (section->group == group && section->in_file && section->size)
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
		if (section->group == group && !section->is_adrift)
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
