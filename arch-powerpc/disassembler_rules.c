#include <stdio.h>

#include "arch-powerpc/opcodes.h"
#include "arch-powerpc/powerpc.h"
#include "formats/base/text.h"
#include "formats/target/decoding.h"
#include "formats/target/disassembler_rules.h"

static bool write_number(const char *prefix, uint64_t number, char *text)
{
	snprintf(text, FIELD_TEXT_CAPACITY, "%s%u", prefix, (unsigned int)number);
	return true;
}

static bool write_condition_bit(uint64_t bit, char *text)
{
	static const char *const names[] = { "lt", "gt", "eq", "so" };

	if (bit < 4)
		snprintf(text, FIELD_TEXT_CAPACITY, "%s", names[bit]);
	else
		snprintf(text, FIELD_TEXT_CAPACITY, "4*cr%u+%s", insn_bits(bit, 2, 3),
			 names[bit % 4]);
	return true;
}

/* Aliases that hold when fields are equal, or add up to the width of a register. */
static bool write_same_register(uint64_t pair, char *text)
{
	return pair >> 5 == (pair & 31) && write_number("r", pair & 31, text);
}

static bool write_loaded_pair(uint64_t pair, char *text)
{
	return pair >> 5 << 1 != (pair & 31) && write_number("r", pair >> 5 << 1, text);
}

static bool write_same_vector(uint64_t pair, char *text)
{
	return pair >> 5 == (pair & 31) && write_number("v", pair & 31, text);
}

static bool write_same_vsx(uint64_t pair, char *text)
{
	return pair >> 6 == (pair & 63) && write_number("vs", pair & 63, text);
}

static bool write_same_two_bits(uint64_t pair, char *text)
{
	return pair >> 5 == (pair & 31) && write_condition_bit(pair & 31, text);
}

static bool write_same_three_bits(uint64_t triple, char *text)
{
	return triple >> 10 == (triple & 31) && write_same_two_bits(triple & 1023, text);
}

static bool write_word_left(uint64_t pair, char *text)
{
	return (pair >> 5) + (pair & 31) == 31 && write_number("", pair >> 5, text);
}

static bool write_word_right(uint64_t pair, char *text)
{
	return (pair >> 5) + (pair & 31) == 32 && write_number("", pair & 31, text);
}

static bool write_word_cleared(uint64_t mask_end, char *text)
{
	return write_number("", 31 - mask_end, text);
}

static bool write_double_left(uint64_t pair, char *text)
{
	return (pair >> 6) + (pair & 63) == 63 && write_number("", pair >> 6, text);
}

static bool write_double_right(uint64_t pair, char *text)
{
	return (pair >> 6) + (pair & 63) == 64 && write_number("", pair & 63, text);
}

static bool write_double_cleared(uint64_t mask_end, char *text)
{
	return write_number("", 63 - mask_end, text);
}

static bool write_read_register(uint64_t number, char *text)
{
	return opcode_write_name(ppc64_special_register((unsigned int)number, false), text);
}

static bool write_written_register(uint64_t number, char *text)
{
	return opcode_write_name(ppc64_special_register((unsigned int)number, true), text);
}

