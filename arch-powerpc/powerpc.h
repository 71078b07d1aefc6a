/* The architectures in this folder, and the tables that they are made of. */
#pragma once

#include "formats/target/arch.h"

extern const struct arch arch_ppc64;
extern const struct flow_rules ppc64_flow __attribute__((weak));
extern const struct reloc_table ppc64_relocs __attribute__((weak));
extern const struct disassembler_rules ppc64_disassembler __attribute__((weak));
extern const struct listing_rules ppc64_listing __attribute__((weak));
extern const struct kernel_rules ppc64_kernel_rules __attribute__((weak));
extern const struct probe_rules ppc64_probe_rules __attribute__((weak));
extern const struct unwind_rules ppc64_unwind_rules __attribute__((weak));
