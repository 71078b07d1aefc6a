/*
 * The fields of a RISC-V instruction. A two-byte instruction is short for a four-byte one, so it is
 * expanded on reading and the rest of this folder knows one form. Code is always little-endian.
 */
#pragma once

#include "formats/target/decoding.h"

enum major_opcode {
	OP_LOAD = 0x03,
	OP_LOAD_FP = 0x07,
	OP_MISC_MEM = 0x0f,
	OP_IMM = 0x13,
	OP_AUIPC = 0x17,
	OP_IMM_32 = 0x1b,
	OP_STORE = 0x23,
	OP_STORE_FP = 0x27,
	OP_AMO = 0x2f,
	OP_REG = 0x33,
	OP_LUI = 0x37,
	OP_REG_32 = 0x3b,
	OP_MADD = 0x43,
	OP_MSUB = 0x47,
	OP_NMSUB = 0x4b,
	OP_NMADD = 0x4f,
	OP_FP = 0x53,
	OP_VECTOR = 0x57,
	OP_BRANCH = 0x63,
	OP_JALR = 0x67,
	OP_JAL = 0x6f,
	OP_SYSTEM = 0x73,
	OP_VECTOR_CRYPTO = 0x77,
};

enum riscv_register {
	X_ZERO = 0,
	X_RA = 1,
	X_SP = 2,
	X_T0 = 5,
	X_S0 = 8,
	X_S1 = 9,
	X_S2 = 18,
	X_S11 = 27,
};

/* A value in the place of a field. */
#define RD(value) ((uint32_t)(value) << 7)
#define F3(value) ((uint32_t)(value) << 12)
#define RS1(value) ((uint32_t)(value) << 15)
#define RS2(value) ((uint32_t)(value) << 20)
#define IMM(value) ((uint32_t)(value) << 20)
#define F7(value) ((uint32_t)(value) << 25)

/* With the opcode, funct3 tells most instructions apart. */
#define KIND_MASK (F3(7) | 0x7f)
#define KIND_ADDI (F3(0) | OP_IMM)
#define KIND_LD (F3(3) | OP_LOAD)
#define KIND_SD (F3(3) | OP_STORE)

#define RISCV_ECALL OP_SYSTEM
#define RISCV_EBREAK (IMM(1) | OP_SYSTEM)
#define RISCV_UNIMP (IMM(0xc00) | F3(1) | OP_SYSTEM)

struct riscv_insn {
	uint32_t word; /* 0 if it is reserved, too long or cut off */
	uint8_t size;
	uint8_t opcode, rd, rs1, rs2;
};

/* The instruction that starts @bytes. */
struct riscv_insn riscv_read(struct bytes bytes);

/* The one that starts @distance bytes from the position, which may be negative. */
static inline struct riscv_insn riscv_read_at(const struct code *code, int64_t distance)
{
	return riscv_read(bytes_from(code->bytes, code->addr - code->start + (uint64_t)distance));
}

static inline bool riscv_is(struct riscv_insn insn, uint32_t kind)
{
	return (insn.word & KIND_MASK) == kind;
}

/* The signed immediate, wherever the instruction's format keeps it. */
int64_t riscv_immediate(struct riscv_insn insn);

/* The integer register that it may write, or X_ZERO. */
unsigned int riscv_destination(struct riscv_insn insn);
