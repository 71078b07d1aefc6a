/* The architectures in this folder, and the tables that they are made of. */
#pragma once

#include "formats/target/arch.h"

extern const struct arch arch_s390x;
extern const struct flow_rules s390x_flow;
extern const struct reloc_table s390x_relocs;
extern const struct disassembler_rules s390x_disassembler;
extern const struct listing_rules s390x_listing;
extern const struct kernel_rules s390x_kernel_rules;
extern const struct probe_rules s390x_probe_rules;
extern const struct plt_rules s390x_plt_rules;
extern const struct unwind_rules s390x_unwind_rules;
