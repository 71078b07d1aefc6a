/*
 * The arm and arm64 loaders size .plt for every branch that leaves its section. Which of them get
 * an entry depends on how far their targets turn out to be.
 */
#include "formats/target/kernel_rules.h"

#include "arch-arm/arm.h"

#define CACHE_LINE 64
#define FTRACE_ENTRIES UINT64_C(2)
#define ARM64_ENTRY_SIZE 12
#define ARM64_ENTRIES_A_PAGE (0x1000 / ARM64_ENTRY_SIZE)
#define ARM_ENTRY_SIZE 8

enum {
	ARM64_PLAIN,
	ARM64_CORTEX_A53,
	ARM64_VARIANTS
};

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
	if (!reloc || reloc->symbol_section || variant != ARM64_PLAIN ||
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
	const struct module_reloc *unsorted, *previous = NULL;
	uint64_t entries = 0;

	TRY(find_unsorted(relocs, count, &unsorted));
	for (const struct module_reloc *reloc = relocs; reloc < relocs + count; reloc++) {
		if (wants_entry(reloc) && reloc != unsorted) {
			entries += !share_entry(previous, reloc);
			previous = reloc;
			TRY(note_branch(plan, reloc, variant));
		} else if (!arm64_is_branch(reloc->type) && variant == ARM64_CORTEX_A53) {
			entries += avoid_erratum(section, reloc->offset);
		}
	}
	entries += unsorted && !share_entry(previous, unsorted);
	/* A PLT entry holds an ADRP too, so the loader may have to skip one entry in each page. */
	if (variant == ARM64_CORTEX_A53)
		entries += (entries + ARM64_ENTRIES_A_PAGE - 1) / ARM64_ENTRIES_A_PAGE;
	*total += entries;
	return note_branch(plan, unsorted, variant);
}

static struct pp_error *arm64_make_room(struct module_plan *plan, unsigned int variant)
{
	uint64_t entries[2] = { 1, 1 };

	for (size_t first = 0, end; first < plan->relocs.count; first = end) {
		const struct module_reloc *relocs = &plan->relocs.items[first];
		struct planned_section *section = &plan->sections.items[relocs->section->index];

		end = module_plan_section_end(plan, first);
		if (elf_section_is_code(relocs->section))
			TRY(count_entries(plan, relocs, end - first, variant,
					  &entries[section->is_init]));
	}
	plan->stub_size = ARM64_ENTRY_SIZE;
	plan->stubs = module_plan_generate(plan, ".plt", entries[0] * ARM64_ENTRY_SIZE, CACHE_LINE);
	module_plan_generate(plan, ".init.plt", entries[1] * ARM64_ENTRY_SIZE, CACHE_LINE);
	module_plan_generate(plan, ".text.ftrace_trampoline", FTRACE_ENTRIES * ARM64_ENTRY_SIZE, 4);
	return NULL;
}

static bool arm64_may_hold_modules(uint64_t addr, uint64_t kernel_start)
{
	(void)kernel_start;
	return addr >> 52 == 0xfff;
}

/* The id is MIDR_EL1 of the first core, which is a little one where there are two kinds. */
static unsigned int arm64_variants_for_cpu(const char *cpuid)
{
	uint64_t midr;

	if (!text_to_u64(cpuid, 16, &midr))
		return (1U << ARM64_VARIANTS) - 1;
	return 1U << ((midr & 0xff00fff0) == 0x4100d030 ? ARM64_CORTEX_A53 : ARM64_PLAIN);
}

const struct kernel_rules arm64_kernel_rules = {
	.slide_alignment = 0x10000,
	.branch_reach = 128 << 20,
	.page_sizes = 0x1000 | 0x4000 | 0x10000,
	.variant_count = ARM64_VARIANTS,
	.return_tenths = 37,
	.may_hold_modules = arm64_may_hold_modules,
	.variants_for_cpu = arm64_variants_for_cpu,
	.needs_room = arm64_needs_room,
	.make_room = arm64_make_room,
};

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
	uint64_t entries[2] = { FTRACE_ENTRIES, FTRACE_ENTRIES };
	uint64_t line = variant ? CACHE_LINE / 2 : CACHE_LINE;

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

const struct kernel_rules arm_kernel_rules = {
	.page_sizes = 0x1000,
	.variant_count = 2, /* cache lines of 64 bytes, and of 32 */
	.return_tenths = 33,
	.may_hold_modules = arm_may_hold_modules,
	.may_hold_overflow = arm_is_vmalloc,
	.needs_room = arm_needs_room,
	.make_room = arm_make_room,
};
