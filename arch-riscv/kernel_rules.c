/*
 * The RISC-V loader sizes .plt, .got and .got.plt for everything that might need an entry. A kernel
 * that is built without them links its modules without those sections, and adds nothing.
 */
#include "formats/target/kernel_rules.h"

#include "arch-riscv/relocations.h"
#include "arch-riscv/riscv.h"
#include "formats/base/hash_table.h"

#define CACHE_LINE 64
#define PLT_ENTRY_SIZE 12
#define GOT_ENTRY_SIZE 8
#define CALL_REACH (UINT32_C(1) << 31)

/* Where the loader looks for relocations that can share an entry. */
enum variant {
	SHARES_IN_SECTION,
	SHARES_IN_MODULE, /* since Linux 6.16 */
	VARIANTS,
};

static bool needs_room(uint32_t type)
{
	return type == R_RISCV_CALL_PLT || type == RISCV_PLT32 || type == R_RISCV_GOT_HI20;
}

static bool is_same_request(const void *item, const void *key)
{
	const struct module_reloc *a = item, *b = key;

	return a->type == b->type && a->symbol == b->symbol && a->addend == b->addend;
}

/* Adds to the counts for the relocations from @first up to @end. */
static struct pp_error *count_entries(struct module_plan *plan, size_t first, size_t end,
				      uint64_t *plt, uint64_t *got)
{
	cleanup(hash_table_deinit) struct hash_table seen = { 0 };

	for (size_t i = first; i < end; i++) {
		struct module_reloc *reloc = &plan->relocs.items[i];
		uint64_t hash = hash_combine(hash_u64(reloc->symbol), (uint64_t)reloc->addend);

		if (!elf_section_is_code(reloc->section) ||
		    hash_table_find(&seen, hash, is_same_request, reloc))
			continue;
		TRY(hash_table_insert(&seen, hash, reloc));
		++*(reloc->type == R_RISCV_GOT_HI20 ? got : plt);
	}
	return NULL;
}

/* Entries are made as the relocations are applied, which is in the file's order. */
static struct pp_error *list_far_branches(struct module_plan *plan)
{
	vector_for_each(reloc, &plan->relocs) {
		if (reloc->type == R_RISCV_GOT_HI20 || reloc->symbol_section)
			continue;
		/* Its entry would have no name of its own, so the later ones cannot be told. */
		if (reloc->addend)
			break;
		TRY(vector_push(
			&plan->far_branches,
			(struct far_branch){ reloc->section, reloc->offset, reloc->symbol_name }));
	}
	return NULL;
}

static void generate_table(struct module_plan *plan, const char *name, uint64_t entries)
{
	struct planned_section *table =
		module_plan_generate(plan, name, entries * GOT_ENTRY_SIZE, CACHE_LINE);

	if (table)
		table->flags = SHF_ALLOC;
}

static struct pp_error *make_room(struct module_plan *plan, unsigned int variant)
{
	uint64_t plt = 1, got = 1; /* each has a spare entry */
	struct planned_section *stubs = module_plan_generate(plan, ".plt", 0, CACHE_LINE);

	if (!stubs)
		return NULL;
	for (size_t first = 0, end; first < plan->relocs.count; first = end) {
		end = variant == SHARES_IN_MODULE ? plan->relocs.count :
						    module_plan_section_end(plan, first);
		TRY(count_entries(plan, first, end, &plt, &got));
	}
	stubs->size = plt * PLT_ENTRY_SIZE;
	plan->stubs = stubs;
	plan->stub_size = PLT_ENTRY_SIZE;
	generate_table(plan, ".got", got);
	generate_table(plan, ".got.plt", plt);
	return list_far_branches(plan);
}

/* The newer loader sorts the relocations, with a function that cannot be inlined. */
static unsigned int likely_variants(const struct loader_clues *clues)
{
	if (!clues->has_symbols)
		return (1U << VARIANTS) - 1;
	return 1U << (kernel_has(clues, "cmp_rela") ? SHARES_IN_MODULE : SHARES_IN_SECTION);
}

/* Modules lie below the kernel, and near enough for a call to reach it. */
static bool may_hold_modules(uint64_t addr, uint64_t kernel_start)
{
	return addr < kernel_start && kernel_start - addr <= CALL_REACH;
}

static const struct filler fillers[] = {
	FILLER("\x13\0\0\0", false),
	FILLER("\x01\0", false),
	FILLER("\0\0", false), /* may as well be the upper half of a jalr */
	{ NULL },
};

const struct kernel_rules riscv64_kernel_rules = {
	.slide_alignment = 0x200000,
	.branch_reach = CALL_REACH,
	.page_sizes = 0x1000,
	.variant_count = VARIANTS,
	.return_tenths = 45,
	.start_tenths = 6,
	.aliases_share_stub = true,
	.fillers = fillers,
	.may_hold_modules = may_hold_modules,
	.likely_variants = likely_variants,
	.needs_room = needs_room,
	.takes_relocs_in_file_order = true,
	.make_room = make_room,
};
