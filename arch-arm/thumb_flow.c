#include "arch-arm/thumb_flow.h"

#include "arch-arm/encoding.h"

#define IT_REACH 14 /* the IT itself and three wide instructions */
#define LONGEST_AMBIGUOUS_RUN 64

static uint8_t size_of(uint16_t first_half)
{
	return first_half >= 0xe800 ? 4 : 2;
}

/*
 * A halfword that cannot start a wide instruction must be the end of an instruction. From there on,
 * halfwords that can start one come in pairs, so counting them backward finds the boundaries.
 */
static bool starts_instruction(const struct code *code, size_t distance)
{
	size_t run = 0;

	for (; run < LONGEST_AMBIGUOUS_RUN; run++) {
		const uint8_t *at = code_behind(code, distance + 2 * run + 2, 2);

		if (!at || size_of(load_u16(at, false)) == 2)
			break;
	}
	return run % 2 == 0;
}

bool thumb_it_condition(const struct code *code, unsigned int *condition)
{
	for (size_t distance = 2; distance <= IT_REACH; distance += 2) {
		const uint8_t *at = code_behind(code, distance, distance);
		unsigned int state;
		size_t offset = 2;

		if (!at)
			return false;
		if (at[1] != 0xbf || !(at[0] & 15) || !starts_instruction(code, distance))
			continue;
		for (state = at[0]; offset < distance; state = (state & 0xe0) | (state << 1 & 0x1f))
			offset += size_of(load_u16(at + offset, false));
		*condition = state >> 4;
		return offset == distance && (state & 15);
	}
	return false;
}

static void classify_narrow(uint32_t half, uint64_t pc, struct insn *out)
{
	unsigned int source = insn_bits(half, 3, 4);

	if (half >> 8 == 0xdf) {
		out->flow = FLOW_SYSTEM;
	} else if (half >> 8 == 0xde || half >> 8 == 0xbe) { /* udf, bkpt */
		out->flow = FLOW_TRAP;
	} else if (half >> 12 == 0xd) {
		insn_set_branch(out, FLOW_JUMP, displace(pc, half << 1, 9));
		out->is_conditional = true;
	} else if (half >> 11 == 0x1c) {
		insn_set_branch(out, FLOW_JUMP, displace(pc, half << 1, 12));
	} else if ((half & 0xf500) == 0xb100) { /* cbz, cbnz */
		insn_set_branch(out, FLOW_JUMP,
				pc + (insn_bits(half, 9, 1) << 6 | insn_bits(half, 3, 5) << 1));
		out->is_conditional = true;
	} else if ((half & 0xff87) == 0x4780) { /* blx */
		out->flow = FLOW_CALL;
	} else if ((half & 0xff87) == 0x4700 || (half & 0xff87) == 0x4687) { /* bx, mov pc */
		out->flow = source == ARM_LR ? FLOW_RETURN : FLOW_JUMP;
	} else if ((half & 0xff87) == 0x4487) { /* add pc */
		out->flow = FLOW_JUMP;
	} else if (half >> 8 == 0xbd) { /* pop {..., pc} */
		out->flow = FLOW_RETURN;
	} else if (half >> 11 == 0x09 || half >> 11 == 0x14) { /* a literal, adr */
		insn_set_operand(out, (pc & ~UINT64_C(3)) + (insn_bits(half, 0, 8) << 2));
	}
}

static void classify_wide_branch(uint32_t word, uint64_t pc, struct insn *out)
{
	uint64_t far = (uint64_t)thumb_far_offset(word);

	if (word & 0x1000) {
		insn_set_branch(out, word & 0x4000 ? FLOW_CALL : FLOW_JUMP, pc + far);
	} else if (word & 0x4000) { /* blx, to ARM code */
		if (word & 1)
			out->is_invalid = true;
		else
			insn_set_branch(out, FLOW_CALL, (pc & ~UINT64_C(3)) + far);
	} else if (insn_bits(word, 22, 4) < ARM_ALWAYS) {
		insn_set_branch(out, FLOW_JUMP, pc + (uint64_t)thumb_conditional_offset(word));
		out->is_conditional = true;
	} else if ((word & 0xffffff00) == 0xf3de8f00) { /* subs pc, lr */
		out->flow = FLOW_RETURN;
	} else if ((word & 0xfff0f000) == 0xf7f0a000) { /* udf.w */
		out->flow = FLOW_TRAP;
	} else if ((word & 0xffe0f000) == 0xf7e08000) { /* hvc, smc */
		out->flow = FLOW_SYSTEM;
	}
}

static void find_wide_operand(uint32_t word, uint64_t pc, struct insn *out)
{
	bool adds = word & BIT(23);
	uint32_t offset;

	if ((word & 0xfe1f0000) == 0xf81f0000) { /* ldr and its narrower kin */
		offset = insn_bits(word, 0, 12);
	} else if ((word & 0xff7f0000) == 0xe95f0000 || (word & 0xff3f0e00) == 0xed1f0a00) {
		offset = insn_bits(word, 0, 8) << 2; /* ldrd, vldr */
	} else if ((word & 0xfbff8000) == 0xf20f0000 || (word & 0xfbff8000) == 0xf2af0000) {
		offset = thumb_immediate_field(word);
		adds = !adds; /* adr.w */
	} else {
		return;
	}
	pc &= ~UINT64_C(3);
	insn_set_operand(out, adds ? pc + offset : pc - offset);
}

static void classify_wide(uint32_t word, uint64_t pc, struct insn *out)
{
	bool loads_many = (word & 0xffd08000) == 0xe8908000 || (word & 0xffd08000) == 0xe9108000;

	if ((word & 0xf8008000) == 0xf0008000)
		classify_wide_branch(word, pc, out);
	else if ((word & 0xfff0ffe0) == 0xe8d0f000) /* tbb, tbh */
		out->flow = FLOW_JUMP;
	else if ((word & 0xffd0ffff) == 0xe810c000 || (word & 0xffd0ffff) == 0xe990c000) /* rfe */
		out->flow = FLOW_RETURN;
	else if (loads_many || (word & 0xff70f000) == 0xf850f000) /* ldm {..., pc}, ldr pc */
		out->flow = insn_bits(word, 16, 4) == ARM_SP ? FLOW_RETURN : FLOW_JUMP;
	find_wide_operand(word, pc, out);
}

void thumb_decode(const struct code *code, struct insn *out)
{
	const uint8_t *at = insn_begin(out, code, 2);
	unsigned int condition;
	uint16_t first;

	if (!at)
		return;
	first = load_u16(at, false);
	if (!insn_begin(out, code, size_of(first)))
		return;
	if (out->size == 2)
		classify_narrow(first, code->addr + 4, out);
	else
		classify_wide(thumb_load_wide(at), code->addr + 4, out);
	if (out->flow != FLOW_NEXT && thumb_it_condition(code, &condition))
		out->is_conditional = condition < ARM_ALWAYS;
}
