/*
 * The arm and arm64 loaders size .plt for every branch that leaves its section. Which of them get
 * an entry depends on how far their targets turn out to be, so entries are not named.
 */
#include "formats/target/kernel_rules.h"

#include "arch-arm/arm.h"

#define CACHE_LINE 64
#define FTRACE_ENTRIES UINT64_C(2)
#define ARM64_ENTRY_SIZE 12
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
 * A Cortex-A53 misreads an ADRP in the last two words of a page (erratum 843419). The loader aligns
 * the section so that it cannot fall there; true if it takes a veneer instead.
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

static struct pp_error *arm64_make_room(struct module_plan *plan, unsigned int variant)
{
	uint64_t entries[2] = { 1, 1 }, in_section = 0;

	vector_for_each(reloc, &plan->relocs) {
		struct planned_section *section = &plan->sections.items[reloc->section->index];

		if (arm64_is_branch(reloc->type))
			in_section += leaves_its_section(reloc) &&
				      (reloc->addend || !module_reloc_repeats(plan, reloc));
		else if (variant == ARM64_CORTEX_A53 && elf_section_is_code(reloc->section))
			in_section += avoid_erratum(section, reloc->offset);
		if (reloc != vector_last(&plan->relocs) && reloc[1].section == reloc->section)
			continue;
		/* Entries hold an ADRP too, so one in each page may be skipped. */
		if (variant == ARM64_CORTEX_A53)
			in_section += (in_section + 340) / 341;
		entries[section->is_init] += in_section;
		in_section = 0;
	}
	plan->stubs = module_plan_generate(plan, ".plt", entries[0] * ARM64_ENTRY_SIZE, CACHE_LINE);
	module_plan_generate(plan, ".init.plt", entries[1] * ARM64_ENTRY_SIZE, CACHE_LINE);
	module_plan_generate(plan, ".text.ftrace_trampoline", FTRACE_ENTRIES * ARM64_ENTRY_SIZE, 4);
	return NULL;
}

static bool arm64_may_hold_modules(uint64_t addr)
{
	return addr >> 52 == 0xfff;
}

const struct kernel_rules arm64_kernel_rules = {
	.slide_alignment = 0x10000,
	.page_sizes = 0x1000 | 0x4000 | 0x10000,
	.variant_count = ARM64_VARIANTS,
	.may_hold_modules = arm64_may_hold_modules,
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

/* Only branches to the very symbol share an entry. Unrelocated, they branch to themselves. */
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
	/* A line of loads, then a line of their literals. */
	plan->stubs = module_plan_generate(plan, ".plt",
					   align_up(entries[0] * ARM_ENTRY_SIZE, 2 * line), line);
	module_plan_generate(plan, ".init.plt", align_up(entries[1] * ARM_ENTRY_SIZE, 2 * line),
			     line);
	return NULL;
}

/* The 16 MB below the kernel, wherever that starts; when they are full, the vmalloc area. */
static bool arm_may_hold_modules(uint64_t addr)
{
	uint64_t top = addr >> 24;

	return top == 0x3f || top == 0x7f || top == 0xaf || top == 0xbf ||
	       (top >= 0xe0 && top < 0xff);
}

const struct kernel_rules arm_kernel_rules = {
	.page_sizes = 0x1000,
	.variant_count = 2, /* cache lines of 64 bytes, and of 32 */
	.may_hold_modules = arm_may_hold_modules,
	.needs_room = arm_needs_room,
	.make_room = arm_make_room,
};
