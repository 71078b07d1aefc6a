/* What a listing of arm64 code must know: addresses made of a page and an offset; alternatives. */
#include "arch-arm/arm.h"
#include "formats/target/listing_rules.h"

#define STACK_POINTER 31

/* clang-format off */
static const struct site_format site_tables[] = {
	{ SITE_ALTERNATIVE, ".altinstructions", NULL, NULL, {
		{ 12, SITE_RELATIVE(0), SITE_LENGTH(10), SITE_RELATIVE(4), SITE_LENGTH(11) } } },
	{ SITE_CONSTANT, "runtime_*", NULL, NULL, { { 4, SITE_RELATIVE(0) } } },
};
/* clang-format on */

static void forget_destinations(struct known_registers *registers, uint32_t word)
{
	bool is_memory = (word & 0x0a000000) == 0x08000000;

	register_forget(registers, word & 31);
	if (!is_memory)
		return;
	/*
	 * It may also write a second register, its base register, or an atomic's result, which can
	 * be a pair.
	 */
	register_forget(registers, word >> 10 & 31);
	register_forget(registers, word >> 5 & 31);
	register_forget(registers, word >> 16 & 31);
	register_forget(registers, (word >> 16 & 31) | 1);
}

static enum address_use follow_address(struct known_registers *registers, const struct code *code,
				       const struct insn *insn, uint64_t *addr)
{
	uint32_t word = load_u32(code_ahead(code).data, false);
	unsigned int to = word & 31, base = word >> 5 & 31;
	bool from_page = base != STACK_POINTER && register_is_known(registers, base);
	uint64_t offset = word >> 10 & 0xfff;

	if ((word & 0x9f000000) == 0x90000000) { /* adrp */
		register_set(registers, to, insn->operand_addr);
		return ADDRESS_PART;
	}
	if ((word & 0xffc00000) == 0x91000000) { /* add with an immediate */
		*addr = registers->value[base] + offset;
		register_forget(registers, to);
	} else if ((word & 0x3b000000) == 0x39000000) { /* a load or store with a scaled offset */
		bool is_vector = word & BIT(26);

		*addr = registers->value[base] +
			(offset << (is_vector && (word & BIT(23)) ? 4 : word >> 30));
		if (!is_vector && (word & 0x00c00000))
			register_forget(registers, to);
	} else {
		if (insn->flow == FLOW_NEXT)
			forget_destinations(registers, word);
		return ADDRESS_NONE;
	}
	return from_page ? ADDRESS_WHOLE : ADDRESS_NONE;
}

static bool find_literal(const struct code *code, const struct insn *insn, struct inline_data *out)
{
	uint32_t word = load_u32(code_ahead(code).data, false);
	bool is_vector = word & BIT(26);
	unsigned int width = word >> 30;

	if ((word & 0x3b000000) != 0x18000000 || width == 3 || !insn->has_operand_addr)
		return false;
	*out = (struct inline_data){ insn->operand_addr, width == 2 && !is_vector ? 4 : 4U << width,
				     4 };
	return true;
}

const struct listing_rules arm64_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.word_directive = ".word",
	.ftrace_site_size = 8,
	.find_inline_data = find_literal,
	.follow_address = follow_address,
	.kept_by_calls = 0x3ff80000,
};
