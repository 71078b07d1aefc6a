/* Prefixes and memory operands are spelt from the bits, and capstone's names made objdump's. */
#include <inttypes.h>
#include <stdio.h>

#include "arch-x86/intel_text.h"
#include "arch-x86/opcodes.h"
#include "arch-x86/operand_text.h"
#include "arch-x86/x86.h"
#include "formats/base/text.h"
#include "formats/target/disassembler_rules.h"

/* An instruction, without the prefixes that are spelt as words before it. */
struct stripped {
	char words[MNEMONIC_CAPACITY];
	uint8_t bytes[X86_MAX_INSN_SIZE];
	size_t size;
};

static bool is_base(const struct x86_encoding *encoding, uint8_t first, uint8_t last)
{
	return encoding->scheme == X86_LEGACY && encoding->map == X86_MAP_BASE &&
	       encoding->opcode >= first && encoding->opcode <= last;
}

static bool is_string(const struct x86_encoding *encoding)
{
	return is_base(encoding, 0x6c, 0x6f) || is_base(encoding, 0xa4, 0xa7) ||
	       is_base(encoding, 0xaa, 0xaf);
}

static const char *repeat_word(uint8_t prefix, const struct x86_encoding *encoding,
			       const struct insn *insn)
{
	bool compares = is_base(encoding, 0xa6, 0xa7) || is_base(encoding, 0xae, 0xaf);
	bool is_branch =
		insn->has_target || (insn->flow != FLOW_NEXT && encoding->map == X86_MAP_BASE);

	if (is_branch && prefix == 0xf2)
		return "bnd";
	if (encoding->lock)
		return prefix == 0xf2 ? "xacquire" : "xrelease";
	if (!is_branch && (encoding->map != X86_MAP_BASE || encoding->opcode == 0x90))
		return NULL;
	return prefix == 0xf2 ? "repnz" : is_string(encoding) && !compares ? "rep" : "repz";
}

/* NULL for a prefix that is part of the instruction proper. */
static const char *prefix_word(const uint8_t *prefix, size_t left,
			       const struct x86_encoding *encoding, const struct insn *insn)
{
	bool has_memory =
		encoding->has_memory || is_base(encoding, 0xa0, 0xa3) || is_string(encoding);
	bool is_last_of_kind = !memchr(prefix + 1, *prefix, left - 1);

	switch (*prefix) {
	case 0xf0:
		return "lock";
	case 0xf2 ... 0xf3:
		return repeat_word(*prefix, encoding, insn);
	case 0x66:
		if (encoding->map == X86_MAP_BASE && encoding->wide)
			return "data16";
		return is_last_of_kind ? NULL : "data16";
	case 0x67:
		return has_memory || is_base(encoding, 0xe0, 0xe3) || encoding->map ? NULL :
		       encoding->long_mode					    ? "addr32" :
										      "addr16";
	case 0x48:
		return insn->has_target ? "rex.W" : NULL;
	default:
		if (*prefix == 0x3e && is_base(encoding, 0xff, 0xff) && insn->flow != FLOW_NEXT)
			return "notrack";
		if (has_memory && x86_segment_applies(encoding) && is_last_of_kind &&
		    *prefix == encoding->segment)
			return NULL;
		return x86_segment_name(*prefix);
	}
}

static void strip_prefixes(const uint8_t *bytes, const struct x86_encoding *encoding,
			   const struct insn *insn, struct stripped *out)
{
	*out = (struct stripped){ 0 };
	for (size_t i = 0; i < encoding->size; i++) {
		size_t used = strlen(out->words);
		const char *word =
			i < encoding->prefix_size ?
				prefix_word(bytes + i, encoding->prefix_size - i, encoding, insn) :
				NULL;

		if (!word)
			out->bytes[out->size++] = bytes[i];
		else if (used < sizeof(out->words) / 2) /* the name must still fit */
			snprintf(out->words + used, sizeof(out->words) - used, "%s ", word);
	}
}

