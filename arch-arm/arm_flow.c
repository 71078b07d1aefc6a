/* Branches of 32-bit ARM. Since ARMv6 code is little-endian, whatever its data is. */
#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"
#include "arch-arm/thumb_flow.h"

#define MOV_LR_PC 0x01a0e00f

static void classify_unconditional(uint32_t word, uint64_t pc, struct insn *out)
{
	if (word >> 25 == 0x7d) /* blx, to Thumb code */
		insn_set_branch(out, FLOW_CALL,
				displace(pc, word << 2 | insn_bits(word, 24, 1) << 1, 26));
	else if ((word & 0xfe50ffff) == 0xf8100a00) /* rfe */
		out->flow = FLOW_RETURN;
}

/* Arithmetic or a move whose result goes to the PC. Comparisons and multiplies look alike. */
static bool computes_pc(uint32_t word)
{
	if ((word & 0x0c00f000) != 0x0000f000 || insn_bits(word, 23, 2) == 2)
		return false;
	return (word & BIT(25)) || !(word & 0x10);
}

static bool loads_pc(uint32_t word)
{
	return (word & 0x0c50f000) == 0x0410f000 && (word & 0x02000010) != 0x02000010;
}

static enum flow indirect_flow(uint32_t word)
{
	unsigned int base = insn_bits(word, 16, 4);

	if ((word & 0x0ffffff0) == 0x012fff30) /* blx */
		return FLOW_CALL;
	if ((word & 0x0ffffff0) == 0x012fff10 || (word & 0x0ffffff0) == 0x012fff20) /* bx, bxj */
		return (word & 15) == ARM_LR ? FLOW_RETURN : FLOW_JUMP;
	if ((word & 0x0e108000) == 0x08108000) /* ldm {..., pc} */
		return base == ARM_SP || base == ARM_FP || (word & BIT(22)) ? FLOW_RETURN :
									      FLOW_JUMP;
	if (loads_pc(word))
		return base == ARM_SP ? FLOW_RETURN : FLOW_JUMP;
	if (computes_pc(word)) /* mov pc, lr; with the S bit, the end of an exception */
		return (word & 0x0fffffff) == 0x01a0f00e || (word & BIT(20)) ? FLOW_RETURN :
									       FLOW_JUMP;
	if ((word & 0x0fffffff) == 0x0160006e) /* eret */
		return FLOW_RETURN;
	if (insn_bits(word, 24, 4) == 15 || (word & 0x0fd000f0) == 0x01400070) /* svc, hvc, smc */
		return FLOW_SYSTEM;
	if ((word & 0x0ff000f0) == 0x07f000f0 || (word & 0x0ff000f0) == 0x01200070) /* udf, bkpt */
		return FLOW_TRAP;
	return FLOW_NEXT;
}

static void find_operand(uint32_t word, uint64_t pc, struct insn *out)
{
	uint32_t offset = word & 0xff;

	if ((word & 0x0f2f0000) == 0x050f0000) { /* ldr, ldrb */
		offset = word & 0xfff;
	} else if ((word & 0x0f6f0090) == 0x014f0090 && (word & 0x60)) { /* ldrh, ldrd */
		offset = insn_bits(word, 8, 4) << 4 | (word & 15);
	} else if ((word & 0x0f3f0e00) == 0x0d1f0a00) { /* vldr */
		offset <<= 2;
	} else if ((word & 0x0fff0000) == 0x028f0000 || (word & 0x0fff0000) == 0x024f0000) {
		offset = arm_immediate(word); /* adr */
	} else {
		return;
	}
	insn_set_operand(out, word & BIT(23) ? pc + offset : pc - offset);
}

/* Before blx existed, an indirect call was a jump that followed "mov lr, pc". */
static bool link_was_set(const struct code *code)
{
	const uint8_t *before = code_behind(code, 4, 4);

	return before && (load_u32(before, false) & 0x0fffffff) == MOV_LR_PC;
}

static void arm_decode(const struct code *code, struct insn *out)
{
	const uint8_t *at = insn_begin(out, code, 4);
	uint64_t pc = code->addr + 8;
	uint32_t word;

	if (!at)
		return;
	word = load_u32(at, false);
	if (word >> 28 == 15) {
		classify_unconditional(word, pc, out);
		return;
	}
	if (insn_bits(word, 25, 3) == 5) {
		insn_set_branch(out, word & BIT(24) ? FLOW_CALL : FLOW_JUMP,
				displace(pc, word << 2, 26));
	} else {
		out->flow = indirect_flow(word);
		if (out->flow == FLOW_JUMP && link_was_set(code))
			out->flow = FLOW_CALL;
		find_operand(word, pc, out);
	}
	out->is_conditional = out->flow != FLOW_NEXT && word >> 28 != ARM_ALWAYS;
}

static void decode(const struct code *code, struct insn *out)
{
	if (code->thumb)
		thumb_decode(code, out);
	else
		arm_decode(code, out);
	out->target &= UINT32_MAX;
	out->operand_addr &= UINT32_MAX;
}

static bool call_before(const struct code *code, struct insn *call)
{
	if (code->addr % (code->thumb ? 2 : 4))
		return false;
	return call_of_size_before(decode, code, 4, call) ||
	       (code->thumb && call_of_size_before(decode, code, 2, call));
}

const struct flow_rules arm_flow = { 2, decode, call_before };
