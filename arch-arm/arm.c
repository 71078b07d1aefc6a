#include "arch-arm/arm.h"

#include <elf.h>

const struct arch arch_arm64 = {
	.name = "arm64",
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.flow = &arm64_flow,
	.relocs = &arm64_relocs,
	.disassembler = &arm64_disassembler,
	.listing = &arm64_listing,
	.kernel = &arm64_kernel_rules,
	.probes = &arm64_probe_rules,
	.unwind = &arm64_unwind_rules,
	.plt = &arm64_plt_rules,
};

const struct arch arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.has_mode_bit = true,
	.has_exidx = true,
	.word_size = 4,
	.flow = &arm_flow,
	.relocs = &arm_relocs,
	.disassembler = &arm_disassembler,
	.listing = &arm_listing,
	.kernel = &arm_kernel_rules,
	.probes = &arm_probe_rules,
	.unwind = &arm_unwind_rules,
	.plt = &arm_plt_rules,
};
