/* Marks the instructions that a kernel's own tables say it may patch. */
#include "analyzer/annotate/builder.h"
#include "analyzer/code/kernel_tables.h"

/* Two no-ops that hold a pointer may come before a function whose ftrace site they announce. */
#define PREFIX_SIZE 8

static void mark_range(struct reading *reading, uint64_t offset, uint64_t size, enum site_kind kind)
{
	for (size_t i = reading_find(reading, offset);
	     i < reading->insns.count && reading->insns.items[i].offset < offset + MAX(size, 1);
	     i++)
		reading->insns.items[i].sites |= 1U << kind;
}

static struct pp_error *mark_site(struct builder *builder, struct reading *reading,
				  const struct kernel_site *site, enum site_kind kind)
{
	uint64_t start = reading->part->symbol->addr;
	struct listing_insn *insn =
		&reading->insns.items[reading_find(reading, site->addr - start)];
	struct listing_target *target;

	mark_range(reading, site->addr - start,
		   kind == SITE_FTRACE ? builder->rules->ftrace_site_size : site->size, kind);
	if (kind != SITE_JUMP_LABEL || !site->target || insn->target)
		return NULL;
	target = arena_new(&builder->listing->arena, struct listing_target);
	if (!target)
		return error_no_memory();
	target->is_inside = site->target - start < reading->part->size;
	target->insn = NO_INSN;
	insn->site_target = target;
	return place_of_link_addr(builder, site->target, &target->place);
}

/* The site is then the function's first no-ops, after any landing pad. */
static void mark_announced_site(const struct builder *builder, struct reading *reading,
				struct kernel_sites sites)
{
	const struct listing_insn *first = reading->insns.items;
	uint64_t offset = text_equal(first->mnemonic, "bti") ? first->bytes.size : 0;

	if (builder->rules->ftrace_site_size && offset < reading->part->size &&
	    kernel_sites_within(sites, reading->part->symbol->addr - PREFIX_SIZE, 1).count)
		mark_range(reading, offset, builder->rules->ftrace_site_size, SITE_FTRACE);
}

struct pp_error *reading_mark_sites(struct builder *builder, struct reading *reading)
{
	for (enum site_kind kind = 0; kind < SITE_PATCHED_KINDS; kind++) {
		struct kernel_sites sites;

		TRY(image_kernel_sites(builder->image, kind, &sites));
		if (kind == SITE_FTRACE)
			mark_announced_site(builder, reading, sites);
		sites = kernel_sites_within(sites, reading->part->symbol->addr,
					    reading->part->size);
		for (size_t i = 0; i < sites.count; i++)
			TRY(mark_site(builder, reading, &sites.items[i], kind));
	}
	return NULL;
}
