/* Capstone knows nearly all of ARM and Thumb, so this is mostly a matter of spelling. */
#include <inttypes.h>
#include <stdio.h>

#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"
#include "arch-arm/register_list.h"
#include "arch-arm/thumb_flow.h"
#include "formats/base/text.h"
#include "formats/target/disassembler_rules.h"

#define THUMB BIT(32) /* marks the rows for Thumb, whose halfwords are joined first to last */
#define THUMB_IT 0xbf00
#define CONDITIONS "eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le"
#define REGISTERS "r0|r1|r2|r3|r4|r5|r6|r7|r8|r9|sl|fp|ip|sp|lr|pc"

static bool write_vendor_register(uint64_t number, char *text)
{
	snprintf(text, FIELD_TEXT_CAPACITY, "<impl def 0x%" PRIx64 ">", number);
	return number == 3 || number == 4 || number == 11;
}

/* clang-format off */
static const struct opcode_field fields[] = {
	{ "c", { { 28, 4 } }, CONDITIONS "|" },
	{ "Rt", { { 12, 4 } }, REGISTERS },
	{ "first", { { 4, 4 } }, CONDITIONS "|al" },
	/* The suffix of an IT instruction, indexed by the condition's lowest bit and the mask. */
	{ "then", { { 0, 5 } }, "?|ttt|tt|tte|t|tet|te|tee||ett|et|ete|e|eet|ee|eee|"
				"?|eee|ee|eet|e|ete|et|ett||tee|te|tet|t|tte|tt|ttt" },
	{ "vfp", { { 16, 4 } }, "fpsid|?|?|?|?|mvfr2|mvfr1|mvfr0|fpexc|fpinst|fpinst2" },
	{ "vendor", { { 16, 4 } }, .write = write_vendor_register },
	{ NULL },
};

static const struct opcode_row rows[] = {
	{ 0xe1a00000, "nop" },
	{ 0x0320f000, "nop<c> {0}" },
	{ 0xe320f014, "csdb" },
	{ 0xf57ff070, "sb" },
	{ 0x052d0004, "push<c> {<Rt>}" },
	{ 0x049d0004, "pop<c> {<Rt>}" },
	{ 0x010f0000, "mrs<c> <Rt>, CPSR" },
	{ 0x014f0000, "mrs<c> <Rt>, SPSR" },
	{ 0x0ef00a10, "vmrs<c> <Rt>, <vfp>" },
	{ 0x0ee00a10, "vmsr<c> <vfp>, <Rt>" },
	{ 0x0ef00a10, "vmrs<c> <Rt>, <vendor>" },
	{ 0x0ee00a10, "vmsr<c> <vendor>, <Rt>" },
	{ THUMB | 0x46c0, "nop" },
	{ THUMB | THUMB_IT, "it<then> <first>" },
};
/* clang-format on */

static const struct opcode_group group = OPCODE_GROUP(rows);
static const struct opcode_group *const groups[] = { &group, NULL };
static const struct opcode_table table = { fields, groups };

/* An instruction, and its mnemonic taken apart. */
struct parts {
	uint32_t word;
	bool thumb, is_wide;
	char name[MNEMONIC_CAPACITY];
	const char *condition;
	char qualifier[MNEMONIC_CAPACITY]; /* from the dot on: .w, .f64 */
};

static void set_text(char *text, const char *to)
{
	memmove(text, to, strlen(to) + 1);
}

static void split_mnemonic(const char *mnemonic, unsigned int condition, struct parts *parts)
{
	static const char theirs[][3] = { "eq", "ne", "hs", "lo", "mi", "pl", "vs",
					  "vc", "hi", "ls", "ge", "lt", "gt", "le" };
	size_t length = strcspn(mnemonic, ".");

	set_text(parts->qualifier, mnemonic + length);
	set_text(parts->name, mnemonic);
	parts->name[length] = '\0';
	parts->condition = "";
	if (condition < ARM_ALWAYS && text_ends_with(parts->name, theirs[condition])) {
		parts->name[length - 2] = '\0';
		parts->condition = condition == 2 ? "cs" :
				   condition == 3 ? "cc" :
						    theirs[condition];
	}
}

