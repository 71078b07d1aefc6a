#include <inttypes.h>
#include <stdio.h>

#include "arch-arm/arm.h"
#include "arch-arm/arm64_opcodes.h"
#include "arch-arm/register_list.h"
#include "formats/base/text.h"
#include "formats/target/decoding.h"
#include "formats/target/disassembler_rules.h"

/* "mov" stands for movz and movn where no plainer encoding has the same result. */
static bool write_moved_value(uint64_t fields, char *text)
{
	bool is_wide = insn_bits(fields, 19, 1), is_inverted = !insn_bits(fields, 18, 1);
	unsigned int shift = 16 * insn_bits(fields, 16, 2);
	uint64_t part = insn_bits(fields, 0, 16), value = part << shift;

	if ((shift && !part) || (!is_wide && (shift >= 32 || (is_inverted && part == 0xffff))))
		return false;
	if (is_inverted)
		value = is_wide ? ~value : (uint32_t)~value;
	snprintf(text, FIELD_TEXT_CAPACITY, "#0x%" PRIx64, value);
	return true;
}

/* In whole numbers, since printf would take the decimal point from the locale. */
static bool write_float(uint64_t bits, char *text)
{
	unsigned int ten_millionths = (16 + insn_bits(bits, 0, 4)) * 78125
				      << (insn_bits(bits, 4, 3) ^ 4);
	char digits[16];
	int exponent = snprintf(digits, sizeof(digits), "%u", ten_millionths) - 8;

	snprintf(text, FIELD_TEXT_CAPACITY, "#%s%c.%s%.*se%+03d", bits & 0x80 ? "-" : "", digits[0],
		 digits + 1, 11 - exponent, "000000000000", exponent);
	return true;
}

static bool write_system_register(uint64_t encoding, char *text)
{
	return opcode_write_name(arm64_system_register((unsigned int)encoding), text);
}

/* The register of a pair whose first is even; the size is the bit above its number. */
static bool write_pair(uint64_t fields, char *text)
{
	char letter = fields & 16 ? 'x' : 'w';
	unsigned int first = 2 * insn_bits(fields, 0, 4);

	if (first == 30)
		snprintf(text, FIELD_TEXT_CAPACITY, "%c30, %czr", letter, letter);
	else
		snprintf(text, FIELD_TEXT_CAPACITY, "%c%u, %c%u", letter, first, letter, first + 1);
	return true;
}

/* The three registers of a memory copy or set must differ, and only a value may be zero. */
static bool write_copy_registers(uint64_t fields, char *text)
{
	unsigned int to = insn_bits(fields, 10, 5), from = insn_bits(fields, 5, 5);
	unsigned int size = insn_bits(fields, 0, 5);

	snprintf(text, FIELD_TEXT_CAPACITY, "[x%u]!, [x%u]!, x%u!", to, from, size);
	return to != from && to != size && from != size && MAX(MAX(to, from), size) < 31;
}