/* 1, 2, 4 or 8, for the many opcodes whose lowest bit chooses between a byte and more. */
static unsigned int operand_size(const struct x86_encoding *encoding)
{
	if (!(encoding->opcode & 1))
		return 1;
	return encoding->wide ? 8 : encoding->operand_prefix ? 2 : 4;
}

static void spell_string(const struct x86_encoding *encoding, struct spelling *out)
{
	enum {
		SOURCE,
		DESTINATION,
		ACCUMULATOR,
		PORT
	};
	static const struct {
		uint8_t opcode, from, to;
		const char *name;
	} forms[] = {
		{ 0x6c, PORT, DESTINATION, "ins" },	    { 0x6e, SOURCE, PORT, "outs" },
		{ 0xa4, SOURCE, DESTINATION, "movs" },	    { 0xa6, DESTINATION, SOURCE, "cmps" },
		{ 0xaa, ACCUMULATOR, DESTINATION, "stos" }, { 0xac, SOURCE, ACCUMULATOR, "lods" },
		{ 0xae, DESTINATION, ACCUMULATOR, "scas" },
	};
	unsigned int size = operand_size(encoding), form = 0;
	char texts[4][16] = { [PORT] = "(%dx)" };

	while (forms[form].opcode != (encoding->opcode & ~1))
		form++;
	snprintf(texts[SOURCE], sizeof(texts[0]), "%%%s:(%s)",
		 x86_segment_applies(encoding) ? x86_segment_name(encoding->segment) : "ds",
		 x86_register_name(6, encoding->address_size));
	snprintf(texts[DESTINATION], sizeof(texts[0]), "%%es:(%s)",
		 x86_register_name(7, encoding->address_size));
	snprintf(texts[ACCUMULATOR], sizeof(texts[0]), "%s",
		 size == 1 ? "%al" : x86_register_name(0, size));
	spelling_set(out, forms[form].name, texts[forms[form].from]);
	spelling_insert(out, 1, "%s", texts[forms[form].to]);
	if (encoding->opcode < 0xaa)
		spelling_rename(out, "%s%c", out->mnemonic, "bwl?q"[size / 2]);
}

static bool is_register(const char *operand)
{
	operand += *operand == '*';
	return *operand == '%' && !strchr(operand, ':');
}

/* The size that a mnemonic's last letter stands for, if it is one that takes such a letter. */
static unsigned int suffix_size(const char *mnemonic, const struct x86_encoding *encoding)
{
	static const char letters[] = "bwlq";
	static const char stems[] =
		"mov add sub cmp lea test xor and or push pop call ret jmp adc sbb movabs inc dec neg "
		"not mul imul div idiv shl shr sar sal rol ror rcl rcr shld shrd bt bts btr btc bsf "
		"bsr bswap xchg xadd cmpxchg popcnt lzcnt tzcnt in out nop movnti movbe rdrand rdseed "
		"adcx adox andn bextr blsi blsmsk blsr bzhi mulx pdep pext rorx sarx shlx shrx crc32 "
		"lar lsl str sldt smsw lldt ltr lmsw rdfsbase rdgsbase wrfsbase wrgsbase vmread vmwrite "
		"cvtsi2sd cvtsi2ss vcvtsi2sd vcvtsi2ss pushf popf pusha popa lgdt lidt sgdt sidt lss lfs lgs les lds";
	size_t length = strlen(mnemonic);
	const char *letter = length ? strchr(letters, mnemonic[length - 1]) : NULL;
	char stem[MNEMONIC_CAPACITY] = "";

	if (!letter)
		return 0;
	memcpy(stem, mnemonic, length - 1);
	/* movq is an instruction of its own among vectors. */
	if (text_equal(stem, "mov") && encoding->map && encoding->opcode > 0x23)
		return 0;
	if (!word_in(stem, stems) && !text_starts_with(stem, "cmov"))
		return 0;
	return 1u << (letter - letters);
}

