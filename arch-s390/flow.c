/* Lengths and branches of z/Architecture. */
#include "arch-s390/s390.h"
#include "formats/target/decoding.h"

#define LINK_REGISTER 14
#define EPILOGUE_REACH 64

/* An offset in halfwords from the instruction itself: 16 or 32 bits from its third byte on. */
static uint64_t relative(const struct code *code, const uint8_t *at, unsigned int size)
{
	return displace(code->addr, load_uint(at + 2, size, true) << 1, 8 * size + 1);
}

/* A branch with an empty mask is a no-op, and the kernel's ftrace sites are such. */
static void apply_mask(struct insn *out, unsigned int mask, unsigned int always)
{
	if (mask & always)
		out->is_conditional = (mask & always) != always;
	else
		*out = (struct insn){ .size = out->size };
}

/* GCC may return through %r4, loaded from where %r14 was saved: lg %r4,N(%r15) or N(%r11). */
static bool r4_holds_return_address(const struct code *code)
{
	for (size_t distance = 6; distance <= EPILOGUE_REACH; distance += 2) {
		const uint8_t *at = code_behind(code, distance, 6);

		if (at && at[0] == 0xe3 && at[1] == 0x40 && at[5] == 0x04)
			return at[2] >> 4 == 15 || at[2] >> 4 == 11;
	}
	return false;
}

static void classify_short(const struct code *code, const uint8_t *at, struct insn *out)
{
	unsigned int first = at[1] >> 4, second = at[1] & 15;

	if (at[0] == 0x00) {
		out->flow = FLOW_TRAP;
		out->is_invalid = true;
	} else if (at[0] == 0x0a) {
		out->flow = FLOW_SYSTEM;
	} else if (!second) {
		return; /* a branch to %r0 is not taken */
	} else if (at[0] == 0x07) { /* bcr */
		bool returns =
			second == LINK_REGISTER || (second == 4 && r4_holds_return_address(code));

		out->flow = returns ? FLOW_RETURN : FLOW_JUMP;
		apply_mask(out, first, 15);
	} else if (at[0] == 0x05 || at[0] == 0x0c || at[0] == 0x0d) { /* balr, bassm, basr */
		out->flow = FLOW_CALL;
	} else if (at[0] == 0x06 || at[0] == 0x0b) { /* bctr, bsm */
		out->flow = FLOW_JUMP;
		out->is_conditional = at[0] == 0x06;
	}
}

static void set_conditional_jump(struct insn *out)
{
	out->flow = FLOW_JUMP;
	out->is_conditional = true;
}

static void set_conditional_target(struct insn *out, uint64_t target)
{
	insn_set_branch(out, FLOW_JUMP, target);
	out->is_conditional = true;
}

/* Opcodes a7, c0 and cc: the second byte is a register or mask, and the rest of the opcode. */
static void classify_relative(const struct code *code, const uint8_t *at, struct insn *out)
{
	uint64_t target = relative(code, at, out->size - 2u);
	unsigned int first = at[1] >> 4;

	switch (at[0] << 4 | (at[1] & 15)) {
	case 0xa74: /* brc */
	case 0xc04: /* brcl */
		insn_set_branch(out, FLOW_JUMP, target);
		apply_mask(out, first, 15);
		break;
	case 0xa75: /* bras, which with another register steps over a literal pool */
		insn_set_branch(out, first == LINK_REGISTER ? FLOW_CALL : FLOW_JUMP, target);
		break;
	case 0xc05: /* brasl */
		insn_set_branch(out, FLOW_CALL, target);
		break;
	case 0xa76: /* brct */
	case 0xa77: /* brctg */
	case 0xcc6: /* brcth */
		set_conditional_target(out, target);
		break;
	case 0xc00: /* larl */
		insn_set_operand(out, target);
		break;
	default:
		break;
	}
}

/* Opcodes e3, eb and ec, whose last byte is the rest of the opcode. */
static void classify_long(const struct code *code, const uint8_t *at, struct insn *out)
{
	unsigned int compare_mask = at[5] & 8 ? at[1] & 15 : at[4] >> 4;

	switch (at[0] << 8 | at[5]) {
	case 0xe346: /* bctg */
	case 0xeb44 ... 0xeb45: /* bxhg, bxleg */
		set_conditional_jump(out);
		break;
	case 0xe347: /* bic */
		out->flow = FLOW_JUMP;
		apply_mask(out, at[1] >> 4, 15);
		break;
	case 0xeb71: /* lpswey */
		out->flow = FLOW_RETURN;
		break;
	case 0xec44 ... 0xec45: /* brxhg, brxlg */
		set_conditional_target(out, relative(code, at, 2));
		break;
	case 0xec64 ... 0xec65: /* compare and branch relative */
	case 0xec76 ... 0xec77:
	case 0xec7c ... 0xec7f:
		insn_set_branch(out, FLOW_JUMP, relative(code, at, 2));
		apply_mask(out, compare_mask, 14);
		break;
	case 0xece4 ... 0xece5: /* compare and branch */
	case 0xecf6 ... 0xecf7:
	case 0xecfc ... 0xecff:
		out->flow = FLOW_JUMP;
		apply_mask(out, compare_mask, 14);
		break;
	default:
		break;
	}
}

static void classify(const struct code *code, const uint8_t *at, struct insn *out)
{
	switch (at[0]) {
	case 0x00 ... 0x0d:
		classify_short(code, at, out);
		break;
	case 0x45: /* bal */
	case 0x4d: /* bas */
		out->flow = FLOW_CALL;
		break;
	case 0x46: /* bct */
	case 0x86 ... 0x87: /* bxh, bxle */
		set_conditional_jump(out);
		break;
	case 0x47: /* bc */
		out->flow = FLOW_JUMP;
		apply_mask(out, at[1] >> 4, 15);
		break;
	case 0x84 ... 0x85: /* brxh, brxle */
		set_conditional_target(out, relative(code, at, 2));
		break;
	case 0x82: /* lpsw */
	case 0xb2: /* lpswe */
		if (at[0] == 0x82 || at[1] == 0xb2)
			out->flow = FLOW_RETURN;
		break;
	case 0xaf: /* mc, the kernel's BUG and WARN */
		out->flow = FLOW_TRAP;
		break;
	case 0xb9: /* bctgr */
		if (at[1] == 0x46 && (at[3] & 15))
			set_conditional_jump(out);
		break;
	case 0xa7:
	case 0xc0:
	case 0xcc:
		classify_relative(code, at, out);
		break;
	case 0xc4: /* load, store, compare, prefetch and execute relative long */
	case 0xc6:
		insn_set_operand(out, relative(code, at, 4));
		break;
	case 0xe3:
	case 0xeb ... 0xec:
		classify_long(code, at, out);
		break;
	default:
		break;
	}
}

static void decode(const struct code *code, struct insn *out)
{
	static const uint8_t sizes[] = { 2, 4, 4, 6 };
	const uint8_t *at = insn_begin(out, code, 2);

	if (at && insn_begin(out, code, sizes[at[0] >> 6]))
		classify(code, at, out);
}

static bool call_before(const struct code *code, struct insn *call)
{
	if (code->addr % 2)
		return false;
	if (call_of_size_before(decode, code, 6, call) ||
	    (call_of_size_before(decode, code, 4, call) && call->has_target))
		return true;
	return call_of_size_before(decode, code, 2, call) ||
	       call_of_size_before(decode, code, 4, call);
}

const struct flow_rules s390x_flow = { 2, decode, call_before };
