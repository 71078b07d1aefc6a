#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"
#include "formats/base/cursor.h"
#include "formats/target/plt_rules.h"

#define A64_BR_X17 0xd61f0220
#define A64_MOST_BEFORE_BRANCH 3
#define THUMB_BX_PC 0x4778

/* [bti c]; adrp x16, page; ldr x17, [x16, #offset]; add; [autia1716]; br x17 */
static bool entry_at_64(const struct code *code, uint64_t got, struct plt_entry *out)
{
	struct cursor cursor = cursor_over(code_ahead(code), false);
	uint32_t adrp = cursor_u32(&cursor), load;
	uint64_t adrp_addr = code->addr;

	(void)got;
	if (adrp == A64_BTI_C) {
		adrp = cursor_u32(&cursor);
		adrp_addr += 4;
	}
	load = cursor_u32(&cursor);
	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return false;
	out->slot = a64_adr_result(adrp, adrp_addr) + (uint64_t)insn_bits(load, 10, 12) * 8;
	for (int i = 0; i < A64_MOST_BEFORE_BRANCH; i++) {
		if (cursor_u32(&cursor) == A64_BR_X17) {
			out->size = (uint8_t)(code_ahead(code).size - cursor.left);
			return true;
		}
	}
	return false;
}

/* [bx pc, for Thumb callers]; add ip, pc, #n; add ip, ip, #n once or twice; ldr pc, [ip, #n]! */
static bool entry_at_32(const struct code *code, uint64_t got, struct plt_entry *out)
{
	struct cursor cursor = cursor_over(code_ahead(code), false);
	uint32_t word = cursor_u32(&cursor), slot = (uint32_t)code->addr + 8;

	(void)got;
	if ((word & 0xffff) == THUMB_BX_PC) {
		word = cursor_u32(&cursor);
		slot += 4;
	}
	if (word >> 12 != 0xe28fc)
		return false;
	for (int i = 0; i < 3 && (!i || word >> 12 == 0xe28cc); i++) {
		slot += arm_immediate(word);
		word = cursor_u32(&cursor);
	}
	out->slot = slot + (word & 0xfff);
	out->size = (uint8_t)(code_ahead(code).size - cursor.left);
	return word >> 12 == 0xe5bcf;
}

const struct plt_rules arm64_plt_rules = { 4, entry_at_64 };
const struct plt_rules arm_plt_rules = { 4, entry_at_32 };
