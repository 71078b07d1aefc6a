/*
 * Every instruction that postperf names on RISC-V, since capstone 4 has none. A two-byte one is
 * spelt as what it expands to, unless it has a row of its own.
 */
#pragma once

#include "arch-riscv/encoding.h"
#include "formats/target/opcode_table.h"

extern const struct opcode_group riscv_integer_opcodes, riscv_bit_opcodes, riscv_system_opcodes,
	riscv_float_opcodes, riscv_hint_opcodes, riscv_vector_opcodes, riscv_vector_crypto_opcodes;

/* For a field's ->write: the name of a control and status register, or else its number. */
bool riscv_write_control_register(uint64_t number, char *text);