/* The suffix is dropped where a register or the mode already tells the size. */
static void drop_suffix(const struct x86_encoding *encoding, unsigned int size,
			struct spelling *out)
{
	bool counts_in_cl = is_base(encoding, 0xd2, 0xd3), is_known = false;
	size_t last = strlen(out->mnemonic) - 1;
	char letter = out->mnemonic[last];

	out->mnemonic[last] = '\0';
	for (size_t i = counts_in_cl; i < out->count; i++)
		is_known |= is_register(out->operands[i]);
	if (encoding->has_memory &&
	    word_in(out->mnemonic, "crc32 cvtsi2sd cvtsi2ss vcvtsi2sd vcvtsi2ss"))
		is_known = false;
	if (word_in(out->mnemonic, "push pop call ret jmp pushf popf pusha popa"))
		is_known |= size != 2;
	if (word_in(out->mnemonic, "lgdt lidt sgdt sidt"))
		is_known = encoding->long_mode;
	if (word_in(out->mnemonic, "mov str sldt smsw lldt ltr lmsw") && !encoding->immediate_size)
		is_known = true;
	if (!is_known)
		out->mnemonic[last] = letter;
}

static void respell_operands(const struct x86_encoding *encoding, unsigned int size,
			     struct spelling *out)
{
	for (size_t i = 0; i < out->count; i++) {
		const char *text = out->operands[i];
		char memory[OPERAND_CAPACITY];
		uint64_t value;

		if (spelling_number(out, i, '$', &value)) {
			bool extends = size && encoding->map == X86_MAP_BASE &&
				       !is_base(encoding, 0xc0, 0xc2) &&
				       !is_base(encoding, 0xe4, 0xe7);

			if (extends)
				value = (uint64_t)encoding->immediate &
					UINT64_MAX >> (64 - 8 * size);
			else if (encoding->immediate_size == 1)
				value &= 0xff;
			spelling_replace(out, i, "$0x%" PRIx64, value);
		} else if (encoding->has_memory && !is_register(text) &&
			   encoding->scheme != X86_EVEX && !strstr(text, "mm")) {
			x86_write_memory(encoding, 1, NULL, memory);
			spelling_replace(out, i, "%s%s", *text == '*' ? "*" : "", memory);
		} else if (is_base(encoding, 0xa0, 0xa3) && !is_register(text)) {
			spelling_replace(out, i, "%.*s0x%" PRIx64, *text == '%' ? 4 : 0, text,
					 (uint64_t)encoding->immediate &
						 UINT64_MAX >> (64 - 8 * encoding->address_size));
		} else if (text_starts_with(text, "%dr")) {
			spelling_replace(out, i, "%%db%s", text + 3);
		} else if (text_equal(text, "%dx") && is_base(encoding, 0xec, 0xef)) {
			spelling_replace(out, i, "(%%dx)");
		}
	}
}

static void use_objdump_name(const struct x86_encoding *encoding, struct spelling *out)
{
	static const char *const names[][2] = {
		{ "iretl", "iret" },	  { "lretl", "lret" }, { "sysexitl", "sysexit" },
		{ "wait", "fwait" },	  { "xlatb", "xlat" }, { "ljmpl", "ljmp" },
		{ "lcalll", "lcall" },	  { "sal", "shl" },    { "fcompi", "fcomip" },
		{ "fucompi", "fucomip" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_equal(out->mnemonic, names[i][0]))
			spelling_rename(out, "%s", names[i][1]);
	}
	if (is_base(encoding, 0x90, 0x90) && encoding->operand_prefix && !out->count)
		spelling_set(out, "xchg", "%ax,%ax");
	if (is_base(encoding, 0xd0, 0xd1) && out->count == 2)
		spelling_remove(out, 0);
	if (text_equal(out->mnemonic, "movd") && encoding->wide)
		spelling_rename(out, "movq");
	if (is_base(encoding, 0x90, 0x97) && out->count == 2) {
		unsigned int size = encoding->wide ? 8 : encoding->operand_prefix ? 2 : 4;

		spelling_replace(out, 0, "%s", x86_register_name(0, size));
		spelling_replace(
			out, 1, "%s",
			x86_register_name(encoding->opcode % 8u + encoding->rex % 2u * 8, size));
	}
}

