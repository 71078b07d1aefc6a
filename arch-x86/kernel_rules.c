/* x86 modules lie within a call's reach of the kernel, so the loader adds nothing to them. */
#include "formats/target/kernel_rules.h"

#include "arch-x86/x86.h"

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

const struct kernel_rules x86_64_kernel_rules = {
	.slide_alignment = 0x200000,
	.page_sizes = 0x1000,
	.variant_count = 1,
	.return_tenths = 48,
	.start_tenths = 17,
	.shortens_calls = true,
	.may_hold_modules = x86_64_may_hold_modules,
};

const struct kernel_rules i386_kernel_rules = {
	.slide_alignment = 0x2000,
	.page_sizes = 0x1000,
	.variant_count = 1,
	.return_tenths = 45,
	.start_tenths = 14,
	.shortens_calls = true,
	.may_hold_modules = i386_may_hold_modules,
};
