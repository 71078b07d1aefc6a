/* How the fields of RISC-V's opcode tables are spelt. */
#include "formats/target/disassembler_rules.h"

#include <stdio.h>

#include "arch-riscv/opcodes.h"
#include "arch-riscv/riscv.h"

#define AFTER_ZERO                                                                             \
	"|ra|sp|gp|tp|t0|t1|t2|s0|s1|a0|a1|a2|a3|a4|a5|a6|a7|s2|s3|s4|s5|s6|s7|s8|s9|s10|s11|" \
	"t3|t4|t5|t6"
#define INTEGERS "zero" AFTER_ZERO
#define FLOATS                                                                                 \
	"ft0|ft1|ft2|ft3|ft4|ft5|ft6|ft7|fs0|fs1|fa0|fa1|fa2|fa3|fa4|fa5|fa6|fa7|fs2|fs3|fs4|" \
	"fs5|fs6|fs7|fs8|fs9|fs10|fs11|ft8|ft9|ft10|ft11"
#define ACCESSES "unknown|w|r|rw|o|ow|or|orw|i|iw|ir|irw|io|iow|ior|iorw"
#define CONSTANTS                                                                              \
	"-0x1p+0|min|0x1p-16|0x1p-15|0x1p-8|0x1p-7|0x1p-4|0x1p-3|0x1p-2|0x1.4p-2|0x1.8p-2|"    \
	"0x1.cp-2|0x1p-1|0x1.4p-1|0x1.8p-1|0x1.cp-1|0x1p+0|0x1.4p+0|0x1.8p+0|0x1.cp+0|0x1p+1|" \
	"0x1.4p+1|0x1.8p+1|0x1p+2|0x1p+3|0x1p+4|0x1p+7|0x1p+8|0x1p+15|0x1p+16|inf|nan"

/* Aliases that hold when registers are equal. */
static bool write_same_float(uint64_t pair, char *text)
{
	return pair >> 5 == (pair & 31) && opcode_write_choice(FLOATS, pair & 31, text);
}

static bool write_same_vector(uint64_t pair, char *text)
{
	return pair >> 5 == (pair & 31) &&
	       snprintf(text, FIELD_TEXT_CAPACITY, "v%u", insn_bits(pair, 0, 5)) > 0;
}

static bool write_same_three_vectors(uint64_t triple, char *text)
{
	return triple >> 10 == (triple & 31) && write_same_vector(triple & 1023, text);
}

static bool write_short_upper(uint64_t value, char *text)
{
	return snprintf(text, FIELD_TEXT_CAPACITY, "0x%x",
			insn_bits(displace(0, value, 6), 0, 20)) > 0;
}

/* The width of an element, the registers in a group, and what becomes of idle elements. */
static bool write_vector_type(uint64_t type, char *text)
{
	static const char *const groups[] = { "m1", "m2", "m4", "m8", NULL, "mf8", "mf4", "mf2" };
	unsigned int width = insn_bits(type, 3, 3);

	if (type >> 8 || width > 3 || !groups[type & 7])
		return snprintf(text, FIELD_TEXT_CAPACITY, "%u", (unsigned int)type) > 0;
	return snprintf(text, FIELD_TEXT_CAPACITY, "e%u,%s,t%c,m%c", 8U << width, groups[type & 7],
			type & BIT(6) ? 'a' : 'u', type & BIT(7) ? 'a' : 'u') > 0;
}

