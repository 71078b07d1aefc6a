/* The stubs through which a program calls its libraries. */
#pragma once

#include "formats/target/insn.h"

struct plt_entry {
	uint64_t slot; /* the address of the word that it jumps through */
	uint8_t size;
};

struct plt_rules {
	uint8_t alignment; /* of an entry */
	/* Whether an entry starts at code->addr. @got is the address of the program's GOT. */
	bool (*entry_at)(const struct code *code, uint64_t got, struct plt_entry *out);
	bool lies_among_code; /* in .text, rather than in sections of their own */
};
