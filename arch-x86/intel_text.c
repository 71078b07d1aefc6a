#include "arch-x86/intel_text.h"

#include <ctype.h>
#include <stdio.h>

#include "formats/base/text.h"

/* "QWORD PTR " and the like, or "". */
struct size_words {
	char text[24];
};

static struct size_words size_of_memory(const struct spelling *hint)
{
	struct size_words words = { "" };

	/* Capstone has these wrong. */
	if (word_in(hint->mnemonic, "comiss vcomiss"))
		return (struct size_words){ "DWORD PTR " };
	if (word_in(hint->mnemonic, "comisd vcomisd"))
		return (struct size_words){ "QWORD PTR " };
	if (word_in(hint->mnemonic, "fnstsw lar lsl"))
		return (struct size_words){ "WORD PTR " };
	if (word_in(hint->mnemonic, "fldenv fnstenv frstor fnsave"))
		return words;
	for (size_t i = 0; i < hint->count; i++) {
		const char *operand = hint->operands[i], *end = strstr(operand, " ptr ");

		if (!end || end - operand > 8)
			continue;
		if (text_starts_with(operand, "xword"))
			return (struct size_words){ "TBYTE PTR " };
		for (size_t c = 0; operand + c < end + strlen(" ptr "); c++)
			words.text[c] = (char)toupper((unsigned char)operand[c]);
		break;
	}
	return words;
}

static void drop_sigils(char *text)
{
	char *out = text;

	for (; *text; text++) {
		if (!strchr("%$*", *text))
			*out++ = *text;
	}
	*out = '\0';
}

/* From "fs:-0x8(rax,rbx,4){k1}", whose sigils are gone. */
static void respell_memory(struct spelling *text, size_t index, const char *size)
{
	char copy[OPERAND_CAPACITY], suffix[OPERAND_CAPACITY], *offset = copy, *inner;
	const char *segment = "", *base, *scaled, *scale;

	memcpy(copy, text->operands[index], sizeof(copy));
	snprintf(suffix, sizeof(suffix), "%s", strchrnul(copy, '{'));
	*strchrnul(copy, '{') = '\0';
	if (strchr(copy, ':'))
		segment = strsep(&offset, ":");
	inner = offset;
	strsep(&inner, "(");
	if (!inner) {
		spelling_replace(text, index, "%s%s:%s%s", size, *segment ? segment : "ds", offset,
				 suffix);
		return;
	}
	base = strsep(&inner, ",)");
	scaled = strsep(&inner, ",)") ?: "";
	scale = strsep(&inner, ",)") ?: "";
	spelling_replace(text, index, "%s%s%s[%s%s%s%s%s%s%s]%s", size, segment,
			 *segment ? ":" : "", base, *base && *scaled ? "+" : "", scaled,
			 *scale ? "*" : "", scale, *offset && *offset != '-' ? "+" : "", offset,
			 suffix);
}

static bool is_memory(const char *operand)
{
	operand += *operand == '*';
	if (*operand == '%')
		return strchr(operand, ':');
	return *operand != '$' && *operand != '{';
}

/* Capstone's name counts if it is AT&T's with another ending, or one that AT&T changes outright. */
static void choose_name(const struct x86_encoding *encoding, const struct spelling *hint,
			struct spelling *text)
{
	bool is_x87 = encoding->scheme == X86_LEGACY && encoding->map == X86_MAP_BASE &&
		      encoding->opcode >= 0xd8 && encoding->opcode <= 0xdf;
	const char *ending = text_starts_with(text->mnemonic, hint->mnemonic) ?
				     text->mnemonic + strlen(hint->mnemonic) :
				     "?";

	if (word_in(ending, "b w l q s t ll x y z") ||
	    word_in(hint->mnemonic, "movzx movsx movsxd cbw cwde cdqe cwd cdq cqo retf retfq") ||
	    word_in(text->mnemonic, "ljmp lcall") ||
	    (is_x87 && (text_starts_with(hint->mnemonic, "fsub") ||
			text_starts_with(hint->mnemonic, "fdiv"))))
		spelling_rename(text, "%s",
				hint->mnemonic + (*hint->mnemonic == 'l' &&
						  word_in(hint->mnemonic, "ljmp lcall")));
	else if (word_in(text->mnemonic,
			 "movsb movsw movsl movsq cmpsb cmpsw cmpsl cmpsq insb insw "
			 "insl outsb outsw outsl"))
		text->mnemonic[strlen(text->mnemonic) - 1] = '\0';
}

static void reverse_operands(struct spelling *text)
{
	char kept[OPERAND_CAPACITY];

	for (size_t i = 0; i < text->count / 2; i++) {
		memcpy(kept, text->operands[i], sizeof(kept));
		memcpy(text->operands[i], text->operands[text->count - 1 - i], sizeof(kept));
		memcpy(text->operands[text->count - 1 - i], kept, sizeof(kept));
	}
}

void x86_respell_as_intel(const struct x86_encoding *encoding, const struct spelling *hint,
			  bool has_target, struct spelling *text)
{
	bool is_base = encoding->scheme == X86_LEGACY && encoding->map == X86_MAP_BASE;
	struct size_words size = { "" };

	if (hint)
		choose_name(encoding, hint, text);
	/* If capstone read another instruction in these bytes, its size is not of this one. */
	if (hint && text_starts_with(hint->mnemonic, text->mnemonic) &&
	    !(is_base && encoding->opcode >= 0xa0 && encoding->opcode <= 0xa3))
		size = size_of_memory(hint);
	for (size_t i = 0; !has_target && i < text->count; i++) {
		bool is_port = text_equal(text->operands[i], "(%dx)");
		bool in_memory = is_memory(text->operands[i]);

		drop_sigils(text->operands[i]);
		if (is_port)
			spelling_replace(text, i, "dx");
		else if (in_memory)
			respell_memory(text, i, size.text);
		else if (text_starts_with(text->operands[i], "db"))
			text->operands[i][1] = 'r';
	}
	if (word_in(text->mnemonic, "monitor mwait monitorx mwaitx"))
		text->count = 0;
	if (!word_in(text->mnemonic, "enter bound"))
		reverse_operands(text);
	if (is_base && (encoding->opcode & ~1) == 0xd0)
		spelling_insert(text, 1, "1");
}
