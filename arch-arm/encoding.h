/* Numbers and fields of ARM, Thumb and A64 instructions that several files need. */
#pragma once

#include "formats/target/decoding.h"

#define ARM_FP 11
#define ARM_SP 13
#define ARM_LR 14
#define ARM_PC 15
#define ARM_ALWAYS 14 /* the condition */

#define A64_BTI_C 0xd503245f

static inline uint32_t rotate_right(uint32_t value, unsigned int count)
{
	return value >> count | value << (-count & 31);
}

/* The constant of an ARM data-processing instruction. */
static inline uint32_t arm_immediate(uint32_t word)
{
	return rotate_right(insn_bits(word, 0, 8), 2 * insn_bits(word, 8, 4));
}

/* The constant of movw or movt. */
static inline uint32_t arm_move_half(uint32_t word)
{
	return insn_bits(word, 16, 4) << 12 | insn_bits(word, 0, 12);
}

/* A wide Thumb instruction as the manual draws it, with its first halfword on top. */
static inline uint32_t thumb_load_wide(const uint8_t *at)
{
	return (uint32_t)load_u16(at, false) << 16 | load_u16(at + 2, false);
}

/* The twelve bits that the manual calls i:imm3:imm8. */
static inline uint32_t thumb_immediate_field(uint32_t word)
{
	return insn_bits(word, 26, 1) << 11 | insn_bits(word, 12, 3) << 8 | insn_bits(word, 0, 8);
}

static inline uint32_t thumb_move_half(uint32_t word)
{
	return insn_bits(word, 16, 4) << 12 | thumb_immediate_field(word);
}

/* Of b.w, bl and blx. */
static inline int64_t thumb_far_offset(uint32_t word)
{
	uint32_t sign = insn_bits(word, 26, 1);
	uint32_t i1 = insn_bits(word, 13, 1) == sign, i2 = insn_bits(word, 11, 1) == sign;

	return sign_extend(sign << 24 | i1 << 23 | i2 << 22 | insn_bits(word, 16, 10) << 12 |
				   insn_bits(word, 0, 11) << 1,
			   25);
}

/* Of a wide branch that has a condition. */
static inline int64_t thumb_conditional_offset(uint32_t word)
{
	return sign_extend(insn_bits(word, 26, 1) << 20 | insn_bits(word, 11, 1) << 19 |
				   insn_bits(word, 13, 1) << 18 | insn_bits(word, 16, 6) << 12 |
				   insn_bits(word, 0, 11) << 1,
			   21);
}

/* What the adr or adrp at @addr yields. */
static inline uint64_t a64_adr_result(uint32_t word, uint64_t addr)
{
	uint64_t offset = insn_bits(word, 5, 19) << 2 | insn_bits(word, 29, 2);

	if (word >> 31)
		return displace(addr & ~UINT64_C(0xfff), offset << 12, 33);
	return displace(addr, offset, 21);
}
