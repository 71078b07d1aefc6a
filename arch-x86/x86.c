#include "arch-x86/x86.h"

#include <elf.h>

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.sampled_registers =
		"AX BX CX DX SI DI BP SP IP FLAGS CS SS DS ES FS GS R8 R9 R10 R11 R12 "
		"R13 R14 R15 R16 R17 R18 R19 R20 R21 R22 R23 R24 R25 R26 R27 R28 R29 "
		"R30 R31 XMM0 XMM0 XMM1 XMM1 XMM2 XMM2 XMM3 XMM3 XMM4 XMM4 XMM5 XMM5 "
		"XMM6 XMM6 XMM7 XMM7 XMM8 XMM8 XMM9 XMM9 XMM10 XMM10 XMM11 XMM11 XMM12 "
		"XMM12 XMM13 XMM13 XMM14 XMM14 XMM15 XMM15 ",
	.flow = &x86_64_flow,
	.relocs = &x86_64_relocs,
	.disassembler = &x86_64_disassembler,
	.listing = &x86_64_listing,
	.kernel = &x86_64_kernel_rules,
	.probes = &x86_64_probe_rules,
	.unwind = &x86_64_unwind_rules,
	.plt = &x86_64_plt_rules,
	.rewind = &x86_64_rewind_rules,
};

const struct arch arch_i386 = {
	.name = "i386",
	.elf_machine = EM_386,
	.word_size = 4,
	.sampled_registers = "AX BX CX DX SI DI BP SP IP FLAGS CS SS DS ES FS GS ",
	.flow = &i386_flow,
	.relocs = &i386_relocs,
	.disassembler = &i386_disassembler,
	.listing = &i386_listing,
	.kernel = &i386_kernel_rules,
	.probes = &i386_probe_rules,
	.unwind = &i386_unwind_rules,
	.plt = &i386_plt_rules,
	.rewind = &i386_rewind_rules,
};
