/* What kind of place an address is in a file's code. Functions are decoded once, when asked for. */
#pragma once

#include "analyzer/symbols/symtab.h"
#include "formats/base/text.h"
#include "formats/target/arch.h"

enum boundary_kind {
	AT_UNKNOWN, /* the file has no bytes there, or the architecture no decoder */
	AT_NO_INSTRUCTION, /* inside one, or in no function */
	AT_INSTRUCTION,
	AT_INSIDE_CALL, /* where a call would return if the kernel patched in a shorter one */
	AT_AFTER_CALL,
};

struct boundary {
	enum boundary_kind kind;
	const struct symbol *function;
	uint64_t call_addr; /* for the last two kinds */
	struct insn call;
};

/* Set the first three members and zero the rest. Not thread-safe. */
struct boundaries {
	const struct arch *arch;
	const struct elf_file *file;
	const struct symtab *symbols;
	struct hash_table starts; /* by function: a bit for each byte */
	struct arena arena;
};

/* @is_caller: the address may be just past its function's end. */
must_check struct pp_error *boundaries_at(struct boundaries *boundaries, uint64_t link_addr,
					  bool is_caller, struct boundary *out);
void boundaries_deinit(struct boundaries *boundaries);

/* A quick test that needs no symbols: whether the bytes before @offset can be a call. */
bool call_may_end_at(const struct arch *arch, const struct elf_file *file,
		     const struct elf_section *section, uint64_t offset);
