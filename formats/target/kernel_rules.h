/* Where an architecture's kernel puts itself and its modules, and what its module loader adds. */
#pragma once

#include "formats/base/text.h"
#include "formats/elf/elf_file.h"

#define MOST_LOADER_VARIANTS 18
#define LEADING_AREAS 2

struct code;

/* A relocation for which the loader may make room. */
struct module_reloc {
	const struct elf_section *section; /* that it applies to */
	uint64_t offset;
	int64_t addend; /* 0 in a REL section */
	uint32_t type, symbol;
	size_t position; /* among all of the file's, in its order */
	size_t index, table_size; /* among all the relocations of its section */
	const char *symbol_name;
	const struct elf_section *symbol_section; /* NULL if the module does not define it */
};

struct planned_section {
	const char *name;
	const struct elf_section *in_file; /* NULL if the loader adds it */
	uint64_t flags, size, alignment;
	bool is_init; /* freed once the module has started */
	bool is_sealed; /* writable only until then */
	bool is_generated; /* the loader writes its contents */
	bool is_uncertain; /* its alignment is unknown, and if it is generated its size too */
};

/* A branch that gets an entry only if its target turns out to be out of reach. */
struct far_branch {
	const struct elf_section *section;
	uint64_t offset;
	const char *target;
};

typedef VECTOR(struct far_branch) far_branch_vector;

/* A module's sections as the loader sees them, just before it lays them out. */
struct module_plan {
	const struct elf_file *file;
	bool lacks_relocs; /* a debug-only file */
	struct planned_section leading[LEADING_AREAS]; /* come before the file's code */
	VECTOR(struct planned_section) sections; /* by index */
	/* By section, type, symbol and addend, unless the rules take them in the file's order. */
	VECTOR(struct module_reloc) relocs;
	const struct planned_section *stubs; /* the area of entries that reach far targets */
	uint64_t stub_size;
	string_vector stub_targets; /* of its first entries, where the file determines them */
	far_branch_vector far_branches; /* or else these, in the loader's order, if they do */
};

/* What hints at the loader that a kernel has. Releases do not, since vendors backport. */
struct loader_clues {
	const char *cpuid; /* as perf identifies the CPU, or NULL */
	bool has_symbols; /* the kernel's functions are known */
	bool (*has_function)(const void *kernel, const char *name);
	const void *kernel;
};

static inline bool kernel_has(const struct loader_clues *clues, const char *function)
{
	return clues->has_symbols && clues->has_function(clues->kernel, function);
}

/* Bytes that an assembler or linker puts between functions. */
struct filler {
	const char *bytes;
	uint8_t size;
	bool traps;
};

/* clang-format off */
#define FILLER(text, traps) { text, sizeof(text) - 1, traps }
/* clang-format on */

struct kernel_rules {
	uint32_t slide_alignment; /* the least that any kernel uses; 0 if it never moves */
	uint32_t branch_reach; /* of a far_branch, either way */
	uint32_t page_sizes; /* a bit for each size */
	uint8_t variant_count; /* loaders that lay out one file differently, commonest first */
	/* Tenths of a bit of evidence, if an address follows a call or starts an instruction. */
	uint8_t return_tenths, start_tenths;
	bool keeps_init; /* init sections stay among the others */
	bool has_leading_areas;
	bool aliases_share_stub; /* imports at one address get one stub */
	bool shortens_calls; /* an indirect call may be patched, and then returns early */
	bool has_slot_after_call; /* a no-op that belongs to the call */
	const struct filler *fillers; /* the longest first, and ended by an empty one; or NULL */
	bool (*may_hold_modules)(uint64_t runtime_addr, uint64_t kernel_start);
	bool (*may_hold_overflow)(uint64_t runtime_addr); /* optional: once that area is full */
	/* Optional: a bit for each variant that goes with @clues. The samples can overrule it. */
	unsigned int (*likely_variants)(const struct loader_clues *clues);
	bool (*needs_room)(uint32_t reloc_type); /* optional: the relocations that a plan lists */
	bool takes_relocs_in_file_order; /* else a plan has them sorted */
	/* Optional: changes @plan as that variant of the loader would. */
	struct pp_error *(*make_room)(struct module_plan *plan, unsigned int variant);
	/* Optional: whether the instruction accesses this CPU's copy of a variable that it names.
	 */
	bool (*per_cpu_operand)(const struct code *code, uint64_t *link_addr);
};

/* Makes the section called @name an area of code that the loader fills. NULL if there is none. */
static inline struct planned_section *
module_plan_generate(struct module_plan *plan, const char *name, uint64_t size, uint64_t alignment)
{
	vector_for_each(section, &plan->sections) {
		if (text_equal(section->name, name)) {
			section->flags = SHF_ALLOC | SHF_EXECINSTR;
			section->size = size;
			section->alignment = alignment;
			section->is_generated = true;
			return section;
		}
	}
	return NULL;
}

/* Whether @reloc asks for the same as the one before it. */
static inline bool module_reloc_repeats(const struct module_plan *plan,
					const struct module_reloc *reloc)
{
	return reloc > plan->relocs.items && reloc[-1].section == reloc->section &&
	       reloc[-1].type == reloc->type && reloc[-1].symbol == reloc->symbol &&
	       reloc[-1].addend == reloc->addend;
}

/* The index past the last relocation of the section that the one at @first applies to. */
static inline size_t module_plan_section_end(const struct module_plan *plan, size_t first)
{
	size_t end = first;

	while (end < plan->relocs.count &&
	       plan->relocs.items[end].section == plan->relocs.items[first].section)
		end++;
	return end;
}
