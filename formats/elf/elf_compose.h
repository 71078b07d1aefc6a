/* Makes an ELF file of some bytes, by giving them sections and a symbol table. */
#pragma once

#include "formats/base/arena.h"
#include "formats/elf/elf_table.h"

struct elf_composition {
	uint16_t machine;
	uint32_t flags;
	uint8_t word_size;
	bool big_endian;
	/* By index, so the first is null. ->file_offset counts in the bytes; ->data is not used. */
	VECTOR(struct elf_section) sections;
	struct buffer symbols, names; /* filled by elf_compose_symbol() */
	uint32_t local_count;
	struct arena arena; /* for the names of sections */
};

/* Local symbols must come first. @symbol's section is one of ->sections, or NULL if absolute. */
void elf_compose_symbol(struct elf_composition *composition, const struct elf_symbol *symbol);

/* Moves @contents into @out. They may be large, so they are not copied. */
must_check struct pp_error *elf_compose(struct elf_composition *composition,
					struct buffer *contents, struct blob *out);

void elf_composition_deinit(struct elf_composition *composition);
