/* The list of architectures. Those with no folder have a table with no facets. */
#pragma once

#include "formats/target/arch.h"

/* By what uname -m, Debian or perf calls it; NULL if unknown. */
const struct arch *arch_by_name(const char *name);

/* Never NULL: a machine that is not listed gets a table named "unknown". */
const struct arch *arch_by_elf(uint16_t elf_machine, unsigned int word_size);

/* Whether a kernel of @kernel's architecture runs programs of @program's. */
bool arch_runs(const struct arch *kernel, const struct arch *program);

/* What a 32-bit program on @kernel is; @kernel itself if it has no other mode. */
const struct arch *arch_compat(const struct arch *kernel);
