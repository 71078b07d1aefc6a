/*
 * The arm and arm64 loaders size .plt for every branch that leaves its section. Which of them get
 * an entry depends on how far their targets turn out to be.
 */
#include "formats/target/kernel_rules.h"

#include "arch-arm/arm.h"

#define ARM64_ENTRY_SIZE 12
#define ARM64_ENTRIES_A_PAGE (0x1000 / ARM64_ENTRY_SIZE)
#define ARM_ENTRY_SIZE 8

enum counted_branches {
	SORTED_BUT_ONE, /* since Linux 5.9 */
	ALL_SORTED,
	NONE_COUNTED, /* without KASLR every target was in reach, until Linux 6.5 */
};

/* Each is two variants: the odd one works around the Cortex-A53's erratum 843419. */
static const struct arm64_loader {
	uint8_t entry_size; /* 16 before Linux 5.0 */
	uint8_t cache_line;
	uint8_t ftrace_entries; /* 2 from Linux 5.5 to 6.1 */
	enum counted_branches branches;
} arm64_loaders[] = {
	{ 12, 64, 2, SORTED_BUT_ONE }, { 12, 64, 1, SORTED_BUT_ONE }, { 12, 64, 2, ALL_SORTED },
	{ 12, 64, 1, ALL_SORTED },     { 12, 64, 2, NONE_COUNTED },   { 12, 64, 1, NONE_COUNTED },
	{ 16, 64, 1, ALL_SORTED },     { 16, 128, 1, ALL_SORTED },    { 16, 64, 1, NONE_COUNTED },
};

#define ARM64_VARIANTS (2 * ARRAY_SIZE(arm64_loaders))
_Static_assert(ARM64_VARIANTS <= MOST_LOADER_VARIANTS, "a module has room for every layout");

static bool has_erratum(unsigned int variant)
{
	return variant % 2;
}

static bool arm64_is_branch(uint32_t type)
{
	return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26;
}

static bool arm64_needs_room(uint32_t type)
{
	return arm64_is_branch(type) || type == R_AARCH64_ADR_PREL_PG_HI21 ||
	       type == R_AARCH64_ADR_PREL_PG_HI21_NC;
}

static bool leaves_its_section(const struct module_reloc *reloc)
{
	return elf_section_is_code(reloc->section) && reloc->symbol_section != reloc->section;
}

/*
 * A Cortex-A53 misreads an ADRP in the last two words of a page (erratum 843419). The loader tries
 * to align the section so that no ADRP falls there. Returns true if it needs a veneer instead.
 */
static bool avoid_erratum(struct planned_section *section, uint64_t offset)
{
	uint64_t alignment = 16;

	while (alignment <= 0x1000 && (offset & alignment / 2))
		alignment *= 2;
	if (alignment > 0x1000)
		return true;
	section->alignment = MAX(section->alignment, alignment);
	return false;
}

static bool wants_entry(const struct module_reloc *reloc)
{
	return arm64_is_branch(reloc->type) && leaves_its_section(reloc);
}

/*
 * To find repeats, the loader gathers a section's branches at the front of its table, working
 * from both ends, and sorts them. It stops one short, so one of them may be left out of the sort.
 */
static struct pp_error *find_unsorted(const struct module_reloc *relocs, size_t count,
				      const struct module_reloc **out)
{
	size_t size = relocs->table_size, front = 0, back = size - 1;
	auto_free size_t *table = calloc(size, sizeof(*table)); /* 1 + an index in @relocs, or 0 */

	if (!table)
		return error_no_memory();
	for (size_t i = 0; i < count; i++) {
		if (relocs[i].index < size && wants_entry(&relocs[i]))
			table[relocs[i].index] = i + 1;
	}
	while (front < back) {
		if (table[front]) {
			front++;
		} else if (table[back]) {
			table[front] = table[back];
			table[back] = 0;
		} else {
			back--;
		}
	}
	*out = table[front] ? &relocs[table[front] - 1] : NULL;
	return NULL;
}

static bool share_entry(const struct module_reloc *a, const struct module_reloc *b)
{
	return a && a->type == b->type && a->symbol == b->symbol && !a->addend && !b->addend;
}

static struct pp_error *note_branch(struct module_plan *plan, const struct module_reloc *reloc,
				    unsigned int variant)
{
	/* Veneers for the erratum would come between the entries. */
	if (!reloc || reloc->symbol_section || has_erratum(variant) ||
	    plan->sections.items[reloc->section->index].is_init)
		return NULL;
	return vector_push(&plan->far_branches, (struct far_branch){ reloc->section, reloc->offset,
								     reloc->symbol_name });
}

