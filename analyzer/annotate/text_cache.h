/* Disassembles each distinct instruction once: most of a function's have been seen in another. */
#pragma once

#include "formats/base/text.h"
#include "formats/target/disassembler.h"

/* Zeroed, with the first two set. It owns the disassembler. */
struct text_cache {
	const struct arch *arch;
	struct disassembler *disassembler;
	struct hash_table by_bytes;
	struct arena arena;
};

/* As struct insn_text has them, except that a branch's operands stop before its target. */
struct kept_text {
	const char *mnemonic, *operands;
	bool has_address;
	uint8_t address_at;
};

/* As disassemble(). Text that holds only at this address goes into @arena, the rest stays here. */
must_check struct pp_error *text_cache_disassemble(struct text_cache *cache,
						   const struct code *code, struct arena *arena,
						   struct insn *insn, struct kept_text *out);
void text_cache_deinit(struct text_cache *cache);