/* clang-format off */
static const struct opcode_field fields[] = {
	{ "rd", { { 7, 5 } }, INTEGERS },
	{ "rs1", { { 15, 5 } }, INTEGERS },
	{ "rs2", { { 20, 5 } }, INTEGERS },
	{ "imm", { { 20, 12 } }, "*", .is_signed = true },
	{ "offset", { { 25, 7 }, { 7, 5 } }, "*", .is_signed = true },
	{ "upper", { { 12, 20 } }, "0x^" },
	{ "near", { { 31, 1 }, { 7, 1 }, { 25, 6 }, { 8, 4 } }, "^",
	  .is_signed = true, .is_relative = true, .shift = 1 },
	{ "far", { { 31, 1 }, { 12, 8 }, { 20, 1 }, { 21, 10 } }, "^",
	  .is_signed = true, .is_relative = true, .shift = 1 },
	{ "shift", { { 20, 6 } }, "0x^" },
	{ "wshift", { { 20, 5 } }, "0x^" },
	{ "line", { { 25, 7 } }, "*", .is_signed = true, .shift = 5 },
	{ "uimm", { { 15, 5 } }, "*" },
	{ "simm", { { 15, 5 } }, "*", .is_signed = true },

	/* Parts of mnemonics. */
	{ "loaded", { { 12, 3 } }, "b|h|w|d|bu|hu|wu" },
	{ "stored", { { 12, 2 } }, "b|h|w|d" },
	{ "condition", { { 12, 3 } }, "eq|ne|?|?|lt|ge|ltu|geu" },
	{ "operation", { { 12, 3 } }, "add|sll|slt|sltu|xor|srl|or|and" },
	{ "multiply", { { 12, 3 } }, "mul|mulh|mulhsu|mulhu|div|divu|rem|remu" },
	{ "divide", { { 12, 2 } }, "div|divu|rem|remu" },
	{ "atomic", { { 29, 3 } }, "add|xor|or|and|min|max|minu|maxu" },
	{ "order", { { 25, 2 } }, "|.rl|.aq|.aqrl" },
	{ "wd", { { 12, 1 } }, "w|d" },
	{ "bh", { { 12, 1 } }, "b|h" },
	{ "swapped", { { 12, 3 } }, "b|h|w|d|q" },
	{ "scale", { { 13, 2 } }, "?|1|2|3" },
	{ "count", { { 20, 2 } }, "clz|ctz|cpop" },
	{ "extreme", { { 12, 2 } }, "min|minu|max|maxu" },
	{ "sigma", { { 20, 2 } }, "sum0|sum1|sig0|sig1" },
	{ "key round", { { 20, 4 } }, "0x^" },
	{ "byte", { { 30, 2 } }, "0x^" },

	{ "before", { { 24, 4 } }, ACCESSES },
	{ "after", { { 20, 4 } }, ACCESSES },
	{ "csr", { { 20, 12 } }, .write = riscv_write_control_register },
	{ "change", { { 12, 2 } }, "?|w|s|c" },
	{ "fcsr", { { 20, 2 } }, "?|flags|rm|csr" },
	{ "stage", { { 30, 1 } }, "vvma|gvma" },
	{ "guest", { { 26, 2 } }, "b|h|w|d" },

	{ "fd", { { 7, 5 } }, FLOATS },
	{ "fs1", { { 15, 5 } }, FLOATS },
	{ "fs2", { { 20, 5 } }, FLOATS },
	{ "fs3", { { 27, 5 } }, FLOATS },
	{ "fs1=fs2", { { 15, 10 } }, .write = write_same_float },
	{ "f", { { 25, 2 } }, "s|d|h|q" },
	{ "fwidth", { { 12, 3 } }, "?|h|w|d|q" },
	{ "moved", { { 25, 2 } }, "w|d|h" },
	{ "integer", { { 20, 2 } }, "w|wu|l|lu" },
	{ "round", { { 12, 3 } }, ",rne|,rtz|,rdn|,rup|,rmm|?|?|" },
	{ "idle round", { { 12, 3 } }, "|,rtz|,rdn|,rup|,rmm|?|?|,dyn" },
	{ "constant", { { 15, 5 } }, CONSTANTS },

	{ "vd", { { 7, 5 } }, "v*" },
	{ "vs1", { { 15, 5 } }, "v*" },
	{ "vs2", { { 20, 5 } }, "v*" },
	{ "vs1=vs2", { { 15, 10 } }, .write = write_same_vector },
	{ "vd=vs1=vs2", { { 7, 5 }, { 15, 10 } }, .write = write_same_three_vectors },
	{ "vm", { { 25, 1 } }, ",v0.t|" },
	{ "vtype", { { 20, 11 } }, .write = write_vector_type },
	{ "short vtype", { { 20, 10 } }, .write = write_vector_type },
	{ "segment", { { 29, 3 } }, "seg*", .if_zero = "", .bias = 1 },
	{ "element", { { 12, 3 } }, "8|?|?|?|?|16|32|64" },
	{ "whole", { { 29, 3 } }, "1|2|?|4|?|?|?|8" },
	{ "copied", { { 15, 3 } }, "1|2|?|4|?|?|?|8" },
	{ "conversion", { { 15, 3 } }, "xu.f|x.f|f.xu|f.x|?|?|rtz.xu.f|rtz.x.f" },
	{ "rotation", { { 26, 1 }, { 15, 5 } }, "*" },

	/* Of two-byte instructions. */
	{ "crd", { { 7, 3 } }, "s0|s1|a0|a1|a2|a3|a4|a5" },
	{ "crs2", { { 2, 5 } }, REFUSED AFTER_ZERO },
	{ "cupper", { { 12, 1 }, { 2, 5 } }, .write = write_short_upper },
	{ "cimm", { { 12, 1 }, { 2, 5 } }, "*", .is_signed = true },
	{ "cshift", { { 12, 1 }, { 2, 5 } }, "0x^" },
	{ "mop", { { 8, 3 } }, "*", .shift = 1, .bias = 1 },
	{ NULL },
};
/* clang-format on */

static const struct opcode_group *const groups[] = {
	&riscv_integer_opcodes,	      &riscv_system_opcodes,
	&riscv_bit_opcodes,	      &riscv_float_opcodes,
	&riscv_hint_opcodes,	      &riscv_vector_opcodes,
	&riscv_vector_crypto_opcodes, NULL,
};

static const struct opcode_table table = { fields, groups };

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	if (insn->size == 2 &&
	    spell_from_table(disassembler, load_u16(code_ahead(code).data, false), code->addr, out))
		return true;
	return spell_from_table(disassembler, riscv_read_at(code, 0).word, code->addr, out);
}

const struct disassembler_rules riscv64_disassembler = {
	.isa = ISA_NONE,
	.separator = ",",
	.spell = spell,
	.table = &table,
};
