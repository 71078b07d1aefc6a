/* A section as its reader needs it: inflated and, in a relocatable file, relocated. */
#pragma once

#include "formats/elf/elf_file.h"
#include "formats/target/reloc.h"

/* The section called @name, or its .zdebug form. NULL if the file stores neither. */
const struct elf_section *debug_section_find(const struct elf_file *file, const char *name);

/* An object file keeps each type unit in a group, as one more section called @name. */
bool debug_section_is_type_unit(const struct elf_section *section, const char *name);

bool debug_section_is_compressed(const struct elf_section *section);

/* The size once inflated. */
must_check struct pp_error *debug_section_size(const struct elf_file *file,
					       const struct elf_section *section, size_t *size);

/* Fills @out, which has room for debug_section_size() bytes. */
must_check struct pp_error *debug_section_copy(struct elf_file *file,
					       const struct elf_section *section,
					       const struct reloc_table *relocs, uint8_t *out);

/*
 * The contents of the section called @name, such as .debug_frame; empty if there is none. They are
 * the file's own bytes where those will do, and else a copy that the caller's @storage then owns.
 */
must_check struct pp_error *debug_section_read(struct elf_file *file, const char *name,
					       const struct reloc_table *relocs,
					       struct blob *storage, struct bytes *out);
