/* Lengths and branches of the Power ISA, whose code has the byte order of its data. */
#include "arch-powerpc/encoding.h"
#include "arch-powerpc/powerpc.h"
#include "formats/target/decoding.h"

#define LINKS 1u
#define ABSOLUTE 2u

static bool tests_something(uint32_t word)
{
	return (insn_bits(word, 21, 5) & 0x14) != 0x14;
}

static void set_direct(uint32_t word, uint64_t addr, unsigned int width, struct insn *out)
{
	uint64_t target = displace(word & ABSOLUTE ? 0 : addr, word & ~3u, width);

	/* To "call" the next instruction is how code reads its own address. */
	insn_set_branch(out, (word & LINKS) && target != addr + 4 ? FLOW_CALL : FLOW_JUMP, target);
}

static void set_indirect(uint32_t word, enum flow without_link, struct insn *out)
{
	out->flow = word & LINKS ? FLOW_CALL : without_link;
	out->is_conditional = tests_something(word);
}

static void classify_opcode_19(uint32_t word, uint64_t addr, struct insn *out)
{
	if (insn_bits(word, 1, 5) == 2) { /* addpcis */
		uint32_t high = (word & 0xffc1) | insn_bits(word, 16, 5) << 1;

		insn_set_operand(out, displace(addr + 4, high << 16, 32));
		return;
	}
	switch (insn_bits(word, 1, 10)) {
	case 16: /* bclr */
		set_indirect(word, FLOW_RETURN, out);
		break;
	case 528: /* bcctr */
	case 560: /* bctar */
		set_indirect(word, FLOW_JUMP, out);
		break;
	case 18: /* rfid */
	case 50: /* rfi */
	case 82: /* rfscv */
	case 146: /* rfebb */
	case 274: /* hrfid */
	case 306: /* urfid */
		out->flow = FLOW_RETURN;
		break;
	default:
		break;
	}
}

static void set_trap(uint32_t word, struct insn *out)
{
	unsigned int conditions = insn_bits(word, 21, 5);

	if (!conditions)
		return;
	out->flow = FLOW_TRAP;
	out->is_conditional = conditions != 31;
}

static void decode_prefixed(const struct code *code, uint32_t prefix, struct insn *out)
{
	const uint8_t *at = insn_begin(out, code, 8);
	bool is_relative_load_or_store = (prefix & 0x01900000) == 0x00100000;

	if (at && is_relative_load_or_store) {
		uint64_t high = insn_bits(prefix, 0, 18);
		uint32_t low = load_u32(at + 4, code->big_endian) & 0xffff;

		insn_set_operand(out, displace(code->addr, high << 16 | low, 34));
	}
}

static void decode(const struct code *code, struct insn *out)
{
	const uint8_t *at = insn_begin(out, code, 4);
	uint32_t word;

	if (!at)
		return;
	word = load_u32(at, code->big_endian);
	switch (word >> 26) {
	case 0:
		out->is_invalid = word != 0x200; /* attn */
		break;
	case PREFIX_OPCODE:
		decode_prefixed(code, word, out);
		break;
	case 2 ... 3: /* tdi, twi */
		set_trap(word, out);
		break;
	case 16: /* bc */
		set_direct(word, code->addr, 16, out);
		out->is_conditional = tests_something(word);
		break;
	case 17: /* sc, scv */
		out->flow = FLOW_SYSTEM;
		break;
	case 18: /* b */
		set_direct(word, code->addr, 26, out);
		break;
	case 19:
		classify_opcode_19(word, code->addr, out);
		break;
	case 31: /* tw, td */
		if (insn_bits(word, 1, 10) == 4 || insn_bits(word, 1, 10) == 68)
			set_trap(word, out);
		break;
	default:
		break;
	}
}

static bool call_before(const struct code *code, struct insn *call)
{
	return code->addr % 4 == 0 && call_of_size_before(decode, code, 4, call);
}

const struct flow_rules ppc64_flow = { 4, decode, call_before };
