#include "arch-arm/arm.h"

#include <elf.h>

const struct arch arch_arm64 = {
	.name = "arm64",
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.sampled_registers =
		"x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 "
		"x20 x21 x22 x23 x24 x25 x26 x27 x28 x29 lr sp pc reg33 reg34 reg35 "
		"reg36 reg37 reg38 reg39 reg40 reg41 reg42 reg43 reg44 reg45 vg ",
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
	.sampled_registers = "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr pc ",
	.flow = &arm_flow,
	.relocs = &arm_relocs,
	.disassembler = &arm_disassembler,
	.listing = &arm_listing,
	.kernel = &arm_kernel_rules,
	.probes = &arm_probe_rules,
	.unwind = &arm_unwind_rules,
	.plt = &arm_plt_rules,
};
