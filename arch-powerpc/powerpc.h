/* The architectures in this folder, and the tables that they are made of. */
#pragma once

#include "formats/target/arch.h"

extern const struct arch arch_ppc64;
extern const struct flow_rules ppc64_flow;
extern const struct reloc_table ppc64_relocs;
extern const struct disassembler_rules ppc64_disassembler;
extern const struct listing_rules ppc64_listing;
extern const struct kernel_rules ppc64_kernel_rules;
extern const struct probe_rules ppc64_probe_rules;
extern const struct plt_rules ppc64_plt_rules;
extern const struct unwind_rules ppc64_unwind_rules;
