/* x86 modules lie within a call's reach of the kernel, so the loader adds nothing to them. */
#include "formats/target/kernel_rules.h"

#include "arch-x86/flow.h"
#include "arch-x86/x86.h"

#define GS_PREFIX 0x65

static bool x86_64_may_hold_modules(uint64_t addr, uint64_t kernel_start)
{
	(void)kernel_start;
	return addr >= 0xffffffffa0000000 && addr < 0xffffffffff000000;
}

/* Modules share the vmalloc area, whose start depends on how much memory the kernel maps. */
static bool i386_may_hold_modules(uint64_t addr, uint64_t kernel_start)
{
	return addr > kernel_start && addr < 0xfffff000;
}

/* Since Linux 6.15, the table of static calls is read-only once the module has started. */
enum {
	WRITABLE_CALL_SITES,
	SEALED_CALL_SITES,
	VARIANTS
};

static unsigned int likely_variants(const struct loader_clues *clues)
{
	if (!clues->has_symbols)
		return (1U << VARIANTS) - 1;
	if (kernel_has(clues, "module_mark_ro_after_init") ||
	    kernel_has(clues, "execmem_restore_rox"))
		return 1U << SEALED_CALL_SITES;
	return 1U << WRITABLE_CALL_SITES;
}

static struct pp_error *make_room(struct module_plan *plan, unsigned int variant)
{
	vector_for_each(section, &plan->sections)
		section->is_sealed |= variant == SEALED_CALL_SITES &&
				      text_equal(section->name, ".static_call_sites");
	return NULL;
}

/* The no-ops are those of GNU as and of LLVM, and for i386 also forms of lea. */
static const struct filler fillers[] = {
	FILLER("\xcc", true), /* int3 */
	FILLER("\xf3\x0f\x1e\xfa", false), /* the endbr64 of a function that lost its name */
	FILLER("\x66\x66\x66\x66\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00", false),
	FILLER("\x66\x66\x66\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00", false),
	FILLER("\x66\x66\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00", false),
	FILLER("\x66\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00", false),
	FILLER("\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00", false),
	FILLER("\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00", false),
	FILLER("\x66\x0f\x1f\x84\x00\x00\x00\x00\x00", false),
	FILLER("\x0f\x1f\x84\x00\x00\x00\x00\x00", false),
	FILLER("\x2e\x8d\xb4\x26\x00\x00\x00\x00", false),
	FILLER("\x0f\x1f\x80\x00\x00\x00\x00", false),
	FILLER("\x8d\xb4\x26\x00\x00\x00\x00", false),
	FILLER("\x8d\xbc\x27\x00\x00\x00\x00", false),
	FILLER("\x66\x0f\x1f\x44\x00\x00", false),
	FILLER("\x8d\xb6\x00\x00\x00\x00", false),
	FILLER("\x0f\x1f\x44\x00\x00", false),
	FILLER("\x2e\x8d\x74\x26\x00", false),
	FILLER("\x0f\x1f\x40\x00", false),
	FILLER("\x8d\x74\x26\x00", false),
	FILLER("\x0f\x1f\x00", false),
	FILLER("\x8d\x76\x00", false),
	FILLER("\x66\x90", false),
	FILLER("\x90", false),
	{ 0 },
};

static bool per_cpu_operand(const struct code *code, uint64_t *link_addr)
{
	struct x86_encoding fields;
	struct insn insn;

	x86_decode(code, true, &fields, &insn);
	if (insn.is_invalid || fields.segment != GS_PREFIX || !fields.has_memory)
		return false;
	*link_addr = (uint64_t)fields.displacement;
	if (!fields.is_rip_relative)
		return fields.base == X86_NO_REGISTER && fields.index == X86_NO_REGISTER;
	*link_addr += code->addr + insn.size;
	return true;
}

const struct kernel_rules x86_64_kernel_rules = {
	.per_cpu_operand = per_cpu_operand,
	.fillers = fillers,
	.slide_alignment = 0x200000,
	.page_sizes = 0x1000,
	.variant_count = VARIANTS,
	.return_tenths = 48,
	.start_tenths = 17,
	.shortens_calls = true,
	.may_hold_modules = x86_64_may_hold_modules,
	.likely_variants = likely_variants,
	.make_room = make_room,
};

const struct kernel_rules i386_kernel_rules = {
	.fillers = fillers,
	.slide_alignment = 0x2000,
	.page_sizes = 0x1000,
	.variant_count = VARIANTS,
	.return_tenths = 45,
	.start_tenths = 14,
	.shortens_calls = true,
	.may_hold_modules = i386_may_hold_modules,
	.likely_variants = likely_variants,
	.make_room = make_room,
};