/* clang-format off */
#define GENERAL(letter, low) \
	{ "W" #letter, { { low, 5 } }, "w*", .if_full = "wzr" }, \
	{ "X" #letter, { { low, 5 } }, "x*", .if_full = "xzr" }, \
	{ "X" #letter "|SP", { { low, 5 } }, "x*", .if_full = "sp" }, \
	{ "R" #letter, { { low, 5 } }, "*", .if_full = "zr" }, \
	{ #letter, { { low, 5 } }, "*" }
#define OFFSET(name, text, by, ...) \
	{ name, { __VA_ARGS__ }, ", #*" text, .if_zero = "", .is_signed = true, .shift = by }
#define PATTERNS "pow2|vl1|vl2|vl3|vl4|vl5|vl6|vl7|vl8|vl16|vl32|vl64|vl128|vl256"

static const struct opcode_field fields[] = {
	GENERAL(d, 0), GENERAL(n, 5), GENERAL(a, 10), GENERAL(m, 16),
	{ "sf", { { 31, 1 } }, "w|x" },
	{ "wx30", { { 30, 1 } }, "w|x" },
	{ "wx12", { { 12, 1 } }, "w|x" },
	{ "pair d", { { 30, 1 }, { 1, 4 } }, .write = write_pair },
	{ "pair m", { { 30, 1 }, { 17, 4 } }, .write = write_pair },
	{ "copy", { { 0, 5 }, { 16, 5 }, { 5, 5 } }, .write = write_copy_registers },
	{ "moved", { { 30, 2 }, { 5, 18 } }, .write = write_moved_value },
	{ "float", { { 13, 8 } }, .write = write_float },
	{ "floats", { { 16, 3 }, { 5, 5 } }, .write = write_float },
	{ "register", { { 5, 16 } }, .write = write_system_register },
	{ "imm16", { { 0, 16 } }, "#*" },
	{ "target", { { 5, 19 } }, "*" }, /* the flow rules supply it */
	{ "cond", { { 0, 4 } }, "eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le|al|nv" },
	OFFSET("+imm9", "", 0, { 12, 9 }), OFFSET("+granules", "", 4, { 12, 9 }),
	OFFSET("+granules7", "", 4, { 15, 7 }), OFFSET("+words", "", 3, { 22, 1 }, { 12, 9 }),
	OFFSET("+vl4", ", mul vl", 0, { 16, 4 }), OFFSET("+vl9", ", mul vl", 0, { 16, 6 }, { 10, 3 }),
	{ "granules", { { 12, 9 } }, "#*", .is_signed = true, .shift = 4 },
	{ "granules7", { { 15, 7 } }, "#*", .is_signed = true, .shift = 4 },
	{ "tag offset", { { 16, 6 } }, "#0x^", .shift = 4 },
	{ "tag", { { 10, 4 } }, "#0x^" },
	{ "Xm or none", { { 16, 5 } }, ", x*", .if_full = "" },
	{ "!", { { 11, 1 } }, "|!" },

	/* Parts of mnemonics */
	{ "bh", { { 30, 1 } }, "b|h" },
	{ "operation", { { 12, 3 } }, "add|clr|eor|set|smax|smin|umax|umin" },
	{ "order", { { 22, 2 } }, "|l|a|al" },
	{ "release", { { 22, 1 } }, "|l" },
	{ "swap order", { { 22, 1 }, { 15, 1 } }, "|l|a|al" },
	{ "key", { { 10, 1 } }, "a|b" },
	{ "key23", { { 23, 1 } }, "a|b" },
	{ "authenticate", { { 11, 2 } }, "paci|pacd|auti|autd" },
	{ "tag store", { { 22, 2 } }, "stg|stzg|st2g|stz2g" },
	{ "stage", { { 22, 2 } }, "p|m|e" },
	{ "set stage", { { 14, 2 } }, "p|m|e" },
	{ "copy access", { { 12, 2 } }, "|wt|rt|t" },
	{ "copy hint", { { 14, 2 } }, "|wn|rn|n" },
	{ "set options", { { 12, 2 } }, "|t|n|tn" },
	{ "extreme", { { 10, 2 } }, "smax|umax|smin|umin" },
	{ "bti", { { 6, 2 } }, "|c|j|jc" },
	{ "bit", { { 8, 1 } }, "#0x^" },
	{ "domain", { { 8, 4 } }, "?|?|is|?|?|os|" },
	{ "range", { { 5, 3 } }, "?|rvae1|?|rvaae1|?|rvale1|?|rvaale1" },
	{ "outer", { { 5, 3 } }, "?|vae1|aside1|vaae1|?|vale1|?|vaale1" },

	/* Vectors */
	{ "bhsd", { { 22, 2 } }, "b|h|s|d" },
	{ "count", { { 22, 2 } }, "b|h|w|d" },
	{ "sd", { { 22, 1 } }, "s|d" },
	{ "2s", { { 30, 1 } }, "2s|4s" },
	{ "8b", { { 30, 1 } }, "8b|16b" },
	{ "us", { { 29, 1 } }, "s|u" },
	{ "2", { { 30, 1 } }, "|2" },
	{ "wide", { { 19, 3 } }, "?|8h|4s|?|2d" },
	{ "narrow", { { 19, 3 }, { 30, 1 } }, "?|?|8b|16b|4h|8h|?|?|2s|4s" },
	{ "lane", { { 12, 2 } }, "*" },
	{ "sm3", { { 10, 2 } }, "1a|1b|2a|2b" },
	{ "rotation", { { 10, 6 } }, "#*" },
	{ "Pd", { { 0, 4 } }, "p*" },
	{ "Pn", { { 5, 4 } }, "p*" },
	{ "Pg", { { 10, 3 } }, "p*" },
	{ "Pg4", { { 10, 4 } }, "p*" },
	{ "vl", { { 5, 6 } }, "#*", .is_signed = true },
	{ "pattern", { { 5, 5 } }, PATTERNS },
	{ "times", { { 16, 4 } }, ", all, mul #*", .if_zero = "", .bias = 1 },
	{ "while", { { 11, 1 }, { 4, 1 } }, "lt|le|lo|ls" },
	{ "s16", { { 16, 1 } }, "|s" },
	{ "incdec", { { 10, 1 } }, "inc|dec" },
	{ "index", { { 16, 5 } }, "x*", .if_full = REFUSED },
	{ "Wn|SP", { { 5, 5 } }, "w*", .if_full = "wsp" },
	{ "slice", { { 13, 2 } }, "w*", .bias = 12 },
	{ "u4", { { 0, 4 } }, "*" },
	{ "+slice", { { 0, 4 } }, ", #*, mul vl", .if_zero = "" },
	{ NULL },
};
/* clang-format on */

static const struct opcode_group *const groups[] = {
	&arm64_base_opcodes,
	&arm64_system_opcodes,
	&arm64_vector_opcodes,
	NULL,
};

static const struct opcode_table table = { fields, groups };

static void use_preferred_names(struct spelling *out)
{
	char *last = out->operands[out->count - 1];

	if (text_equal(last, "hs") || text_equal(last, "lo"))
		memcpy(last, *last == 'h' ? "cs" : "cc", 2);
	if (text_equal(out->mnemonic, "ins"))
		spelling_rename(out, "mov");
	if (text_equal(out->mnemonic, "orr") && *last == '#' &&
	    word_in(out->operands[1], "wzr xzr")) {
		spelling_rename(out, "mov");
		spelling_remove(out, 1);
	}
}

/* Values are in hexadecimal; offsets, shifts and bit numbers are not. */
static void set_radixes(struct spelling *out)
{
	bool takes_values = word_in(out->mnemonic,
				    "add adds sub subs cmp cmn and ands orr eor bic tst ccmp ccmn "
				    "fccmp fccmpe mov movz movn movk movi mvni svc hvc smc brk hlt "
				    "hint msr clrex dmb dsb isb prfm prfum");

	for (size_t i = 0; i < out->count; i++) {
		uint64_t value;

		if (takes_values && spelling_number(out, i, '#', &value))
			spelling_replace(out, i, "#0x%" PRIx64,
					 *out->operands[0] == 'w' ? (uint32_t)value : value);
		else
			spelling_use_decimal(out, i);
	}
}

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	struct bytes bytes = bytes_slice(code_ahead(code), 0, insn->size);

	if (spell_from_table(disassembler, load_u32(bytes.data, false), code->addr, out))
		return true;
	if (!spell_with_capstone(disassembler, ISA_ARM64, bytes, out))
		return false;
	if (out->count)
		use_preferred_names(out);
	set_radixes(out);
	for (size_t i = 0; i < out->count; i++) {
		if (text_starts_with(out->operands[i], "{v"))
			shorten_register_list(out, i, 3);
	}
	return true;
}

const struct disassembler_rules arm64_disassembler = { ISA_ARM64, ", ", true, spell, &table };
