/* The instructions that capstone 4 lacks or misnames, most of them AVX-512. */
#pragma once

#include "arch-x86/encoding.h"
#include "formats/target/spelling.h"

/* A row's form: its schemes, one selector, one map, and any further conditions. */
enum x86_form {
	LEGACY = 1 << X86_LEGACY,
	VEX = 1 << X86_VEX,
	EVEX = 1 << X86_EVEX,
	NP = 1 << 4,
	P66 = 1 << 5,
	PF3 = 1 << 6,
	PF2 = 1 << 7,
	M0F = X86_MAP_0F << 8,
	M38 = X86_MAP_0F38 << 8,
	M3A = X86_MAP_0F3A << 8,
	W0 = 1 << 10,
	W1 = 1 << 11,
	NOT_128 = 1 << 12,
	NOT_256 = 1 << 13,
	NOT_512 = 1 << 14,
	NO_MASK = 1 << 15,
	ONLY_LONG_MODE = 1 << 16,
	ONLY_128 = NOT_256 | NOT_512,
	ONLY_256 = NOT_128 | NOT_512,
	ONLY_512 = NOT_128 | NOT_256,
};

#define X86_FORM_MAP(form) ((form) >> 8 & 3)

/* What ModRM must be, after an opcode: all of it, or its middle three bits. */
#define MODRM(byte) (0xff << 16 | (byte) << 8)
#define SLASH(digit) (0x38 << 16 | (digit) << 11)

/*
 * In a mnemonic, W chooses for '%' b or w, for '@' d or q, and for '#' s or d. The immediate
 * chooses for '?' an integer comparison, for '~' a floating one, and for '!' the halves to
 * multiply.
 *
 * An operand is a place and a size, and they are listed in AT&T's order.
 *                    vector  general  mask
 *   ModRM.reg          V        G      K      I  the immediate   r  a rounding mode, if any
 *   vvvv               H        B      J      M  memory          s  {sae}, if given
 *   ModRM.rm           W        E      Q      T  memory with a vector index
 *   the same, no memory U       R      P      A  the accumulator %  a register by its name
 * Sizes: b w d q o y are 1 to 32 bytes; n is 4 or 8 by W, v the same but 2 with a 66 prefix, and m
 * 1 or 2 by W; a is an address; x h f e are all, half, a fourth and an eighth of the vector; X is
 * all of it or a broadcast element, and c all of it stored element by element.
 */
struct x86_row {
	uint32_t form;
	uint32_t opcode;
	const char *mnemonic, *operands;
};

extern const struct x86_row x86_rows[];
extern const size_t x86_row_count;

/* Returns the row that matched the instruction, or NULL. */
const struct x86_row *x86_spell_from_table(const struct x86_encoding *encoding,
					   struct spelling *out);
