/* The architectures in this folder, and the tables that they are made of. */
#pragma once

#include "formats/target/arch.h"

extern const struct arch arch_x86_64;
extern const struct flow_rules x86_64_flow;
extern const struct reloc_table x86_64_relocs;
extern const struct disassembler_rules x86_64_disassembler;
extern const struct listing_rules x86_64_listing;
extern const struct kernel_rules x86_64_kernel_rules;
extern const struct probe_rules x86_64_probe_rules;
extern const struct plt_rules x86_64_plt_rules;
extern const struct unwind_rules x86_64_unwind_rules;
extern const struct rewind_rules x86_64_rewind_rules;

extern const struct arch arch_i386;
extern const struct flow_rules i386_flow;
extern const struct reloc_table i386_relocs;
extern const struct disassembler_rules i386_disassembler;
extern const struct listing_rules i386_listing;
extern const struct kernel_rules i386_kernel_rules;
extern const struct probe_rules i386_probe_rules;
extern const struct plt_rules i386_plt_rules;
extern const struct unwind_rules i386_unwind_rules;
extern const struct rewind_rules i386_rewind_rules;
