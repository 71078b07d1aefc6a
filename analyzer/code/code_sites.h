/* What kind of place an address is in a file's code. Functions are decoded once, when asked for. */
#pragma once

#include "analyzer/symbols/symtab.h"
#include "formats/base/text.h"
#include "formats/target/arch.h"

enum site_kind {
	SITE_UNKNOWN, /* the file has no bytes there, or the architecture no decoder */
	SITE_NO_INSTRUCTION, /* inside one, or in no function */
	SITE_INSTRUCTION,
	SITE_INSIDE_CALL, /* where a call would return if the kernel patched in a shorter one */
	SITE_AFTER_CALL,
};

struct site {
	enum site_kind kind;
	const struct symbol *function;
	uint64_t call_addr; /* for the last two kinds */
	struct insn call;
};

/* Set the first three members and zero the rest. Not thread-safe. */
struct code_sites {
	const struct arch *arch;
	const struct elf_file *file;
	const struct symtab *symbols;
	struct hash_table starts; /* by function: a bit for each byte */
	struct arena arena;
};

/* @is_caller: the address may be just past its function's end. */
must_check struct pp_error *code_sites_at(struct code_sites *sites, uint64_t link_addr,
					  bool is_caller, struct site *out);
void code_sites_deinit(struct code_sites *sites);

/* A quick test that needs no symbols: whether the bytes before @offset can be a call. */
bool call_may_end_at(const struct arch *arch, const struct elf_file *file,
		     const struct elf_section *section, uint64_t offset);
