#include "arch-riscv/encoding.h"

#define RESERVED 0

/* Takes @width bits of @word from bit @from, and puts them at bit @to. */
static uint32_t moved(uint32_t word, unsigned int from, unsigned int width, unsigned int to)
{
	return insn_bits(word, from, width) << to;
}

static uint32_t widened(uint32_t value, unsigned int width)
{
	return (uint32_t)sign_extend(value, width);
}

static uint32_t i_type(uint32_t kind, uint32_t rd, uint32_t rs1, uint32_t immediate)
{
	return kind | RD(rd) | RS1(rs1) | IMM(immediate);
}

static uint32_t r_type(uint32_t kind, uint32_t rd, uint32_t rs1, uint32_t rs2)
{
	return kind | RD(rd) | RS1(rs1) | RS2(rs2);
}

static uint32_t s_type(uint32_t kind, uint32_t source, uint32_t base, uint32_t offset)
{
	return kind | RD(offset & 31) | RS1(base) | RS2(source) | F7(offset >> 5);
}

/* Three bits name one of x8 to x15. */
static uint32_t short_register(uint32_t half, unsigned int low)
{
	return X_S0 + insn_bits(half, low, 3);
}

static uint32_t six_bits(uint32_t half)
{
	return moved(half, 12, 1, 5) | moved(half, 2, 5, 0);
}

static uint32_t expand_narrow_access(uint32_t half, uint32_t data, uint32_t base)
{
	uint32_t even = moved(half, 5, 1, 1), flag = insn_bits(half, 6, 1);

	switch (insn_bits(half, 10, 3)) {
	case 0: /* lbu */
		return i_type(OP_LOAD | F3(4), data, base, even | flag);
	case 1: /* lh, lhu */
		return i_type(OP_LOAD | F3(flag ? 1 : 5), data, base, even);
	case 2: /* sb */
		return s_type(OP_STORE, data, base, even | flag);
	case 3: /* sh */
		return flag ? RESERVED : s_type(OP_STORE | F3(1), data, base, even);
	default:
		return RESERVED;
	}
}

static uint32_t expand_quadrant_0(uint32_t half)
{
	uint32_t data = short_register(half, 2), base = short_register(half, 7);
	uint32_t to_word = moved(half, 10, 3, 3) | moved(half, 6, 1, 2) | moved(half, 5, 1, 6);
	uint32_t to_double = moved(half, 10, 3, 3) | moved(half, 5, 2, 6);
	uint32_t from_sp = moved(half, 11, 2, 4) | moved(half, 7, 4, 6) | moved(half, 6, 1, 2) |
			   moved(half, 5, 1, 3);

	switch (half >> 13) {
	case 0:
		if (!half)
			return RISCV_UNIMP;
		return from_sp ? i_type(KIND_ADDI, data, X_SP, from_sp) : RESERVED;
	case 1:
		return i_type(OP_LOAD_FP | F3(3), data, base, to_double);
	case 2:
		return i_type(OP_LOAD | F3(2), data, base, to_word);
	case 3:
		return i_type(KIND_LD, data, base, to_double);
	case 4:
		return expand_narrow_access(half, data, base);
	case 5:
		return s_type(OP_STORE_FP | F3(3), data, base, to_double);
	case 6:
		return s_type(OP_STORE | F3(2), data, base, to_word);
	default:
		return s_type(KIND_SD, data, base, to_double);
	}
}