static void respell_operands(const struct parts *parts, struct spelling *out)
{
	bool is_arithmetic = parts->thumb ?
				     (parts->word & 0xfa008000) == 0xf0000000 :
				     insn_bits(parts->word, 25, 3) == 1 && parts->word >> 28 != 15;

	for (size_t i = 0; i < out->count; i++) {
		char *text = out->operands[i];
		uint64_t value;

		for (char *name = text; (name = strstr(name, "sb")); name += 2) {
			if (name == text || strchr(" [{-", name[-1]))
				memcpy(name, "r9", 2);
		}
		if (*text == '[' && strchr(text, ':')) /* an alignment */
			spelling_replace(out, i, "%.*s %s", (int)strcspn(text, ":"), text,
					 strchr(text, ':'));
		if (text_ends_with(text, "} ^"))
			memcpy(text + strlen(text) - 2, "^", 2);
		if (text_starts_with(text, "{d") ||
		    (text_starts_with(text, "{s") && !strchr("lp", text[2])))
			shorten_register_list(out, i, 2);
		if (is_arithmetic && i && *text == '#' && *out->operands[i - 1] == '#')
			spelling_replace(out, i, "%s",
					 text + 1); /* a rotation that is not the usual one */
		else if (is_arithmetic && spelling_number(out, i, '#', &value))
			spelling_replace(out, i, "#%" PRId64,
					 parts->thumb ? (int64_t)(uint32_t)value : (int32_t)value);
		else
			spelling_use_decimal(out, i);
	}
}

/* "p15, #0, r1, c2, c3, #4" becomes "15, 0, r1, cr2, cr3, {4}". */
static void respell_coprocessor(struct spelling *out)
{
	spelling_replace(out, 0, "%s", out->operands[0] + 1);
	for (size_t i = 1; i < out->count; i++) {
		const char *text = out->operands[i];

		if (*text == 'c')
			spelling_replace(out, i, "cr%s", text + 1);
		else if (*text == '#' && i == 1)
			spelling_replace(out, i, "%s", text + 1);
		else if (*text == '#' && i == 5)
			spelling_replace(out, i, "{%s}", text + 1);
	}
}

static void capitalize_status_register(char *text)
{
	if (word_in(text, "apsr_nzcv") || text_starts_with(text, "cpsr") ||
	    text_starts_with(text, "spsr_f") || word_in(text, "spsr_c spsr_x spsr_s")) {
		for (size_t i = 0; i < 4; i++)
			text[i] = (char)(text[i] - 'a' + 'A');
	}
}

static void respell_arm(struct parts *parts, struct spelling *out)
{
	bool writes_back = parts->word & BIT(21), is_user = parts->word & BIT(22);
	bool is_stack = writes_back && insn_bits(parts->word, 16, 4) == ARM_SP && !is_user;

	if (word_in(parts->name, "ldrd strd ldrexd"))
		spelling_remove(out, 1);
	else if (text_equal(parts->name, "strexd"))
		spelling_remove(out, 2);
	else if (text_equal(parts->name, "ldrex"))
		spelling_replace(out, 0, "r%u", insn_bits(parts->word, 12, 4));
	else if (text_equal(parts->name, "stm") && (writes_back || is_user))
		set_text(parts->name, "stmia");
	else if (word_in(parts->name, "ldm stmdb") && is_stack)
		set_text(parts->name + 3, "fd");
	else if (text_equal(parts->name, "svc"))
		spelling_replace(out, 0, "0x%08x", insn_bits(parts->word, 0, 24));
}

static void respell_narrow_thumb(struct parts *parts, struct spelling *out)
{
	if (text_equal(parts->name, "b")) {
		set_text(parts->qualifier, ".n");
	} else if (word_in(parts->name, "ldm stm")) {
		set_text(parts->name + 3, "ia");
	} else if (word_in(parts->name, "rsb rsbs")) {
		memcpy(parts->name, "neg", 3);
		spelling_remove(out, 2);
	} else if (word_in(parts->name, "mul muls")) {
		spelling_remove(out, 2);
	} else if (text_equal(parts->name, "adr")) {
		set_text(parts->name, "add");
		spelling_insert(out, 1, "pc");
	} else if (text_equal(parts->name, "svc")) {
		spelling_replace(out, 0, "%u", parts->word & 0xff);
	} else if (out->count == 2 && *out->operands[1] == '[' && !strchr(out->operands[1], ',')) {
		spelling_replace(out, 1, "%.3s, #0]", out->operands[1]);
	}
}

