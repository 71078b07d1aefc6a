/*
 * The instructions that capstone 4 lacks or spells otherwise. An instruction is left-aligned in 48
 * bits, and a field is named by its kind and first bit, as the Principles of Operation counts them.
 */
#pragma once

#include "formats/target/opcode_table.h"

/* By the first halfword; by the first and the last byte. */
#define HEAD(half) (UINT64_C(half) << 32)
#define ENDS(bytes) (UINT64_C(bytes) >> 8 << 40 | (UINT64_C(bytes) & 0xff))
/* A fixed value for the four bits from @first on. */
#define NIBBLE(first, value) (UINT64_C(value) << (44 - (first)))

/* Storage operands: base and displacement, also with an index, and with 20 bits. */
#define BD "<d20><b16>"
#define BD2 "<d36><b32>"
#define XBD "<d20><xb12>"
#define BDY "<dy20><b16>"
#define XBDY "<dy20><xb12>"

extern const struct opcode_group s390_branch_opcodes, s390_general_opcodes, s390_control_opcodes,
	s390_float_opcodes, s390_vector_opcodes;
