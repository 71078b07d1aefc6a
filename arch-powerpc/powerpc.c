#include "arch-powerpc/powerpc.h"

#include <elf.h>

const struct arch arch_ppc64 = {
	.name = "ppc64",
	.elf_machine = EM_PPC64,
	.word_size = 8,
	.line_size = 128,
	.flow = &ppc64_flow,
	.relocs = &ppc64_relocs,
	.disassembler = &ppc64_disassembler,
	.listing = &ppc64_listing,
	.kernel = &ppc64_kernel_rules,
	.probes = &ppc64_probe_rules,
	.unwind = &ppc64_unwind_rules,
	.plt = &ppc64_plt_rules,
};