/* Adds the entries for @count relocations of one section. */
static struct pp_error *count_entries(struct module_plan *plan, const struct module_reloc *relocs,
				      size_t count, unsigned int variant, uint64_t *total)
{
	struct planned_section *section = &plan->sections.items[relocs->section->index];
	const struct arm64_loader *loader = &arm64_loaders[variant / 2];
	const struct module_reloc *unsorted = NULL, *previous = NULL;
	uint64_t entries = 0;

	if (loader->branches == SORTED_BUT_ONE)
		TRY(find_unsorted(relocs, count, &unsorted));
	for (const struct module_reloc *reloc = relocs; reloc < relocs + count; reloc++) {
		if (wants_entry(reloc) && reloc != unsorted && loader->branches != NONE_COUNTED) {
			entries += !share_entry(previous, reloc);
			previous = reloc;
			TRY(note_branch(plan, reloc, variant));
		} else if (!arm64_is_branch(reloc->type) && has_erratum(variant)) {
			entries += avoid_erratum(section, reloc->offset);
		}
	}
	entries += unsorted && !share_entry(previous, unsorted);
	/* A PLT entry holds an ADRP too, so the loader may have to skip one entry in each page. */
	if (has_erratum(variant) && loader->entry_size == ARM64_ENTRY_SIZE)
		entries += (entries + ARM64_ENTRIES_A_PAGE - 1) / ARM64_ENTRIES_A_PAGE;
	*total += entries;
	return note_branch(plan, unsorted, variant);
}

static struct pp_error *arm64_make_room(struct module_plan *plan, unsigned int variant)
{
	const struct arm64_loader *loader = &arm64_loaders[variant / 2];
	uint64_t entries[2] = { 1, 1 }, size = loader->entry_size;

	vector_for_each(section, &plan->sections)
		section->is_uncertain = plan->lacks_relocs && has_erratum(variant) &&
					section->size && (section->flags & SHF_EXECINSTR);
	for (size_t first = 0, end; first < plan->relocs.count; first = end) {
		const struct module_reloc *relocs = &plan->relocs.items[first];
		struct planned_section *section = &plan->sections.items[relocs->section->index];

		end = module_plan_section_end(plan, first);
		if (elf_section_is_code(relocs->section))
			TRY(count_entries(plan, relocs, end - first, variant,
					  &entries[section->is_init]));
	}
	plan->stub_size = size;
	plan->stubs = module_plan_generate(plan, ".plt", entries[0] * size, loader->cache_line);
	module_plan_generate(plan, ".init.plt", entries[1] * size, loader->cache_line);
	module_plan_generate(plan, ".text.ftrace_trampoline", loader->ftrace_entries * size, 4);
	module_plan_generate(plan, ".init.text.ftrace_trampoline", loader->ftrace_entries * size,
			     4);
	return NULL;
}

static bool arm64_may_hold_modules(uint64_t addr, uint64_t kernel_start)
{
	(void)kernel_start;
	return addr >> 52 == 0xfff;
}

/* The id is MIDR_EL1 of the first core, which is a little one where there are two kinds. */
static bool may_be_cortex_a53(const char *cpuid)
{
	uint64_t midr;

	return !cpuid || !text_to_u64(cpuid, 16, &midr) || (midr & 0xff00fff0) == 0x4100d030;
}

static unsigned int arm64_likely_variants(const struct loader_clues *clues)
{
	bool has_plts = kernel_has(clues, "module_emit_plt_entry");
	bool is_since_5_10 = kernel_has(clues, "kernel_clone");
	bool is_before_5_0 = has_plts && !is_since_5_10 && !kernel_has(clues, "get_plt_entry");
	bool lacks_kaslr = has_plts && !kernel_has(clues, "kaslr_init") &&
			   !kernel_has(clues, "kaslr_early_init");
	bool may_have_erratum = may_be_cortex_a53(clues->cpuid) &&
				(!has_plts || kernel_has(clues, "module_emit_veneer_for_adrp"));
	unsigned int ftrace_entries = kernel_has(clues, "ftrace_regs_caller")		     ? 2 :
				      kernel_has(clues, "ftrace_regs_query_register_offset") ? 1 :
											       0;
	unsigned int likely = 0;

	for (unsigned int variant = 0; variant < ARM64_VARIANTS; variant++) {
		const struct arm64_loader *loader = &arm64_loaders[variant / 2];

		if (clues->has_symbols &&
		    (is_before_5_0 == (loader->entry_size == ARM64_ENTRY_SIZE) ||
		     (loader->branches == ALL_SORTED && is_since_5_10) ||
		     (loader->branches == NONE_COUNTED && !lacks_kaslr) ||
		     (ftrace_entries && ftrace_entries != loader->ftrace_entries)))
			continue;
		likely |= (unsigned int)(may_have_erratum || !has_erratum(variant)) << variant;
	}
	return likely;
}

static const struct filler arm64_fillers[] = {
	FILLER("\x1f\x20\x03\xd5", false),
	FILLER("\x00\x00\x00\x00", false),
	{ 0 },
};

