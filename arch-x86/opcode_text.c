/* Finds an instruction's row, and spells it. */
#include <stdio.h>

#include "arch-x86/opcodes.h"
#include "arch-x86/operand_text.h"

static bool has_rounding(const struct x86_encoding *encoding)
{
	return encoding->broadcast && !encoding->has_memory;
}

/* 0 to 2 for 16 to 64 bytes; 3 is reserved. */
static unsigned int vector_length(const struct x86_encoding *encoding)
{
	return has_rounding(encoding) ? 2 : encoding->vector_length;
}

static bool form_fits(uint32_t form, const struct x86_encoding *encoding)
{
	uint32_t selector = encoding->selector == 0x66 ? P66 :
			    encoding->selector == 0xf3 ? PF3 :
			    encoding->selector == 0xf2 ? PF2 :
							 NP;

	if (!(form & BIT(encoding->scheme)) || !(form & selector) ||
	    X86_FORM_MAP(form) != encoding->map || (form & (encoding->wide ? W0 : W1)))
		return false;
	if (vector_length(encoding) == 3 || (form & (uint32_t)NOT_128 << vector_length(encoding)))
		return false;
	return !((form & NO_MASK) && encoding->mask) &&
	       !((form & ONLY_LONG_MODE) && !encoding->long_mode);
}

/* Whether the operands account for every field of the prefix that is set. */
static bool operands_fit(const char *operands, const struct x86_encoding *encoding)
{
	const char *last = strrchr(operands, ',');
	bool ends_in_vector =
		last && (strchr("VHU", last[1]) || (last[1] == 'W' && !encoding->has_memory));

	if (encoding->broadcast && !strpbrk(operands, encoding->has_memory ? "X" : "rs"))
		return false;
	if (encoding->zeroing && (!encoding->mask || !ends_in_vector))
		return false;
	if (strchr(operands, 'T'))
		return !(encoding->vvvv % 16) && encoding->mask && !encoding->zeroing;
	return !encoding->vvvv || strpbrk(operands, "HBJ");
}

static unsigned int size_of(char code, const struct x86_encoding *encoding)
{
	static const char fixed[] = "bwdqoy", parts[] = "xhfe";
	unsigned int vector = 16u << vector_length(encoding);

	if (strchr(fixed, code))
		return 1u << (strchr(fixed, code) - fixed);
	if (strchr(parts, code))
		return vector >> (strchr(parts, code) - parts);
	if (code == 'a')
		return encoding->address_size;
	if (code == 'm')
		return encoding->wide ? 2 : 1;
	if (code == 'v' && encoding->operand_prefix && !encoding->wide)
		return 2;
	if (code == 'n' || code == 'v')
		return encoding->wide ? 8 : 4;
	return vector;
}

static void write_vector(unsigned int number, unsigned int size, char *text, size_t capacity)
{
	snprintf(text, capacity, "%%%cmm%u", size == 64 ? 'z' : size == 32 ? 'y' : 'x', number);
}

static bool write_memory(const char *operand, const struct x86_encoding *encoding, char *text)
{
	unsigned int size = size_of(operand[1], encoding), element = size_of('n', encoding);
	bool by_element = encoding->broadcast || operand[1] == 'c' || operand[0] == 'T';
	unsigned int units = encoding->scheme != X86_EVEX ? 1 : by_element ? element : size;
	char index[8];
	size_t used;

	write_vector(encoding->vector_index, size, index, sizeof(index));
	x86_write_memory(encoding, units, operand[0] == 'T' ? index : NULL, text);
	used = strlen(text);
	if (encoding->broadcast)
		snprintf(text + used, OPERAND_CAPACITY - used, "{1to%u}", size / element);
	return operand[0] != 'T' || (encoding->modrm % 8 == 4 && encoding->address_size != 2);
}

static bool write_register(const char *operand, const struct x86_encoding *encoding, char *text)
{
	unsigned int size = size_of(operand[1], encoding);
	unsigned int number = strchr("VGK", *operand) ? encoding->reg :
			      strchr("HBJ", *operand) ? encoding->vvvv :
							encoding->rm;

	if (strchr("VHWU", *operand)) {
		write_vector(number, size, text, OPERAND_CAPACITY);
		return true;
	}
	if (strchr("GBER", *operand)) {
		if (size != 2 || operand[1] != 'v')
			size = size == 8 && encoding->long_mode ? 8 : 4;
		snprintf(text, OPERAND_CAPACITY, "%s", x86_register_name(number, size));
		return number < 16;
	}
	snprintf(text, OPERAND_CAPACITY, "%%k%u", number);
	return number < 8;
}

