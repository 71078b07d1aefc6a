/*
 * Symbols sorted by address, each with the extent that it names. Filled, then finished, then
 * read-only. A zeroed table is empty.
 */
#pragma once

#include "analyzer/symbols/symbol_names.h"
#include "formats/base/arena.h"
#include "formats/elf/elf_file.h"

/* How well a symbol names its address. At one address the highest wins. */
enum symbol_rank {
	SYMBOL_MARKER, /* a linker's boundary, such as _stext or __kprobes_text_end */
	SYMBOL_LABEL, /* has no size of its own */
	SYMBOL_SIZED,
	SYMBOL_FUNCTION, /* sized, and typed as a function */
};

struct symbol {
	uint64_t addr; /* a link address, with no Thumb bit */
	uint64_t size; /* a label reaches to the next symbol */
	const char *name; /* outlives the table */
	const char *source_file; /* of a local symbol, where the ELF table says; else NULL */
	uint32_t enclosing; /* 1 + the index of the sized symbol that this lies inside, or 0 */
	uint8_t rank; /* enum symbol_rank */
	uint8_t binding; /* STB_* */
	uint8_t other; /* st_other */
	bool thumb;
};

struct symtab {
	VECTOR(struct symbol) symbols; /* aliases included; the best at an address comes last */
	bool is_kernel; /* aliases rank as they do for perf on the target, which reads kallsyms */
	const char *damaged_file; /* the name of a file whose table is not whole, or NULL */
	struct arena names; /* those that had a version cut off */
};

/* A label's size is the most that it may reach. */
must_check struct pp_error *symtab_add(struct symtab *table, const struct symbol *symbol);

/* The symbols of code sections, or of the others. Mapping symbols and .L labels are left out. */
must_check struct pp_error *symtab_add_elf(struct symtab *table, struct elf_file *file,
					   const struct elf_section *section, bool code);
must_check struct pp_error *symtab_finish(struct symtab *table);
void symtab_deinit(struct symtab *table);

/* The name of @addr as kallsyms would give it, so perhaps a label inside a function; or NULL. */
const struct symbol *symtab_at(const struct symtab *table, uint64_t addr);

/* The same, except that a label gives way to the sized symbol around it. */
const struct symbol *symtab_function_at(const struct symtab *table, uint64_t addr);

/* The next other name for the function @symbol, after @previous or the first for NULL; or NULL. */
const struct symbol *symtab_next_alias(const struct symtab *table, const struct symbol *symbol,
				       const struct symbol *previous);

/* The next symbol called @name after @previous, or the first if that is NULL. A linear search. */
const struct symbol *symtab_find(const struct symtab *table, const char *name,
				 const struct symbol *previous);
