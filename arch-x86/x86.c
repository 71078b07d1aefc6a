#include "arch-x86/x86.h"

#include <elf.h>

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.elf_machine = EM_X86_64,
	.word_size = 8,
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
