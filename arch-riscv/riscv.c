#include "arch-riscv/riscv.h"

#include <elf.h>

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.elf_machine = EM_RISCV,
	.word_size = 8,
	.flow = &riscv64_flow,
	.relocs = &riscv64_relocs,
	.disassembler = &riscv64_disassembler,
	.listing = &riscv64_listing,
	.kernel = &riscv64_kernel_rules,
	.probes = &riscv64_probe_rules,
	.unwind = &riscv64_unwind_rules,
	.plt = &riscv64_plt_rules,
};
