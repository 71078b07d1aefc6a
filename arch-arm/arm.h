/* The architectures in this folder, and the tables that they are made of. */
#pragma once

#include "formats/target/arch.h"

extern const struct arch arch_arm64;
extern const struct flow_rules arm64_flow;
extern const struct reloc_table arm64_relocs;
extern const struct disassembler_rules arm64_disassembler;
extern const struct listing_rules arm64_listing;
extern const struct kernel_rules arm64_kernel_rules;
extern const struct probe_rules arm64_probe_rules;
extern const struct plt_rules arm64_plt_rules;
extern const struct unwind_rules arm64_unwind_rules;

extern const struct arch arch_arm;
extern const struct flow_rules arm_flow;
extern const struct reloc_table arm_relocs;
extern const struct disassembler_rules arm_disassembler;
extern const struct listing_rules arm_listing;
extern const struct kernel_rules arm_kernel_rules;
extern const struct probe_rules arm_probe_rules;
extern const struct plt_rules arm_plt_rules;
extern const struct unwind_rules arm_unwind_rules;
