/*
 * The instructions that capstone 4 lacks or spells otherwise. A prefix is the high word of the
 * 64 bits. Fields are named as in the Power ISA.
 */
#pragma once

#include "formats/target/opcode_table.h"

/* By primary opcode; with an extended one that ends at bit 30; with one that ends at bit 31. */
#define OP(primary) (UINT64_C(primary) << 26)
#define X(primary, extended) (OP(primary) | (extended) << 1)
#define VX(extended) (OP(4) | (extended))
/* A fixed value in the place of the first, second or third register. */
#define T(value) ((value) << 21)
#define A(value) ((value) << 16)
#define B(value) ((value) << 11)

extern const struct opcode_group ppc64_branch_opcodes, ppc64_fixed_opcodes, ppc64_system_opcodes,
	ppc64_vector_opcodes;

/* What follows "mf" or "mt" for a special register; NULL if it goes by its number. */
const char *ppc64_special_register(unsigned int number, bool is_written);
