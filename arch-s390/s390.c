#include "arch-s390/s390.h"

#include <elf.h>

const struct arch arch_s390x = {
	.name = "s390x",
	.elf_machine = EM_S390,
	.word_size = 8,
	.line_size = 256,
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
