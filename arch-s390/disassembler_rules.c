#include <stdio.h>

#include "arch-s390/opcodes.h"
#include "arch-s390/s390.h"
#include "formats/target/disassembler_rules.h"

static bool write_index_and_base(char kind, uint64_t registers, char *text)
{
	unsigned int index = (registers >> 4) & 31, base = registers & 15;

	*text = '\0';
	if (index)
		snprintf(text, FIELD_TEXT_CAPACITY, "(%%%c%u,%%r%u)", kind, index, base);
	else if (base)
		snprintf(text, FIELD_TEXT_CAPACITY, "(%%r%u)", base);
	return true;
}

static bool write_general_index(uint64_t registers, char *text)
{
	return write_index_and_base('r', registers, text);
}

static bool write_vector_index(uint64_t registers, char *text)
{
	return write_index_and_base('v', registers, text);
}

/* clang-format off */
#define AT(first, width) { 48 - (first) - (width), width }
#define REGISTER(letter, first) { #letter #first, { AT(first, 4) }, "%" #letter "*" }
#define VECTOR_REGISTER(first, high) { "v" #first, { AT(high, 1), AT(first, 4) }, "%v*" }
#define MASK(first) { "m" #first, { AT(first, 4) }, "*" }, \
		    { ",m" #first, { AT(first, 4) }, ",*", .if_zero = "" }
#define UNSIGNED(first, width) { "u" #first "." #width, { AT(first, width) }, "*" }
#define SIGNED(first, width) { "i" #first "." #width, { AT(first, width) }, "*", .is_signed = true }
#define RELATIVE(first, width) { "to" #first "." #width, { AT(first, width) }, "^", \
				 .is_signed = true, .is_relative = true, .shift = 1 }
#define CONDITIONS "|o|h|nle|l|nhe|lh|ne|e|nlh|he|nl|le|nh|no|"
#define COMPARISONS "?|?|h|?|l|?|ne|?|e|?|nl|?|nh"

static const struct opcode_field fields[] = {
	REGISTER(r, 8), REGISTER(r, 12), REGISTER(r, 16), REGISTER(r, 24), REGISTER(r, 28),
	REGISTER(r, 32), REGISTER(f, 8), REGISTER(f, 12), REGISTER(f, 16), REGISTER(f, 24),
	REGISTER(f, 28), REGISTER(f, 32), REGISTER(a, 8), REGISTER(a, 12), REGISTER(a, 24),
	REGISTER(a, 28), REGISTER(c, 8), REGISTER(c, 12),
	VECTOR_REGISTER(8, 36), VECTOR_REGISTER(12, 37), VECTOR_REGISTER(16, 38),
	VECTOR_REGISTER(32, 39),
	MASK(8), MASK(12), MASK(16), MASK(20), MASK(24), MASK(28), MASK(32),
	UNSIGNED(8, 8), UNSIGNED(16, 8), UNSIGNED(24, 8), UNSIGNED(32, 8), UNSIGNED(26, 6),
	UNSIGNED(16, 12), UNSIGNED(16, 16), UNSIGNED(32, 16), UNSIGNED(16, 32),
	SIGNED(32, 8), SIGNED(16, 16), SIGNED(8, 8),
	RELATIVE(16, 16), RELATIVE(16, 32), RELATIVE(32, 16), RELATIVE(12, 12), RELATIVE(24, 24),
	{ "d20", { AT(20, 12) }, "*" },
	{ "d36", { AT(36, 12) }, "*" },
	{ "dy20", { AT(32, 8), AT(20, 12) }, "*", .is_signed = true },
	{ "b16", { AT(16, 4) }, "(%r*)", .if_zero = "" },
	{ "b32", { AT(32, 4) }, "(%r*)", .if_zero = "" },
	{ "xb12", { AT(12, 8) }, .write = write_general_index },
	{ "vb12", { AT(37, 1), AT(12, 8) }, .write = write_vector_index },
	{ "length8", { AT(8, 8) }, "*", .bias = 1 },
	{ "short8", { AT(8, 4) }, "*", .bias = 1 },
	{ "short12", { AT(12, 4) }, "*", .bias = 1 },
	{ "if8", { AT(8, 4) }, CONDITIONS },
	{ "if12", { AT(12, 4) }, "?" CONDITIONS "?" },
	{ "if16", { AT(16, 4) }, "?" CONDITIONS "?" },
	{ "if20", { AT(20, 4) }, "?" CONDITIONS "?" },
	{ "is12", { AT(12, 4) }, COMPARISONS },
	{ "is16", { AT(16, 4) }, COMPARISONS },
	{ "is32", { AT(32, 4) }, COMPARISONS },
	/* The size of a vector's elements, and the options of vector instructions. */
	{ "bhf", { AT(32, 4) }, "b|h|f" },
	{ "bhfg", { AT(32, 4) }, "b|h|f|g" },
	{ "bhfgq", { AT(32, 4) }, "b|h|f|g|q" },
	{ "bwf", { AT(32, 4) }, "b|hw|f" },
	{ "bh", { AT(32, 4) }, "b|h" },
	{ "hf", { AT(32, 4) }, "?|h|f" },
	{ "fg", { AT(32, 4) }, "?|?|f|g" },
	{ "hfg", { AT(32, 4) }, "?|h|f|g" },
	{ "hfgq", { AT(32, 4) }, "?|h|f|g|q" },
	{ "bhf20", { AT(20, 4) }, "b|h|f" },
	{ "bwf20", { AT(20, 4) }, "b|hw|f" },
	{ "bhfg20", { AT(20, 4) }, "b|h|f|g" },
	{ "sd20", { AT(20, 4) }, "?|?|sb|db" },
	{ "sd32", { AT(32, 4) }, "?|?|sb|db" },
	{ "sdx20", { AT(20, 4) }, "?|?|sb|db|xb" },
	{ "sdx32", { AT(32, 4) }, "?|?|sb|db|xb" },
	{ "sets", { AT(27, 1) }, "|s" },
	{ "zero", { AT(26, 1) }, "|z" },
	{ ",flags", { AT(24, 2) }, ",*", .if_zero = "", .shift = 2 },
	{ "signals", { AT(29, 1) }, "c|k" },
	{ "sign", { AT(24, 4) }, "lc|ln|lp" },
	{ "rounding28", { AT(29, 3) }, "*" },
	{ NULL },
};
/* clang-format on */

static const struct opcode_group *const groups[] = {
	&s390_branch_opcodes, &s390_general_opcodes, &s390_control_opcodes,
	&s390_float_opcodes,  &s390_vector_opcodes,  NULL,
};

static const struct opcode_table table = { fields, groups };

static void remove_blanks(char *text)
{
	char *kept = text;

	for (; *text; text++) {
		if (*text != ' ')
			*kept++ = *text;
	}
	*kept = '\0';
}

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	struct bytes bytes = bytes_slice(code_ahead(code), 0, insn->size);
	uint64_t word = load_uint(bytes.data, bytes.size, true) << (48 - 8 * bytes.size);

	if (spell_from_table(disassembler, word, code->addr, out))
		return true;
	if (!spell_with_capstone(disassembler, ISA_S390X, bytes, out))
		return false;
	for (size_t i = 0; i < out->count; i++) {
		remove_blanks(out->operands[i]);
		spelling_use_decimal(out, i);
	}
	return true;
}

const struct disassembler_rules s390x_disassembler = { ISA_S390X, ",", true, spell, &table };