/* Arithmetic between x87 registers names the top of the stack too, as "%st". */
static void name_top_of_stack(const struct x86_encoding *encoding, struct spelling *out)
{
	bool is_source = encoding->opcode == 0xdc || encoding->opcode == 0xde;

	if (!out->count || word_in(out->mnemonic, "fld fxch fst fstp fcom fcomp fucom fucomp ffree "
						  "ffreep fnstsw"))
		return;
	spelling_set(out, out->mnemonic, "%st");
	spelling_insert(out, is_source, "%%st(%u)", encoding->modrm % 8u);
}

static bool spell_by_capstone(struct disassembler *disassembler,
			      const struct x86_encoding *encoding, const struct stripped *stripped,
			      struct spelling *out)
{
	unsigned int size;

	if (!spell_with_capstone(disassembler, encoding->long_mode ? ISA_X86_64 : ISA_I386,
				 (struct bytes){ stripped->bytes, stripped->size }, out))
		return false;
	size = suffix_size(out->mnemonic, encoding);
	respell_operands(encoding, size, out);
	if (size)
		drop_suffix(encoding, size, out);
	use_objdump_name(encoding, out);
	if (is_base(encoding, 0xd8, 0xdf) && !encoding->has_memory)
		name_top_of_stack(encoding, out);
	return true;
}

static void respell_as_intel(struct disassembler *disassembler, const struct x86_encoding *encoding,
			     const struct stripped *stripped, const struct insn *insn,
			     struct spelling *out)
{
	struct spelling hint;
	bool has_hint = spell_with_capstone(
		disassembler, encoding->long_mode ? ISA_X86_64_INTEL : ISA_I386_INTEL,
		(struct bytes){ stripped->bytes, stripped->size }, &hint);

	x86_respell_as_intel(encoding, has_hint ? &hint : NULL, insn->has_target, out);
}

static bool spell(struct disassembler *disassembler, const struct code *code, bool long_mode,
		  const struct insn *insn, struct spelling *out)
{
	struct x86_encoding encoding;
	struct stripped stripped;

	x86_split(code_ahead(code), long_mode, &encoding);
	strip_prefixes(code_ahead(code).data, &encoding, insn, &stripped);
	if (is_string(&encoding))
		spell_string(&encoding, out);
	else if (!x86_spell_from_table(&encoding, out) &&
		 !spell_by_capstone(disassembler, &encoding, &stripped, out))
		return false;
	if (disassembler_wants_intel(disassembler))
		respell_as_intel(disassembler, &encoding, &stripped, insn, out);
	if (insn->is_conditional &&
	    (text_equal(stripped.words, "cs ") || text_equal(stripped.words, "ds ")))
		spelling_rename(out, "%s,p%c", out->mnemonic, *stripped.words == 'c' ? 'n' : 't');
	else if (*stripped.words)
		spelling_rename(out, "%s%s", stripped.words, out->mnemonic);
	return true;
}

static bool spell_64(struct disassembler *disassembler, const struct code *code,
		     const struct insn *insn, struct spelling *out)
{
	return spell(disassembler, code, true, insn, out);
}

static bool spell_32(struct disassembler *disassembler, const struct code *code,
		     const struct insn *insn, struct spelling *out)
{
	return spell(disassembler, code, false, insn, out);
}

const struct disassembler_rules x86_64_disassembler = { ISA_X86_64, ",", false, spell_64 };
const struct disassembler_rules i386_disassembler = { ISA_I386, ",", false, spell_32 };
