#include "arch-s390/s390.h"

#include <elf.h>

const struct arch arch_s390x = {
	.name = "s390x",
	.elf_machine = EM_S390,
	.word_size = 8,
	.line_size = 256,
	.sampled_registers =
		"R0 R1 R2 R3 R4 R5 R6 R7 R8 R9 R10 R11 R12 R13 R14 R15 FP0 FP1 FP2 FP3 "
		"FP4 FP5 FP6 FP7 FP8 FP9 FP10 FP11 FP12 FP13 FP14 FP15 MASK PC ",
	.has_own_kernel_space = true,
	.flow = &s390x_flow,
	.relocs = &s390x_relocs,
	.disassembler = &s390x_disassembler,
	.listing = &s390x_listing,
	.kernel = &s390x_kernel_rules,
	.probes = &s390x_probe_rules,
	.unwind = &s390x_unwind_rules,
	.plt = &s390x_plt_rules,
};