/* Leaves @text empty for an operand that is absent. */
static bool write_operand(const char *operand, const struct x86_encoding *encoding, char *text)
{
	static const char *const roundings[] = { "{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}" };

	*text = '\0';
	if (*operand == 'I') {
		snprintf(text, OPERAND_CAPACITY, "$0x%x", (uint8_t)encoding->immediate);
		return true;
	}
	if (*operand == '%' || *operand == 'A') {
		const char *name =
			*operand == '%' ? operand : x86_register_name(0, encoding->address_size);

		snprintf(text, OPERAND_CAPACITY, "%.*s", (int)strcspn(name, ","), name);
		return true;
	}
	if (*operand == 'r' || *operand == 's') {
		if (has_rounding(encoding))
			snprintf(text, OPERAND_CAPACITY, "%s",
				 *operand == 's' ? "{sae}" : roundings[encoding->vector_length]);
		return true;
	}
	if (encoding->has_memory && strchr("WEQMT", *operand))
		return write_memory(operand, encoding, text);
	if (strchr(encoding->has_memory ? "URP" : "MT", *operand))
		return false;
	return write_register(operand, encoding, text);
}

/* NULL if the immediate has no name. */
static const char *expand(char mark, const struct x86_encoding *encoding)
{
	static const char *const integer[] = { "eq", "lt", "le", NULL, "neq", "nlt", "nle" };
	static const char *const floating[] = {
		"eq",	 "lt",	   "le",     "unord",	 "neq",	   "nlt",    "nle",    "ord",
		"eq_uq", "nge",	   "ngt",    "false",	 "neq_oq", "ge",     "gt",     "true",
		"eq_os", "lt_oq",  "le_oq",  "unord_s",	 "neq_us", "nlt_uq", "nle_uq", "ord_s",
		"eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us",
	};
	static const char *const halves[] = { "lqlq", "hqlq", [0x10] = "lqhq", "hqhq" };
	uint8_t choice = (uint8_t)encoding->immediate;

	switch (mark) {
	case '%':
		return encoding->wide ? "w" : "b";
	case '@':
		return encoding->wide ? "q" : "d";
	case '#':
		return encoding->wide ? "d" : "s";
	case '?':
		return choice < ARRAY_SIZE(integer) ? integer[choice] : NULL;
	case '~':
		return choice < ARRAY_SIZE(floating) ? floating[choice] : NULL;
	default:
		return choice < ARRAY_SIZE(halves) ? halves[choice] : NULL;
	}
}

static bool spell_row(const struct x86_row *row, const struct x86_encoding *encoding,
		      struct spelling *out)
{
	size_t plain;

	spelling_set(out, row->mnemonic, "");
	while (out->mnemonic[plain = strcspn(out->mnemonic, "%@#?~!")]) {
		const char *part = expand(out->mnemonic[plain], encoding);

		if (!part)
			return false;
		spelling_rename(out, "%.*s%s%s", (int)plain, out->mnemonic, part,
				out->mnemonic + plain + 1);
	}
	for (const char *operand = row->operands; *operand; operand += strspn(operand, ",")) {
		if (!write_operand(operand, encoding, out->operands[out->count]))
			return false;
		out->count += *out->operands[out->count] != '\0';
		operand += strcspn(operand, ",");
	}
	if (encoding->mask)
		spelling_replace(out, out->count - 1, "%s{%%k%u}%s", out->operands[out->count - 1],
				 encoding->mask, encoding->zeroing ? "{z}" : "");
	return true;
}

const struct x86_row *x86_spell_from_table(const struct x86_encoding *encoding,
					   struct spelling *out)
{
	/* Most code is in the one-byte map, which has no rows. */
	if (encoding->map == X86_MAP_BASE)
		return NULL;
	for (const struct x86_row *row = x86_rows; row < x86_rows + x86_row_count; row++) {
		if ((row->opcode & 0xff) == encoding->opcode &&
		    (encoding->modrm & row->opcode >> 16) == (row->opcode >> 8 & 0xff) &&
		    form_fits(row->form, encoding) && operands_fit(row->operands, encoding) &&
		    spell_row(row, encoding, out))
			return row;
	}
	return NULL;
}
