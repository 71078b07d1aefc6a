#include "arch-riscv/riscv.h"

#include <elf.h>

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.elf_machine = EM_RISCV,
	.word_size = 8,
	.sampled_registers = "pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 "
			     "s7 s8 s9 s10 s11 t3 t4 t5 t6 ",
	.flow = &riscv64_flow,
	.relocs = &riscv64_relocs,
	.disassembler = &riscv64_disassembler,
	.listing = &riscv64_listing,
	.kernel = &riscv64_kernel_rules,
	.probes = &riscv64_probe_rules,
	.unwind = &riscv64_unwind_rules,
	.plt = &riscv64_plt_rules,
};