static uint32_t expand_arithmetic(uint32_t half)
{
	static const uint32_t with_register[] = {
		OP_REG | F7(0x20), /* sub */
		OP_REG | F3(4), /* xor */
		OP_REG | F3(6), /* or */
		OP_REG | F3(7), /* and */
		OP_REG_32 | F7(0x20), /* subw */
		OP_REG_32, /* addw */
		OP_REG | F7(1), /* mul */
	};
	static const uint32_t alone[] = {
		OP_IMM | F3(7) | IMM(0xff), /* zext.b */
		OP_IMM | F3(1) | IMM(0x604), /* sext.b */
		OP_REG_32 | F3(4) | F7(4), /* zext.h */
		OP_IMM | F3(1) | IMM(0x605), /* sext.h */
		OP_REG_32 | F7(4), /* zext.w */
		OP_IMM | F3(4) | IMM(0xfff), /* not */
	};
	uint32_t rd = short_register(half, 7), which = moved(half, 12, 1, 2) | moved(half, 5, 2, 0);

	switch (insn_bits(half, 10, 2)) {
	case 0: /* srli */
		return i_type(OP_IMM | F3(5), rd, rd, six_bits(half));
	case 1: /* srai */
		return i_type(OP_IMM | F3(5) | F7(0x20), rd, rd, six_bits(half));
	case 2: /* andi */
		return i_type(OP_IMM | F3(7), rd, rd, widened(six_bits(half), 6));
	default:
		if (which < ARRAY_SIZE(with_register))
			return r_type(with_register[which], rd, rd, short_register(half, 2));
		which = insn_bits(half, 2, 3);
		return which < ARRAY_SIZE(alone) ? r_type(alone[which], rd, rd, 0) : RESERVED;
	}
}

static uint32_t expand_jump(uint32_t half)
{
	uint32_t offset =
		widened(moved(half, 12, 1, 11) | moved(half, 11, 1, 4) | moved(half, 9, 2, 8) |
				moved(half, 8, 1, 10) | moved(half, 7, 1, 6) |
				moved(half, 6, 1, 7) | moved(half, 3, 3, 1) | moved(half, 2, 1, 5),
			12);

	return OP_JAL | moved(offset, 20, 1, 31) | moved(offset, 1, 10, 21) |
	       moved(offset, 11, 1, 20) | moved(offset, 12, 8, 12);
}

static uint32_t expand_branch(uint32_t half)
{
	uint32_t offset =
		widened(moved(half, 12, 1, 8) | moved(half, 10, 2, 3) | moved(half, 5, 2, 6) |
				moved(half, 3, 2, 1) | moved(half, 2, 1, 5),
			9);

	return OP_BRANCH | moved(half, 13, 1, 12) | RS1(short_register(half, 7)) |
	       moved(offset, 12, 1, 31) | moved(offset, 5, 6, 25) | moved(offset, 1, 4, 8) |
	       moved(offset, 11, 1, 7);
}

static uint32_t expand_quadrant_1(uint32_t half)
{
	uint32_t rd = insn_bits(half, 7, 5), immediate = widened(six_bits(half), 6);
	uint32_t sp_change = moved(half, 12, 1, 9) | moved(half, 6, 1, 4) | moved(half, 5, 1, 6) |
			     moved(half, 3, 2, 7) | moved(half, 2, 1, 5);

	switch (half >> 13) {
	case 0:
		return i_type(KIND_ADDI, rd, rd, immediate);
	case 1:
		return rd ? i_type(OP_IMM_32, rd, rd, immediate) : RESERVED;
	case 2:
		return i_type(KIND_ADDI, rd, X_ZERO, immediate);
	case 3:
		/* With no immediate, x1 to x15 give operations that do nothing until they are
		 * defined. */
		if (!immediate)
			return rd % 2 && rd < 16 ? KIND_ADDI : RESERVED;
		return rd == X_SP ? i_type(KIND_ADDI, X_SP, X_SP, widened(sp_change, 10)) :
				    OP_LUI | RD(rd) | immediate << 12;
	case 4:
		return expand_arithmetic(half);
	case 5:
		return expand_jump(half);
	default:
		return expand_branch(half);
	}
}

static uint32_t expand_register_pair(uint32_t half)
{
	uint32_t first = insn_bits(half, 7, 5), second = insn_bits(half, 2, 5);
	bool flag = half & BIT(12);

	if (second)
		return flag ? r_type(OP_REG, first, first, second) :
			      i_type(KIND_ADDI, first, second, 0);
	if (first)
		return i_type(OP_JALR, flag ? X_RA : X_ZERO, first, 0);
	return flag ? RISCV_EBREAK : RESERVED;
}

