/* The sections that a program's segments imply, for a file whose section table was removed. */
#pragma once

#include "formats/elf/elf_file.h"

/*
 * Each loaded segment becomes one section, and the dynamic segment and the unwind segments give
 * those that hold symbols, relocations and call frames. Whatever is damaged is left out.
 */
must_check struct pp_error *elf_imply_sections(struct elf_file *file);