static void respell_wide_thumb(struct parts *parts, struct spelling *out)
{
	bool is_shift_by_constant = (parts->word & 0xffef0000) == 0xea4f0000 && out->count == 3;

	if (word_in(parts->name, "push pop")) {
		spelling_insert(out, 0, "sp!");
		set_text(parts->name, parts->name[1] == 'o' ? "ldm" : "stmdb");
	} else if (is_shift_by_constant) {
		spelling_replace(out, 2, "%.3s %s", parts->name, out->operands[2]);
		memcpy(parts->name, "mov", 3);
	}
	if (word_in(parts->name, "ldm stm"))
		set_text(parts->name + 3, "ia");
	if (word_in(parts->name, "rsb rsbs teq stmdb"))
		set_text(parts->qualifier, "");
	else if (word_in(parts->name,
			 "and ands orr orrs eor eors bic bics mvn mvns adc adcs sbc sbcs "
			 "mul ldr ldrb ldrh ldrsb ldrsh str strb strh ldmia stmia"))
		set_text(parts->qualifier, ".w");
}

static void respell(struct parts *parts, unsigned int condition, struct spelling *out)
{
	split_mnemonic(out->mnemonic, condition, parts);
	respell_operands(parts, out);
	if (word_in(parts->name,
		    "mcr mrc mcrr mrrc cdp ldc stc ldcl stcl mcr2 mrc2 mcrr2 mrrc2 cdp2 "
		    "ldc2 stc2 ldc2l stc2l"))
		respell_coprocessor(out);
	else if (word_in(parts->name, "msr vmrs"))
		capitalize_status_register(out->operands[0]);
	else if (word_in(parts->name, "vcmp vcmpe") && text_equal(out->operands[1], "#0"))
		spelling_replace(out, 1, "#0.0");
	else if (!parts->thumb)
		respell_arm(parts, out);
	else if (parts->is_wide)
		respell_wide_thumb(parts, out);
	else
		respell_narrow_thumb(parts, out);
	spelling_rename(out, "%s%s%s", parts->name, parts->condition, parts->qualifier);
}

/* Capstone learns a condition only from an IT, and remembers it until an instruction uses it up. */
static bool spell_thumb(struct disassembler *disassembler, enum instruction_set isa,
			struct bytes bytes, unsigned int condition, struct spelling *out)
{
	static const uint8_t nop[] = { 0x00, THUMB_IT >> 8 };
	uint8_t block[6] = { (uint8_t)(condition << 4 | 8), THUMB_IT >> 8 };

	if (condition >= ARM_ALWAYS)
		return spell_with_capstone(disassembler, isa, bytes, out);
	memcpy(block + 2, bytes.data, bytes.size);
	if (spell_with_capstone(disassembler, isa, (struct bytes){ block, 2 + bytes.size }, out))
		return true;
	spell_with_capstone(disassembler, isa, (struct bytes){ nop, sizeof(nop) }, out);
	return false;
}

static unsigned int branch_condition(const struct parts *parts, const struct insn *insn)
{
	if (!insn->has_target || !insn->is_conditional)
		return ARM_ALWAYS;
	return insn_bits(parts->word, parts->is_wide ? 22 : 8, 4);
}

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	struct bytes bytes = bytes_slice(code_ahead(code), 0, insn->size);
	struct parts parts = { (uint32_t)load_uint(bytes.data, bytes.size, false), code->thumb,
			       insn->size == 4 };
	unsigned int condition = parts.word >> 28;

	if (parts.thumb && parts.is_wide)
		parts.word = parts.word << 16 | parts.word >> 16;
	if (spell_from_table(disassembler, parts.word | (parts.thumb ? THUMB : 0), code->addr, out))
		return true;
	if (parts.thumb) {
		bool in_block = thumb_it_condition(code, &condition);
		unsigned int imposed = in_block ? condition : ARM_ALWAYS;

		if (!spell_thumb(disassembler, ISA_THUMB, bytes, imposed, out) &&
		    !spell_thumb(disassembler, ISA_THUMB_V8, bytes, imposed, out))
			return false;
		condition = in_block ? condition : branch_condition(&parts, insn);
	} else if (!spell_with_capstone(disassembler, ISA_ARM, bytes, out) &&
		   !spell_with_capstone(disassembler, ISA_ARM_V8, bytes, out)) {
		return false;
	}
	respell(&parts, condition, out);
	return true;
}

const struct disassembler_rules arm_disassembler = { ISA_ARM, ", ", false, spell, &table };