/* clang-format off */
#define AT(first, width) { 32 - (first) - (width), width }
#define IN_PREFIX(first, width) { 64 - (first) - (width), width }
#define REGISTERS(letter, first) \
	{ "R" #letter, { AT(first, 5) }, "r*" }, { "F" #letter, { AT(first, 5) }, "f*" }, \
	{ "V" #letter, { AT(first, 5) }, "v*" }, { "B" #letter, { AT(first, 5) }, .write = write_condition_bit }
#define UNSIGNED(first, width) { "u" #first "." #width, { AT(first, width) }, "*" }, \
			       { ",u" #first "." #width, { AT(first, width) }, ",*", .if_zero = "" }
#define SH6 AT(30, 1), AT(16, 5)
#define MASK6 AT(26, 1), AT(21, 5)
#define SPR AT(16, 5), AT(11, 5)
#define XA AT(29, 1), AT(11, 5)
#define XB AT(30, 1), AT(16, 5)

static const struct opcode_field fields[] = {
	REGISTERS(T, 6), REGISTERS(A, 11), REGISTERS(B, 16), REGISTERS(C, 21),
	{ "RA0", { AT(11, 5) }, "r*", .if_zero = "0" },
	{ "RTp", { AT(6, 4) }, "r*", .shift = 1 },
	{ "XT", { AT(31, 1), AT(6, 5) }, "vs*" },
	{ "XTq", { AT(28, 1), AT(6, 5) }, "vs*" },
	{ "XT5", { AT(5, 1), AT(6, 5) }, "vs*" },
	{ "XTp", { AT(10, 1), AT(6, 4) }, "vs*", .shift = 1 },
	{ "XA", { XA }, "vs*" },
	{ "XB", { XB }, "vs*" },
	{ "XC", { AT(28, 1), AT(21, 5) }, "vs*" },
	{ "BF", { AT(6, 3) }, "cr*" },
	{ "BF,", { AT(6, 3) }, "cr*,", .if_zero = "" },
	{ "BFA", { AT(11, 3) }, "cr*" },
	{ "CR,", { AT(11, 3) }, "cr*,", .if_zero = "" },
	{ ".", { AT(31, 1) }, "|." },
	{ "v.", { AT(21, 1) }, "|." },
	{ "o", { AT(21, 1) }, "|o" },
	{ "odd", { AT(31, 1) }, "|o" },
	UNSIGNED(6, 5), UNSIGNED(11, 5), UNSIGNED(16, 5), UNSIGNED(21, 5), UNSIGNED(26, 5),
	UNSIGNED(8, 3), UNSIGNED(10, 1), UNSIGNED(11, 10), UNSIGNED(12, 2),
	UNSIGNED(12, 4), UNSIGNED(13, 8), UNSIGNED(14, 1), UNSIGNED(14, 2),
	UNSIGNED(15, 1), UNSIGNED(19, 2), UNSIGNED(20, 7),
	UNSIGNED(22, 2), UNSIGNED(22, 4), UNSIGNED(31, 1), UNSIGNED(9, 7), UNSIGNED(16, 1),
	UNSIGNED(17, 4), UNSIGNED(13, 2),
	{ "SI", { AT(16, 16) }, "*", .is_signed = true },
	{ "DS", { AT(16, 14) }, "*", .is_signed = true, .shift = 2 },
	{ "DQ", { AT(16, 12) }, "*", .is_signed = true, .shift = 4 },
	{ "DX", { AT(16, 10), AT(11, 5), AT(31, 1) }, "*", .is_signed = true },
	{ "D34", { IN_PREFIX(14, 18), AT(16, 16) }, "*", .is_signed = true },
	{ "SH6", { SH6 }, "*" },
	{ "MASK6", { MASK6 }, "*" },
	{ "SPR", { SPR }, "*" },
	{ "bat", { AT(12, 1), AT(15, 1) }, "ibatu|ibatl|dbatu|dbatl" },
	{ ",stream", { AT(8, 3) }, ",*", .if_zero = "", .bias = 8 },
	{ "read", { SPR }, .write = write_read_register },
	{ "written", { SPR }, .write = write_written_register },
	{ "RT=RB", { AT(6, 5), AT(16, 5) }, .write = write_same_register },
	{ "RTp!=RA", { AT(6, 4), AT(11, 5) }, .write = write_loaded_pair },
	{ "VA=VB", { AT(11, 10) }, .write = write_same_vector },
	{ "XA=XB", { XA, XB }, .write = write_same_vsx },
	{ "BA=BB", { AT(11, 10) }, .write = write_same_two_bits },
	{ "BT=BA=BB", { AT(6, 15) }, .write = write_same_three_bits },
	{ "wleft", { AT(16, 5), AT(26, 5) }, .write = write_word_left },
	{ "wright", { AT(16, 10) }, .write = write_word_right },
	{ "wcleared", { AT(26, 5) }, .write = write_word_cleared },
	{ "dleft", { SH6, MASK6 }, .write = write_double_left },
	{ "dright", { SH6, MASK6 }, .write = write_double_right },
	{ "dcleared", { MASK6 }, .write = write_double_cleared },
	{ "trap", { AT(6, 5) }, "?|lgt|llt|?|eq|lge|lle|?|gt|?|?|?|ge|?|?|?|lt|?|?|?|le|?|?|?|ne|?|?|?|?|?|?|u" },
	/* The flow rules supply a branch's target. */
	{ "LI", { AT(6, 24) }, "*" },
	{ "BD", { AT(16, 14) }, "*" },
	{ "l", { AT(31, 1) }, "|l" },
	{ "a", { AT(30, 1) }, "|a" },
	{ "if", { AT(7, 1), AT(14, 2) }, "ge|le|ne|ns|lt|gt|eq|so" },
	{ "hint", { AT(9, 2) }, "|?|-|+" },
	{ "count", { AT(9, 1) }, "dnz|dz" },
	{ "counthint", { AT(7, 1), AT(10, 1) }, "|?|-|+" },
	{ "BO counting", { AT(7, 4) }, "16|?|18|?|?|?|?|?|24|25|26|27" },
	{ "and", { AT(7, 1) }, "f|t" },
	{ NULL },
};
/* clang-format on */

static const struct opcode_group *const groups[] = {
	&ppc64_branch_opcodes,
	&ppc64_fixed_opcodes,
	&ppc64_system_opcodes,
	&ppc64_vector_opcodes,
	NULL,
};

static const struct opcode_table table = { fields, groups };

/*
 * Capstone names a vector-scalar register after the floating-point or vector register that it
 * overlaps.
 */
static void rename_vsx_register(struct spelling *spelling, size_t index)
{
	const char *name = spelling->operands[index];
	uint64_t number;

	if ((*name == 'f' || *name == 'v') && text_to_u64(name + 1, 10, &number))
		spelling_replace(spelling, index, "vs%u",
				 (unsigned int)number + (*name == 'v' ? 32 : 0));
}

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	const uint8_t *at = code_ahead(code).data;
	uint64_t word = load_u32(at, code->big_endian);
	uint8_t bytes[4];

	if (insn->size == 8)
		word = word << 32 | load_u32(at + 4, code->big_endian);
	if (spell_from_table(disassembler, word, code->addr, out))
		return true;
	store_uint(bytes, sizeof(bytes), true, word);
	if (insn->size == 8 ||
	    !spell_with_capstone(disassembler, ISA_PPC64, (struct bytes){ bytes, 4 }, out))
		return false;
	for (size_t i = 0; i < out->count; i++) {
		spelling_use_decimal(out, i);
		if (word >> 26 == 60 || text_starts_with(out->mnemonic, "lx") ||
		    text_starts_with(out->mnemonic, "stx"))
			rename_vsx_register(out, i);
	}
	return true;
}

const struct disassembler_rules ppc64_disassembler = { ISA_PPC64, ",", false, spell, &table };
