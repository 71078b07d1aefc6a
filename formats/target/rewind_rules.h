/*
 * Finds the instruction that ran before an address, where precise sampling reports one late. These
 * are pure functions, and they only ever decode forward.
 */
#pragma once

#include "formats/target/insn.h"

/* Code that a kernel may have changed since it was linked. */
struct patched_range {
	uint64_t start, end;
	bool is_switch; /* one branch or a no-op of its size; else it may hold anything */
};

/* Sorted, and none overlaps another. */
struct patched_ranges {
	const struct patched_range *items;
	size_t count;
};

/* How an instruction bears on where else control may arrive. */
struct insn_leads {
	bool is_padding;
	bool is_entry; /* meant to be branched to, or may be reported while it repeats */
	bool jumps_to_register; /* to an address that may have been computed */
	bool takes_address;
	uint64_t address; /* a number that may be one of code, or of a jump table */
};

struct rewind_rules {
	/* Whether a table that a register jump uses holds 32-bit offsets from its own start. */
	bool tables_are_self_relative;
	/*
	 * No branch was taken from the position until @addr: which instruction ended there? False
	 * if the code says that this cannot be, or if the answer lies in a patched range.
	 */
	bool (*walk)(const struct code *code, uint64_t addr, struct patched_ranges patched,
		     uint64_t *found);
	/*
	 * Whether the instructions from the position up to @end reach @addr in one way only: by
	 * falling out of the one before it, which is then *@found.
	 */
	bool (*falls_into)(const struct code *code, uint64_t end, uint64_t addr, uint64_t *found);
	void (*survey)(const struct code *code, struct insn *insn, struct insn_leads *leads);
};