const struct kernel_rules arm64_kernel_rules = {
	.fillers = arm64_fillers,
	.slide_alignment = 0x10000,
	.branch_reach = 128 << 20,
	.page_sizes = 0x1000 | 0x4000 | 0x10000,
	.variant_count = ARM64_VARIANTS,
	.return_tenths = 37,
	.may_hold_modules = arm64_may_hold_modules,
	.likely_variants = arm64_likely_variants,
	.needs_room = arm64_needs_room,
	.make_room = arm64_make_room,
};

static const struct {
	uint8_t cache_line, ftrace_entries;
} arm_loaders[] = { { 64, 2 }, { 64, 0 }, { 32, 2 }, { 32, 0 }, { 128, 2 }, { 128, 0 } };

/* ARMv7 has lines of 64 bytes or more, and only the UniPhier's cache needs 128. */
static unsigned int arm_likely_variants(const struct loader_clues *clues)
{
	unsigned int least = kernel_has(clues, "cpu_v7_do_idle") ? 64 : 32, likely = 0;
	unsigned int most =
		!clues->has_symbols || kernel_has(clues, "uniphier_cache_init") ? 128 : 64;
	/* Ftrace got its entries before Linux 5.16 got folios. */
	bool has_ftrace_entries =
		kernel_has(clues, "ftrace_caller") && kernel_has(clues, "folio_wait_bit");

	for (size_t i = 0; i < ARRAY_SIZE(arm_loaders); i++) {
		if (arm_loaders[i].cache_line >= least && arm_loaders[i].cache_line <= most &&
		    (arm_loaders[i].ftrace_entries || !has_ftrace_entries))
			likely |= 1U << i;
	}
	return likely;
}

static bool is_thumb_branch(uint32_t type)
{
	return type == R_ARM_THM_PC22 || type == R_ARM_THM_JUMP24;
}

static bool arm_needs_room(uint32_t type)
{
	return type == R_ARM_CALL || type == R_ARM_PC24 || type == R_ARM_JUMP24 ||
	       is_thumb_branch(type);
}

/*
 * Only branches with no addend can share a PLT entry. Before relocation, such a branch points at
 * itself.
 */
static bool aims_at_symbol(const struct module_plan *plan, const struct module_reloc *reloc)
{
	struct bytes place = bytes_slice(reloc->section->data, reloc->offset, 4);
	bool big_endian = plan->file->big_endian && !(plan->file->flags & EF_ARM_BE8);

	if (!place.size)
		return false;
	if (!is_thumb_branch(reloc->type))
		return (load_u32(place.data, big_endian) & 0xffffff) == 0xfffffe;
	return (load_u16(place.data, big_endian) & 0x7ff) == 0x7ff &&
	       (load_u16(place.data + 2, big_endian) & 0x2fff) == 0x2ffe;
}

static struct pp_error *arm_make_room(struct module_plan *plan, unsigned int variant)
{
	uint64_t line = arm_loaders[variant].cache_line,
		 fixed = arm_loaders[variant].ftrace_entries;
	uint64_t entries[2] = { fixed, fixed };

	vector_for_each(section, &plan->sections) {
		if (text_starts_with(section->name, ".ARM.exidx.init") ||
		    text_starts_with(section->name, ".ARM.extab.init"))
			section->is_init = true;
	}
	vector_for_each(reloc, &plan->relocs) {
		bool is_shared = module_reloc_repeats(plan, reloc) && aims_at_symbol(plan, reloc) &&
				 aims_at_symbol(plan, reloc - 1);

		entries[plan->sections.items[reloc->section->index].is_init] +=
			leaves_its_section(reloc) && !is_shared;
	}
	/*
	 * The PLT alternates a cache line of loads with a cache line of the addresses that they
	 * load.
	 */
	plan->stubs = module_plan_generate(plan, ".plt",
					   align_up(entries[0] * ARM_ENTRY_SIZE, 2 * line), line);
	module_plan_generate(plan, ".init.plt", align_up(entries[1] * ARM_ENTRY_SIZE, 2 * line),
			     line);
	return NULL;
}

/* The 16 MB below the kernel's part of the address space. */
static bool arm_may_hold_modules(uint64_t addr, uint64_t kernel_start)
{
	return addr >> 24 == (kernel_start >> 28 << 4) - 1;
}

static bool arm_is_vmalloc(uint64_t addr)
{
	return addr >= 0xe0000000 && addr < 0xff800000;
}

static const struct filler arm_fillers[] = {
	FILLER("\x00\xf0\x20\xe3", false), FILLER("\x00\x00\xa0\xe1", false),
	FILLER("\xaf\xf3\x00\x80", false), FILLER("\x00\x00\x00\x00", false),
	FILLER("\x00\xbf", false),	   { 0 },
};

const struct kernel_rules arm_kernel_rules = {
	.fillers = arm_fillers,
	.page_sizes = 0x1000,
	.variant_count = ARRAY_SIZE(arm_loaders),
	.return_tenths = 33,
	.may_hold_modules = arm_may_hold_modules,
	.may_hold_overflow = arm_is_vmalloc,
	.likely_variants = arm_likely_variants,
	.needs_room = arm_needs_room,
	.make_room = arm_make_room,
};
