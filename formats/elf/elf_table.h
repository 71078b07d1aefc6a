/*
 * The entries of a symbol or relocation table, read in place. libelf would first convert a whole
 * table of the other byte order, which for a kernel's symbols takes as long as reading them.
 */
#pragma once

#include "formats/elf/elf_file.h"

struct elf_symbol {
	const char *name; /* a section symbol has its section's */
	uint64_t link_addr; /* keeps a Thumb bit */
	uint64_t size;
	const struct elf_section *section; /* NULL if undefined, absolute or common */
	uint8_t type, binding, other;
	bool is_undefined;
};

struct elf_reloc {
	uint64_t offset; /* in the target section for a relocatable file, else a link address */
	uint32_t type, symbol;
	int64_t addend; /* 0 in a REL section, where it is stored at the place */
};

/* Valid while the file is open. */
struct elf_table {
	const struct elf_file *file;
	size_t count;
	bool has_symbols; /* else relocations */
	bool has_addends; /* RELA */
	struct bytes entries, strings, section_indexes;
};

/* @section is a symbol or relocation section. A NULL or unreadable one has no entries. */
struct elf_table elf_table_open(const struct elf_file *file, const struct elf_section *section);

/* False if @index is past the end, or the table is of the other kind. */
bool elf_symbol_read(const struct elf_table *symbols, size_t index, struct elf_symbol *out);
bool elf_reloc_read(const struct elf_table *relocs, size_t index, struct elf_reloc *out);
