/* Replays the kernel's module loader: where each section of a .ko goes, given one address. */
#pragma once

#include "analyzer/kernel/loader/address_source.h"
#include "formats/kernel/module_info.h"
#include "formats/target/arch.h"
#include "formats/target/kernel_rules.h"

#define SMALLEST_PAGE UINT64_C(0x1000)

/* Sections that are always allocated together. Before Linux 6.4, the first four are adjacent. */
enum section_group {
	GROUP_CODE,
	GROUP_READ_ONLY,
	GROUP_READ_ONLY_AFTER_INIT,
	GROUP_WRITABLE,
	GROUP_INIT_CODE,
	GROUP_INIT_DATA,
	GROUP_COUNT,
};

struct module_section {
	const char *name;
	const struct elf_section *in_file; /* NULL if the loader writes it */
	uint32_t id; /* the same in every layout of the file */
	enum section_group group;
	uint64_t offset; /* in its group */
	uint64_t size, alignment;
	bool is_stubs;
	bool is_uncertain; /* as planned */
	bool is_adrift; /* its offset rests on something uncertain, so it places nothing */
	uint64_t addr;
	enum address_source source;
};

static inline bool module_section_is_code(const struct module_section *section)
{
	return section->group == GROUP_CODE || section->group == GROUP_INIT_CODE;
}

/* A zeroed layout is empty. It borrows from the file. */
struct module_layout {
	VECTOR(struct module_section) sections; /* by group and offset */
	uint64_t group_size[GROUP_COUNT];
	uint64_t stub_size;
	string_vector stub_targets;
	far_branch_vector far_branches;
	bool lacks_relocs; /* a debug-only file: what the loader adds could not be sized */
};

/* @arch's rules, or the generic ones. @arch may be NULL. */
const struct kernel_rules *kernel_rules_of(const struct arch *arch);

static inline unsigned int all_variants(const struct kernel_rules *rules)
{
	return (1U << rules->variant_count) - 1;
}

/* Runs over the bits that are set in @mask. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define for_each_variant(variant, mask)                                  \
	for (unsigned int variant = 0; (mask) >> (variant); (variant)++) \
		if ((mask) >> (variant)&1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* What is known of the kernel that loads a module. */
struct loader {
	const struct kernel_rules *rules;
	unsigned int variants; /* a bit for each that is wanted */
	bool cannot_unload; /* used if the file's own word on that was stripped */
};

/* Fills the layout of each wanted variant, with no address yet. Free them either way. */
must_check struct pp_error *module_layouts_plan(struct elf_file *file, struct loader loader,
						struct module_layout *layouts);
void module_layouts_deinit(struct module_layout *layouts);

/* What all of @variants have in common. A section on which they disagree has no address. */
must_check struct pp_error *module_layouts_merge(const struct module_layout *layouts,
						 unsigned int variants, struct module_layout *out);
void module_layout_deinit(struct module_layout *layout);

/* Whether the placed code of the file, and with @and_stubs the loader's, is the same in both. */
bool module_layouts_share_code(const struct module_layout *a, const struct module_layout *b,
			       bool and_stubs);

/* The first section called @name that is not empty, or NULL. */
struct module_section *module_layout_find(const struct module_layout *layout, const char *name);

/* The first placed section of @group, or NULL. */
const struct module_section *module_layout_first(const struct module_layout *layout,
						 enum section_group group);

/* How far into @group the file's own code starts. */
uint64_t module_layout_code_offset(const struct module_layout *layout, enum section_group group);

/* The placed section around @runtime_addr, or NULL. */
const struct module_section *module_layout_at(const struct module_layout *layout,
					      uint64_t runtime_addr);

/* Places a group at @base. Sections that are better known stay where they are. */
void module_layout_place(struct module_layout *layout, enum section_group group, uint64_t base,
			 enum address_source source);

/* How a loader spaces the groups. */
struct group_spacing {
	uint64_t page_size;
	bool is_packed; /* without page protection, one follows another at once */
};

/* Finds the spacing at which the module takes @length bytes. False if none does. */
bool module_layout_fits_length(const struct module_layout *layout, struct elf_file *file,
			       const struct kernel_rules *rules, uint64_t length,
			       struct group_spacing *spacing);

/* For a module in one allocation: places the data behind the code at @base. */
void module_layout_place_data(struct module_layout *layout, uint64_t base,
			      struct group_spacing spacing, enum address_source source);
