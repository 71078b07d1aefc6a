/* The s390 loader builds a GOT and then a PLT in front of a module's code. */
#include "formats/target/kernel_rules.h"

#include "arch-s390/s390.h"

static const struct {
	uint8_t entry_size;
	bool has_expoline; /* one more entry, which the others branch through */
} variants[] = { { 22, false }, { 22, true }, { 20, false }, { 20, true } };

static bool needs_got_slot(uint32_t type)
{
	switch (type) {
	case R_390_GOT12:
	case R_390_GOT16:
	case R_390_GOT20:
	case R_390_GOT32:
	case R_390_GOT64:
	case R_390_GOTENT:
	case R_390_GOTPLT12:
	case R_390_GOTPLT16:
	case R_390_GOTPLT20:
	case R_390_GOTPLT32:
	case R_390_GOTPLT64:
	case R_390_GOTPLTENT:
		return true;
	default:
		return false;
	}
}

static bool needs_room(uint32_t type)
{
	switch (type) {
	case R_390_PLT16DBL:
	case R_390_PLT32DBL:
	case R_390_PLT32:
	case R_390_PLT64:
	case R_390_PLTOFF16:
	case R_390_PLTOFF32:
	case R_390_PLTOFF64:
		return true;
	default:
		return needs_got_slot(type);
	}
}

/* A symbol gets its slot and its entry when the loader first meets it. */
static struct pp_error *assign_entries(struct module_plan *plan, uint64_t *got_slots)
{
	auto_free bool(*has)[2] = NULL;
	size_t symbols = 0;

	vector_for_each(reloc, &plan->relocs)
		symbols = MAX(symbols, reloc->symbol);
	has = calloc(symbols + 1, sizeof(*has));
	if (!has)
		return error_no_memory();
	vector_for_each(reloc, &plan->relocs) {
		bool is_slot = needs_got_slot(reloc->type);

		if (has[reloc->symbol][is_slot])
			continue;
		has[reloc->symbol][is_slot] = true;
		if (is_slot)
			++*got_slots;
		else
			TRY(vector_push(&plan->stub_targets, reloc->symbol_name));
	}
	return NULL;
}

static struct planned_section leading_area(const char *name, uint64_t size)
{
	return (struct planned_section){
		.name = name, .flags = SHF_ALLOC | SHF_EXECINSTR, .size = size, .is_generated = true
	};
}

static struct pp_error *make_room(struct module_plan *plan, unsigned int variant)
{
	uint64_t got_slots = 0, entries;

	TRY(assign_entries(plan, &got_slots));
	entries = plan->stub_targets.count;
	entries += entries && variants[variant].has_expoline;
	plan->stub_size = variants[variant].entry_size;
	plan->leading[0] = leading_area(".got", 8 * got_slots);
	plan->leading[1] = leading_area(".plt", plan->stub_size * entries);
	plan->stubs = &plan->leading[1];
	return NULL;
}

/* Modules lie at the top of the address space, which is never below 2 GB. */
static bool may_hold_modules(uint64_t addr, uint64_t kernel_start)
{
	(void)kernel_start;
	return addr >= 0x80000000;
}

static const struct filler s390x_fillers[] = {
	FILLER("\x07\x07", false),
	FILLER("\x07\x00", false),
	FILLER("\x00\x00", true),
	{ 0 },
};

const struct kernel_rules s390x_kernel_rules = {
	.fillers = s390x_fillers,
	.slide_alignment = 0x1000,
	.page_sizes = 0x1000,
	.variant_count = ARRAY_SIZE(variants),
	.return_tenths = 48,
	.start_tenths = 12,
	.has_leading_areas = true,
	.may_hold_modules = may_hold_modules,
	.needs_room = needs_room,
	.takes_relocs_in_file_order = true,
	.make_room = make_room,
};
