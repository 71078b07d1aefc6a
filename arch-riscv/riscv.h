/* 64-bit RISC-V, and the tables that it is made of. */
#pragma once

#include "formats/target/arch.h"

extern const struct arch arch_riscv64;
extern const struct flow_rules riscv64_flow;
extern const struct reloc_table riscv64_relocs;
extern const struct disassembler_rules riscv64_disassembler;
extern const struct listing_rules riscv64_listing;
extern const struct kernel_rules riscv64_kernel_rules;
extern const struct probe_rules riscv64_probe_rules;
extern const struct plt_rules riscv64_plt_rules;
extern const struct unwind_rules riscv64_unwind_rules;
