/* Branches of A64, whose code is little-endian whatever its data is. */
#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"

/* An offset in words, of @width bits from bit @low. */
static uint64_t relative(uint64_t addr, uint32_t word, unsigned int low, unsigned int width)
{
	return displace(addr, (uint64_t)insn_bits(word, low, width) << 2, width + 2);
}

/* br, blr, ret, eret and drps, each also with pointer authentication. */
static void classify_register_branch(uint32_t word, struct insn *out)
{
	switch (insn_bits(word, 21, 3)) {
	case 0:
		out->flow = FLOW_JUMP;
		break;
	case 1:
		out->flow = FLOW_CALL;
		break;
	case 2:
	case 4 ... 5:
		out->flow = FLOW_RETURN;
		break;
	default:
		break;
	}
}

static void decode(const struct code *code, struct insn *out)
{
	const uint8_t *at = insn_begin(out, code, 4);
	uint64_t addr = code->addr;
	uint32_t word;

	if (!at)
		return;
	word = load_u32(at, false);
	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		insn_set_branch(out, word >> 31 ? FLOW_CALL : FLOW_JUMP,
				relative(addr, word, 0, 26));
	} else if (word >> 24 == 0x54) { /* b.cond, bc.cond */
		insn_set_branch(out, FLOW_JUMP, relative(addr, word, 5, 19));
		out->is_conditional = (word & 15) < 14;
	} else if ((word & 0x7c000000) == 0x34000000) { /* cbz, tbz */
		insn_set_branch(out, FLOW_JUMP, relative(addr, word, 5, word & BIT(25) ? 14 : 19));
		out->is_conditional = true;
	} else if ((word & 0xfe1f0000) == 0xd61f0000) {
		classify_register_branch(word, out);
	} else if ((word & 0xffe0001c) == 0xd4000000) { /* svc, hvc, smc */
		out->flow = FLOW_SYSTEM;
	} else if (word >> 21 == 0x6a1 || word >> 21 == 0x6a2 || word >> 16 == 0) {
		out->flow = FLOW_TRAP; /* brk, hlt, udf */
	} else if ((word & 0x1f000000) == 0x10000000) {
		insn_set_operand(out, a64_adr_result(word, addr));
	} else if ((word & 0x3b000000) == 0x18000000) { /* a literal */
		insn_set_operand(out, relative(addr, word, 5, 19));
	}
}

static bool call_before(const struct code *code, struct insn *call)
{
	return code->addr % 4 == 0 && call_of_size_before(decode, code, 4, call);
}

const struct flow_rules arm64_flow = { 4, decode, call_before };
