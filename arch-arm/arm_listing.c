/* What a listing of ARM and Thumb code must know: literal pools, branch tables, movw with movt. */
#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"
#include "formats/target/listing_rules.h"

#define LONGEST_SWITCH 0x10000

/* clang-format off */
#define ADDRESSES(size) { { size, SITE_RELATIVE(0) }, { size, SITE_POINTER(0, 4) } }

static const struct site_format site_tables[] = {
	{ SITE_SMP, ".alt.smp.init", NULL, NULL, ADDRESSES(8) },
	{ SITE_SMP, ".init.smpalt", NULL, NULL, ADDRESSES(8) },
	{ SITE_CONSTANT, "*.pv_table", NULL, NULL, ADDRESSES(4) },
};
/* clang-format on */

/* A Thumb instruction of two halfwords has the first on top. Code is always little-endian. */
static uint32_t instruction_bits(const struct code *code, const struct insn *insn)
{
	const uint8_t *at = code_ahead(code).data;

	if (!code->thumb)
		return load_u32(at, false);
	return insn->size == 2 ? load_u16(at, false) : thumb_load_wide(at);
}

static uint64_t branch_origin(const struct code *code, const struct insn *insn)
{
	(void)insn;
	return code->addr + (code->thumb ? 4 : 8);
}

/* The offsets after tbb or tbh end where the nearest case begins. */
static bool find_branch_table(const struct code *code, uint8_t item_size, struct inline_data *out)
{
	struct bytes table = bytes_from(code_ahead(code), 4);
	uint64_t end = table.size, at;

	for (at = 0; at + item_size <= end; at += item_size) {
		uint64_t reach = 2 * load_uint(table.data + at, item_size, code->big_endian);

		if (reach <= at)
			break;
		end = MIN(end, reach);
	}
	*out = (struct inline_data){ code->addr + 4, align_up(at, 2), item_size };
	return at > 0;
}

/* How much a load from the PC reads; 0 for any other instruction. */
static unsigned int literal_size(uint32_t bits, bool thumb)
{
	if ((bits & 0x0f3f0e00) == 0x0d1f0a00) /* vldr */
		return bits & BIT(8) ? 8 : 4;
	if (!thumb && (bits & 0x0f7f00f0) == 0x014f00d0) /* ldrd */
		return 8;
	if (!thumb)
		return (bits & 0x0f7f0000) == 0x051f0000 ? 4 : 0;
	if ((bits & 0xff7f0000) == 0xe95f0000) /* ldrd */
		return 8;
	return bits >> 11 == 0x09 || (bits & 0xff7f0000) == 0xf85f0000 ? 4 : 0;
}

/* ldr pc, [pc, rN, lsl #2] and a branch come before the addresses of the cases, which are near. */
static bool find_address_table(const struct code *code, struct inline_data *out)
{
	struct bytes table = bytes_from(code_ahead(code), 8);
	size_t size = 0;

	while (size + 4 <= table.size &&
	       load_u32(table.data + size, code->big_endian) - code->addr + LONGEST_SWITCH <
		       (uint64_t)2 * LONGEST_SWITCH)
		size += 4;
	*out = (struct inline_data){ code->addr + 8, size, 4 };
	return size > 0;
}

static bool find_inline_data(const struct code *code, const struct insn *insn,
			     struct inline_data *out)
{
	uint32_t bits = instruction_bits(code, insn);

	if (code->thumb && (bits & 0xffffffe0) == 0xe8dff000)
		return find_branch_table(code, bits & BIT(4) ? 2 : 1, out);
	if (!code->thumb && (bits & 0x0ffffff0) == 0x079ff100)
		return find_address_table(code, out);
	/* GCC loads a 64-bit constant with adr, and then ldrd from that register. */
	if (!code->thumb && (bits & 0x0fff0000) == 0x028f0000 && code_ahead(code).size >= 8 &&
	    (load_u32(code_ahead(code).data + 4, false) & 0x0fff0fff) ==
		    (0x01c000d0 | (bits & 0xf000) << 4)) {
		*out = (struct inline_data){ insn->operand_addr, 8, 4 };
		return insn->has_operand_addr;
	}
	*out = (struct inline_data){ insn->operand_addr, literal_size(bits, code->thumb), 4 };
	return insn->has_operand_addr && out->size;
}

/* The kernel's BUG() is an undefined instruction, which assemblers mark as data. */
static bool is_bug(const struct code *code)
{
	return !code->thumb && bytes_start_with(code_ahead(code), "\xf2\x01\xf0\xe7", 4);
}

/* Compilers write nothing to a register between its movw and its movt. */
static enum address_use follow_address(struct known_registers *registers, const struct code *code,
				       const struct insn *insn, uint64_t *addr)
{
	uint32_t bits = instruction_bits(code, insn), half;
	unsigned int to = bits >> (code->thumb ? 8 : 12) & 15;
	bool had_low_half = register_is_known(registers, to);

	if (!code->thumb && ((bits & 0x0fb00000) != 0x03000000 || bits >> 28 > ARM_ALWAYS))
		return ADDRESS_NONE;
	if (code->thumb && (bits & 0xfb708000) != 0xf2400000)
		return ADDRESS_NONE;
	half = code->thumb ? thumb_move_half(bits) : arm_move_half(bits);
	if (!(bits & BIT(code->thumb ? 23 : 22))) {
		register_set(registers, to, half);
		return ADDRESS_PART;
	}
	register_forget(registers, to);
	*addr = half << 16 | registers->value[to];
	return had_low_half ? ADDRESS_GUESS : ADDRESS_NONE;
}

const struct listing_rules arm_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.word_directive = ".word",
	.branch_origin = branch_origin,
	.find_inline_data = find_inline_data,
	.is_data_word = is_bug,
	.follow_address = follow_address,
	.kept_by_calls = 0x0ff0,
};
