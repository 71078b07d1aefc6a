/* A kernel as a plain copy of its memory, with no headers: where it was linked, and what is where.
 */
#pragma once

#include "formats/boot/kallsyms_table.h"
#include "formats/elf/elf_compose.h"

#define KERNEL_PAGE 4096

/* relocations.c: a relocatable kernel leaves its pointers to be filled in at boot. */

/* Fills them in, if @memory holds their table. That also shows its own address, or else 0. */
must_check struct pp_error *memory_relocate(struct buffer *memory, bool big_endian,
					    uint64_t *link_addr);
/* The same for the contents of a 64-bit ELF file, whose sections say where everything is. */
void sections_relocate(struct buffer *contents, const struct elf_file *file);

/* placement.c */

/* The address that @symbols would give the first byte of @memory. False if nothing shows it. */
bool memory_start(struct bytes memory, const symbol_list *symbols, size_t tokens_at, uint64_t *out);
/* For @symbols that count from the first byte: its link address, as pointers to them show; or 0. */
must_check struct pp_error *memory_link_addr(struct bytes memory,
					     const struct elf_composition *form,
					     const symbol_list *symbols, uint64_t *out);

/* memory_sections.c */

/* What is left to search for data, from the last function of the text on. */
struct bytes memory_past_text(struct bytes memory, uint64_t start, const symbol_list *symbols);
/* The kernel's own note with its build id, and not that of a vdso inside it; or empty. */
struct bytes memory_build_id_note(struct bytes memory, bool big_endian);
/* Adds sections for @memory at @start. If it is empty, they cover the code but hold no bytes. */
must_check struct pp_error *memory_add_sections(struct bytes memory, uint64_t start,
						const symbol_list *symbols,
						struct elf_composition *out);
