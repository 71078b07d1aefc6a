/* Splits one x86 instruction into its fields, without knowing what it does. */
#pragma once

#include "formats/base/bytes.h"

#define X86_MAX_INSN_SIZE 15
#define X86_NO_REGISTER 0xff

enum x86_scheme {
	X86_LEGACY,
	X86_VEX,
	X86_EVEX,
	X86_XOP
};
enum x86_map {
	X86_MAP_BASE,
	X86_MAP_0F,
	X86_MAP_0F38,
	X86_MAP_0F3A
};

struct x86_encoding {
	uint8_t size;
	uint8_t prefix_size; /* of the legacy and REX prefixes */
	uint8_t scheme; /* enum x86_scheme */
	uint8_t map; /* enum x86_map, or a higher one of EVEX or XOP */
	uint8_t opcode;

	bool long_mode;
	bool lock;
	bool operand_prefix;
	bool wide; /* the W bit */
	uint8_t rex; /* the prefix, or the same bits from VEX or EVEX; or 0 */
	uint8_t repeat; /* 0xf2, 0xf3 or 0 */
	uint8_t segment; /* the prefix, or 0 */
	uint8_t selector; /* the prefix that chooses among SIMD forms: 0x66, 0xf2, 0xf3 or 0 */
	uint8_t address_size; /* 2, 4 or 8 */

	bool has_memory;
	bool is_rip_relative;
	uint8_t modrm;
	uint8_t reg, rm; /* with their extension bits */
	uint8_t base, index; /* or X86_NO_REGISTER */
	uint8_t vector_index; /* the index of a gather or scatter */
	uint8_t scale;
	uint8_t displacement_size;
	uint8_t immediate_size;
	int64_t displacement; /* as stored: EVEX scales a one-byte displacement */
	int64_t immediate; /* sign-extended */

	uint8_t vvvv; /* the extra register of VEX and EVEX */
	uint8_t vector_length; /* 0 for 16 bytes, 1 for 32, 2 for 64; or a rounding mode */
	uint8_t mask; /* the k register */
	bool zeroing;
	bool broadcast; /* or, between registers, an explicit rounding mode */
};

/* The part of the opcode that some instructions keep in ModRM. */
static inline unsigned int x86_opcode_extension(const struct x86_encoding *encoding)
{
	return encoding->modrm >> 3 & 7;
}

/* False if @bytes start with no instruction, or end inside one. */
bool x86_split(struct bytes bytes, bool long_mode, struct x86_encoding *out);
