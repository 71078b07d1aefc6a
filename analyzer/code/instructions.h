/* The one walk over a stretch of instructions, such as a function's. */
#pragma once

#include "formats/target/arch.h"

/* Set the first three members. After each step, ->insn is the instruction at ->code.addr. */
struct instructions {
	const struct arch *arch;
	struct code code;
	uint64_t left; /* bytes */
	struct insn insn;
};

/* Moves to the next instruction without decoding it, for a caller that has a richer decoder. */
static inline bool instructions_advance(struct instructions *walk)
{
	walk->code.addr += walk->insn.size;
	walk->left -= MIN(walk->left, (uint64_t)walk->insn.size);
	return walk->left && code_ahead(&walk->code).size;
}

static inline bool instructions_next(struct instructions *walk)
{
	if (!instructions_advance(walk))
		return false;
	walk->arch->flow->decode(&walk->code, &walk->insn);
	return true;
}
