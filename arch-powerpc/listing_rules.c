/* What a listing of ppc64 code must know: the TOC, tables among the code, and feature fixups. */
#include "formats/target/listing_rules.h"
#include "arch-powerpc/encoding.h"
#include "arch-powerpc/powerpc.h"

#define TOC_REGISTER 2
#define ENTRY_REGISTER 12
#define TRACEBACK_SIZE 12
#define FARTHEST_CASE 0x100000

enum opcode {
	OP_CMPLI = 10,
	OP_CMPI = 11,
	OP_ADDI = 14,
	OP_ADDIS = 15,
	OP_BC = 16,
	OP_B = 18,
	OP_LWZ = 32,
	OP_STW = 36,
	OP_STB = 38,
	OP_STH = 44,
	OP_LMW = 46,
	OP_STFDU = 55,
	OP_LD = 58,
	OP_STD = 62,
};

/* clang-format off */
#define FROM_ENTRY(offset) { FIELD_FROM_ENTRY, offset, 8 }
#define OFFSETS { { 4, SITE_RELATIVE(0) }, { 8, FROM_ENTRY(0) } }

static const struct site_format site_tables[] = {
	{ SITE_ALTERNATIVE, "__*ftr_fixup", NULL, NULL, {
		{ 48, FROM_ENTRY(16), FROM_ENTRY(24), FROM_ENTRY(32), FROM_ENTRY(40) } } },
	{ SITE_BARRIER, "__lwsync_fixup", NULL, NULL, OFFSETS },
	{ SITE_BARRIER, "__*barrier*_fixup", NULL, NULL, OFFSETS },
	{ SITE_BARRIER, "__*_flush_fixup", NULL, NULL, OFFSETS },
};
/* clang-format on */

static bool is_case_offset(const uint8_t *at, bool big_endian)
{
	int64_t offset = sign_extend(load_u32(at, big_endian), 32);

	return offset && offset % 4 == 0 && offset > -FARTHEST_CASE && offset < FARTHEST_CASE;
}

/* A switch's offsets follow its bctr, and a zero word after the last instruction is a traceback. */
static bool find_inline_data(const struct code *code, const struct insn *insn,
			     struct inline_data *out)
{
	struct bytes ahead = code_ahead(code);
	size_t end = 4;

	if (insn->size != 4 || insn->flow == FLOW_NEXT || insn->is_conditional || ahead.size < 8)
		return false;
	if (load_u32(ahead.data, code->big_endian) == BCTR) {
		while (end + 4 <= ahead.size && is_case_offset(ahead.data + end, code->big_endian))
			end += 4;
	}
	if (ahead.size == end + TRACEBACK_SIZE && !load_u32(ahead.data + end, code->big_endian))
		end += TRACEBACK_SIZE;
	*out = (struct inline_data){ code->addr + 4, end - 4, 4 };
	return end > 4;
}

static bool has_displacement(unsigned int opcode)
{
	return opcode == OP_ADDI || opcode == OP_LD || opcode == OP_STD ||
	       (opcode >= OP_LWZ && opcode <= OP_STFDU);
}

static bool writes_no_register(uint32_t word)
{
	unsigned int opcode = word >> 26;

	return opcode == OP_CMPI || opcode == OP_CMPLI || opcode == OP_BC || opcode == OP_B ||
	       opcode == OP_STW || opcode == OP_STB || opcode == OP_STH ||
	       (opcode == OP_STD && !(word & 3));
}

/* The global entry point builds the TOC pointer, and addis with a displacement counts from it. */
static enum address_use follow_address(struct known_registers *registers, const struct code *code,
				       const struct insn *insn, uint64_t *addr)
{
	uint32_t word = load_u32(code_ahead(code).data + insn->size - 4, code->big_endian);
	unsigned int opcode = word >> 26, to = word >> 21 & 31, base = word >> 16 & 31;
	uint64_t offset = (uint64_t)sign_extend(word, 16);
	bool from_known = insn->size == 4 && base && register_is_known(registers, base);
	uint32_t toc_known = registers->known & (1U << TOC_REGISTER);

	if (opcode == OP_ADDIS && to == TOC_REGISTER && (base == ENTRY_REGISTER || !base)) {
		register_set(registers, to, (base ? code->addr : 0) + (offset << 16));
		return ADDRESS_PART;
	}
	if (opcode == OP_ADDIS && from_known) {
		register_set(registers, to, registers->value[base] + (offset << 16));
		return ADDRESS_PART;
	}
	*addr = registers->value[base] + (opcode >= OP_LD ? offset & ~UINT64_C(3) : offset);
	if (opcode == OP_ADDI && from_known && to == TOC_REGISTER) {
		register_set(registers, to, *addr);
		return ADDRESS_PART;
	}
	if (opcode == OP_LMW) {
		registers->known = 0;
	} else if (!writes_no_register(word)) {
		register_forget(registers, to);
		if (opcode != OP_ADDI && opcode != OP_LWZ && (opcode != OP_LD || (word & 1)))
			register_forget(registers, base);
	}
	registers->known |= toc_known;
	return from_known && has_displacement(opcode) ? ADDRESS_WHOLE : ADDRESS_NONE;
}

const struct listing_rules ppc64_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.find_inline_data = find_inline_data,
	.follow_address = follow_address,
	.kept_by_calls = 0xffffc000 | 1U << TOC_REGISTER,
	.kept_always = 1U << TOC_REGISTER,
	.address_pool = ".toc",
};