static uint32_t expand_quadrant_2(uint32_t half)
{
	uint32_t rd = insn_bits(half, 7, 5), source = insn_bits(half, 2, 5);
	uint32_t from_word = moved(half, 12, 1, 5) | moved(half, 4, 3, 2) | moved(half, 2, 2, 6);
	uint32_t from_double = moved(half, 12, 1, 5) | moved(half, 5, 2, 3) | moved(half, 2, 3, 6);
	uint32_t to_word = moved(half, 9, 4, 2) | moved(half, 7, 2, 6);
	uint32_t to_double = moved(half, 10, 3, 3) | moved(half, 7, 3, 6);

	switch (half >> 13) {
	case 0:
		return i_type(OP_IMM | F3(1), rd, rd, six_bits(half));
	case 1:
		return i_type(OP_LOAD_FP | F3(3), rd, X_SP, from_double);
	case 2:
		return rd ? i_type(OP_LOAD | F3(2), rd, X_SP, from_word) : RESERVED;
	case 3:
		return rd ? i_type(KIND_LD, rd, X_SP, from_double) : RESERVED;
	case 4:
		return expand_register_pair(half);
	case 5:
		return s_type(OP_STORE_FP | F3(3), source, X_SP, to_double);
	case 6:
		return s_type(OP_STORE | F3(2), source, X_SP, to_word);
	default:
		return s_type(KIND_SD, source, X_SP, to_double);
	}
}

struct riscv_insn riscv_read(struct bytes bytes)
{
	uint32_t half, word;
	uint8_t size = 2;

	if (bytes.size < 2)
		return (struct riscv_insn){ .size = 1 };
	half = load_u16(bytes.data, false);
	switch (half & 3) {
	case 0:
		word = expand_quadrant_0(half);
		break;
	case 1:
		word = expand_quadrant_1(half);
		break;
	case 2:
		word = expand_quadrant_2(half);
		break;
	default:
		/* Five low bits announce a longer instruction, and none has been ratified. */
		if (bytes.size < 4 || (half & 0x1f) == 0x1f)
			return (struct riscv_insn){ .size = 2 };
		word = load_u32(bytes.data, false);
		size = 4;
	}
	return (struct riscv_insn){
		word, size, word & 0x7f, word >> 7 & 31, word >> 15 & 31, word >> 20 & 31
	};
}

int64_t riscv_immediate(struct riscv_insn insn)
{
	uint32_t word = insn.word;

	switch (insn.opcode) {
	case OP_AUIPC:
	case OP_LUI:
		return sign_extend(word & 0xfffff000, 32);
	case OP_STORE:
	case OP_STORE_FP:
		return sign_extend(moved(word, 25, 7, 5) | insn.rd, 12);
	case OP_BRANCH:
		return sign_extend(moved(word, 31, 1, 12) | moved(word, 25, 6, 5) |
					   moved(word, 8, 4, 1) | moved(word, 7, 1, 11),
				   13);
	case OP_JAL:
		return sign_extend(moved(word, 31, 1, 20) | moved(word, 21, 10, 1) |
					   moved(word, 20, 1, 11) | moved(word, 12, 8, 12),
				   21);
	default:
		return sign_extend(word >> 20, 12);
	}
}

unsigned int riscv_destination(struct riscv_insn insn)
{
	unsigned int funct3 = insn_bits(insn.word, 12, 3), funct5 = insn.word >> 27;

	switch (insn.opcode) {
	case OP_STORE:
	case OP_STORE_FP:
	case OP_LOAD_FP:
	case OP_BRANCH:
	case OP_MADD:
	case OP_MSUB:
	case OP_NMSUB:
	case OP_NMADD:
	case OP_VECTOR_CRYPTO:
		return X_ZERO;
	case OP_FP: /* comparisons, and conversions and moves to an integer */
		return funct5 == 0x14 || funct5 == 0x18 || funct5 == 0x1c ? insn.rd : X_ZERO;
	case OP_VECTOR: /* vsetvl, and those that read an element or count a mask */
		return funct3 == 7 || (funct3 == 2 && funct5 == 8) ? insn.rd : X_ZERO;
	default:
		return insn.rd;
	}
}
