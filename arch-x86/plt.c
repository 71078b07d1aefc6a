#include "arch-x86/x86.h"
#include "formats/base/cursor.h"
#include "formats/target/plt_rules.h"

#define BND_PREFIX 0xf2
#define JMP_ABSOLUTE 0x25ff /* relative to the next instruction in 64-bit code */
#define JMP_FROM_EBX 0xa3ff
#define PUSH_IMMEDIATE 0x68

/* [endbr] [bnd] jmp *slot. An entry has 16 bytes, or 8 if the jump is all there is to it. */
static bool read_jump(const struct code *code, uint16_t *opcode, int64_t *operand, uint64_t *next,
		      struct plt_entry *out)
{
	struct cursor cursor = cursor_over(code_ahead(code), false);
	bool has_endbr = bytes_start_with(code_ahead(code), "\xf3\x0f\x1e", 3);

	cursor_take(&cursor, has_endbr, 4);
	cursor_take(&cursor, cursor.left && *cursor.at == BND_PREFIX, 1);
	*opcode = cursor_u16(&cursor);
	*operand = (int32_t)cursor_u32(&cursor);
	*next = code->addr + code_ahead(code).size - cursor.left;
	out->size = has_endbr || cursor_u8(&cursor) == PUSH_IMMEDIATE ? 16 : 8;
	return !cursor.overrun;
}

static bool entry_at_64(const struct code *code, uint64_t got, struct plt_entry *out)
{
	uint16_t opcode;
	int64_t operand;
	uint64_t next;

	(void)got;
	if (!read_jump(code, &opcode, &operand, &next, out))
		return false;
	out->slot = next + (uint64_t)operand;
	return opcode == JMP_ABSOLUTE;
}

static bool entry_at_32(const struct code *code, uint64_t got, struct plt_entry *out)
{
	uint16_t opcode;
	int64_t operand;
	uint64_t next;

	if (!read_jump(code, &opcode, &operand, &next, out))
		return false;
	out->slot = (uint32_t)((opcode == JMP_FROM_EBX ? got : 0) + (uint64_t)operand);
	return opcode == JMP_ABSOLUTE || opcode == JMP_FROM_EBX;
}

const struct plt_rules x86_64_plt_rules = { 8, entry_at_64 };
const struct plt_rules i386_plt_rules = { 8, entry_at_32 };
