/* The ppc64 loader keeps init sections, and sends each call out of a module through .stubs. */
#include "formats/target/kernel_rules.h"

#include "arch-powerpc/encoding.h"
#include "arch-powerpc/powerpc.h"

/* A terminator and two for ftrace, none of which every kernel has: one variant for each count. */
#define MOST_SPARE_STUBS 3

static bool needs_room(uint32_t type)
{
	return type == R_PPC64_REL24 || type == PPC64_REL24_NOTOC;
}

/* The loader sorts a section's relocations downwards, and makes stubs as it applies them. */
static struct pp_error *name_stubs(struct module_plan *plan, size_t symbols)
{
	const struct module_reloc *relocs = plan->relocs.items;
	auto_free bool *has_stub = calloc(symbols + 1, sizeof(*has_stub));

	if (!has_stub)
		return error_no_memory();
	for (size_t first = 0, end; first < plan->relocs.count; first = end) {
		end = module_plan_section_end(plan, first);
		for (size_t i = end; i-- > first;) {
			if (relocs[i].symbol_section || has_stub[relocs[i].symbol])
				continue;
			has_stub[relocs[i].symbol] = true;
			TRY(vector_push(&plan->stub_targets, relocs[i].symbol_name));
		}
	}
	return NULL;
}

static struct pp_error *make_room(struct module_plan *plan, unsigned int variant)
{
	uint64_t stubs = MOST_SPARE_STUBS - variant;
	size_t symbols = 0;

	vector_for_each(reloc, &plan->relocs) {
		stubs += !module_reloc_repeats(plan, reloc);
		symbols = MAX(symbols, reloc->symbol);
	}
	vector_for_each(section, &plan->sections) {
		if (text_equal(section->name, ".toc"))
			section->alignment = MAX(section->alignment, 8);
	}
	/* Eight words, then the target: an address in ELFv2, a descriptor in ELFv1. */
	plan->stub_size = (plan->file->flags & EF_PPC64_ABI) == 2 ? 40 : 56;
	plan->stubs = module_plan_generate(plan, ".stubs", stubs * plan->stub_size, 8);
	return name_stubs(plan, symbols);
}

/* The terminator went only after Linux 6.4 had split modules into several allocations. */
static unsigned int likely_variants(const struct loader_clues *clues)
{
	unsigned int lacking =
		2U - kernel_has(clues, "ftrace_caller") - kernel_has(clues, "ftrace_regs_caller");

	if (!clues->has_symbols)
		return (2U << MOST_SPARE_STUBS) - 1;
	return (kernel_has(clues, "module_get_offset_and_type") ? 3U : 1U) << lacking;
}

/* The vmalloc area, which has moved over the years, but never into the linear map. */
static bool may_hold_modules(uint64_t addr, uint64_t kernel_start)
{
	(void)kernel_start;
	return addr >> 48 == 0xc008 || addr >> 48 == 0xd000 || addr >> 48 == 0x8000;
}

static const struct filler ppc64_fillers[] = {
	FILLER("\x00\x00\x00\x60", false), FILLER("\x60\x00\x00\x00", false),
	FILLER("\x00\x00\x42\x60", false), FILLER("\x60\x42\x00\x00", false),
	FILLER("\x00\x00\x00\x00", true),  { 0 },
};

const struct kernel_rules ppc64_kernel_rules = {
	.fillers = ppc64_fillers,
	.has_slot_after_call = true,
	.slide_alignment = 0x10000,
	.page_sizes = 0x1000 | 0x10000,
	.variant_count = MOST_SPARE_STUBS + 1,
	.return_tenths = 35,
	.keeps_init = true,
	.aliases_share_stub = true,
	.may_hold_modules = may_hold_modules,
	.likely_variants = likely_variants,
	.needs_room = needs_room,
	.make_room = make_room,
};
