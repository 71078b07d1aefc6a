/* Lengths and branches of RISC-V. */
#include "arch-riscv/encoding.h"
#include "arch-riscv/riscv.h"

#define SRET (IMM(0x102) | OP_SYSTEM)
#define MRET (IMM(0x302) | OP_SYSTEM)

/* t0 links the calls that must leave ra alone, such as ftrace's. */
static bool is_link(unsigned int number)
{
	return number == X_RA || number == X_T0;
}

/* A far call or jump is an auipc, and right after it a jalr that adds the low bits. */
static void classify_jalr(const struct code *code, struct riscv_insn jalr, struct insn *out)
{
	struct riscv_insn before = riscv_read_at(code, -4);

	out->flow = is_link(jalr.rd) ? FLOW_CALL : FLOW_JUMP;
	if (jalr.size == 4 && before.opcode == OP_AUIPC && jalr.rs1 && before.rd == jalr.rs1) {
		insn_set_branch(
			out, out->flow,
			code->addr - 4 +
				(uint64_t)(riscv_immediate(before) + riscv_immediate(jalr)));
		out->ends_pair = true;
	} else if (!jalr.rd && is_link(jalr.rs1)) {
		out->flow = FLOW_RETURN;
	}
}

static enum flow flow_of_system(uint32_t word)
{
	switch (word) {
	case RISCV_ECALL:
		return FLOW_SYSTEM;
	case RISCV_EBREAK:
	case RISCV_UNIMP:
		return FLOW_TRAP;
	case SRET:
	case MRET:
		return FLOW_RETURN;
	default:
		return FLOW_NEXT;
	}
}

static void decode(const struct code *code, struct insn *out)
{
	struct riscv_insn insn = riscv_read_at(code, 0);

	*out = (struct insn){ .size = insn.size, .is_invalid = !insn.word };
	switch (insn.opcode) {
	case OP_BRANCH:
		out->is_invalid = insn_bits(insn.word, 13, 2) == 1;
		out->is_conditional = !out->is_invalid;
		if (!out->is_invalid)
			insn_set_branch(out, FLOW_JUMP,
					code->addr + (uint64_t)riscv_immediate(insn));
		break;
	case OP_JAL:
		insn_set_branch(out, is_link(insn.rd) ? FLOW_CALL : FLOW_JUMP,
				code->addr + (uint64_t)riscv_immediate(insn));
		break;
	case OP_JALR:
		out->is_invalid = !riscv_is(insn, OP_JALR);
		if (!out->is_invalid)
			classify_jalr(code, insn, out);
		break;
	case OP_SYSTEM:
		out->flow = flow_of_system(insn.word);
		break;
	default:
		break;
	}
}

static bool call_before(const struct code *code, struct insn *call)
{
	return code->addr % 2 == 0 && (call_of_size_before(decode, code, 4, call) ||
				       call_of_size_before(decode, code, 2, call));
}

const struct flow_rules riscv64_flow = { 2, decode, call_before };
