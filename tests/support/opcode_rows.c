#include "tests/support/opcode_rows.h"

#include "arch-x86/opcodes.h"
#include "formats/target/decoding.h"
#include "formats/target/disassembler_rules.h"
#include "tests/support/objdump_listing.h"

#include <elf.h>

#define THUMB_ROW BIT(32)

void opcode_rows_open(struct opcode_rows *rows, const char *machine)
{
	const struct arch *arch = arch_of_machine(machine);
	const struct opcode_table *table = arch->disassembler->table;

	*rows = (struct opcode_rows){ arch, table ? opcode_index_create(table) : NULL,
				      x86_row_count };
	if (table)
		rows->count = rows->index->count;
}

void opcode_rows_close(struct opcode_rows *rows)
{
	free(rows->index);
}

const char *opcode_rows_name(const struct opcode_rows *rows, size_t row)
{
	return rows->index ? rows->index->patterns[row].syntax : x86_rows[row].mnemonic;
}

bool opcode_rows_is_thumb(const struct opcode_rows *rows, size_t row)
{
	return rows->arch->elf_machine == EM_ARM && (rows->index->patterns[row].value & THUMB_ROW);
}

static uint64_t table_word(const struct arch *arch, const struct code *code, size_t size)
{
	uint64_t word = load_uint(code_ahead(code).data, size, code->big_endian);

	if (arch->elf_machine == EM_S390)
		return word << (48 - 8 * size);
	if (size == 8)
		return word << 32 | word >> 32;
	return code->thumb ? word | THUMB_ROW : word;
}

size_t opcode_rows_find(const struct opcode_rows *rows, const struct code *code)
{
	const struct opcode_pattern *pattern;
	struct x86_encoding encoding;
	const struct x86_row *row;
	struct spelling spelling;
	struct insn insn;

	rows->arch->flow->decode(code, &insn);
	if (insn.is_invalid)
		return rows->count;
	if (rows->index) {
		pattern = opcode_index_spell(rows->index, table_word(rows->arch, code, insn.size),
					     code->addr, &spelling);
		return pattern ? (size_t)(pattern - rows->index->patterns) : rows->count;
	}
	x86_split(code_ahead(code), true, &encoding);
	row = x86_spell_from_table(&encoding, &spelling);
	return row ? (size_t)(row - x86_rows) : rows->count;
}

/* The number of one of the @count bits that @choices has set. */
static unsigned int pick(uint32_t choices, unsigned int count, uint32_t noise)
{
	while (!(choices & BIT(noise % count)))
		noise++;
	return noise % count;
}

/* Prefix bits that no operand uses stay clear, since objdump would print them as words. */
static uint8_t *put_legacy_prefixes(const struct x86_row *row, unsigned int selector, bool wide,
				    uint64_t noise, uint8_t *at)
{
	static const uint8_t selectors[] = { 0, 0x66, 0xf3, 0xf2 };
	unsigned int rex = (wide && strpbrk(row->operands, "nv") && selector != 1 ? 8 : 0) |
			   (strpbrk(row->operands, "GV") ? noise & 4 : 0) |
			   (strpbrk(row->operands, "RU") ? noise & 1 : 0);

	if (selector)
		*at++ = selectors[selector];
	if (rex)
		*at++ = (uint8_t)(0x40 | rex);
	*at++ = 0x0f;
	if (X86_FORM_MAP(row->form) != X86_MAP_0F)
		*at++ = X86_FORM_MAP(row->form) == X86_MAP_0F38 ? 0x38 : 0x3a;
	return at;
}

static void sample_x86(const struct x86_row *row, uint64_t noise, uint8_t *at)
{
	unsigned int scheme = pick(row->form, 3, insn_bits(noise, 60, 4));
	unsigned int selector = pick(row->form / NP, 4, insn_bits(noise, 58, 2));
	bool wide = (row->form & W1) || (!(row->form & W0) && (noise & BIT(57)));
	unsigned int third = (unsigned int)wide << 7 | (noise >> 8 & 0x7c) | selector;

	if (scheme == X86_LEGACY) {
		at = put_legacy_prefixes(row, selector, wide, noise, at);
	} else {
		*at++ = scheme == X86_VEX ? 0xc4 : 0x62;
		*at++ = (uint8_t)((noise & (scheme == X86_VEX ? 0xe0 : 0xf0)) |
				  X86_FORM_MAP(row->form));
		*at++ = (uint8_t)(scheme == X86_VEX ? third : third | 4);
		if (scheme == X86_EVEX)
			*at++ = (uint8_t)(noise >> 16);
	}
	*at++ = (uint8_t)row->opcode;
	*at++ = (uint8_t)((noise >> 24 & ~(row->opcode >> 16)) | row->opcode >> 8);
	store_uint(at, 6, false, hash_u64(noise));
}

static void sample_word(const struct opcode_rows *rows, size_t row, uint64_t noise, uint8_t *bytes)
{
	const struct opcode_pattern *pattern = &rows->index->patterns[row];
	uint64_t word = pattern->value | (noise & ~pattern->mask);

	if (rows->arch->elf_machine == EM_S390)
		store_uint(bytes, 6, true, word);
	else if (rows->arch->elf_machine == EM_PPC64 && word >> 32)
		store_uint(bytes, 8, false, word << 32 | word >> 32);
	else
		store_uint(bytes, 4, false, word);
}

size_t opcode_rows_sample(const struct opcode_rows *rows, size_t row, uint64_t noise,
			  uint8_t bytes[LONGEST_SAMPLE])
{
	struct code code = { { bytes, LONGEST_SAMPLE },
			     .big_endian = rows->arch->elf_machine == EM_S390,
			     .thumb = opcode_rows_is_thumb(rows, row) };
	struct insn insn;

	memset(bytes, 0, LONGEST_SAMPLE);
	if (rows->index)
		sample_word(rows, row, noise, bytes);
	else
		sample_x86(&x86_rows[row], noise, bytes);
	rows->arch->flow->decode(&code, &insn);
	/* objdump cuts a negative absolute target to 32 bits, which the hardware does not. */
	if (rows->arch->elf_machine == EM_PPC64 && (bytes[0] & 2) && (int64_t)insn.target < 0)
		return 0;
	return opcode_rows_find(rows, &code) == row ? insn.size : 0;
}
