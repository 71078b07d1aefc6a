/* User stacks of RISC-V. */
#include "arch-riscv/encoding.h"
#include "arch-riscv/riscv.h"
#include "formats/target/unwind_rules.h"

static struct stack_effect riscv64_effect(const struct code *code, struct bytes bytes)
{
	struct riscv_insn insn = riscv_read(bytes);
	int64_t offset = riscv_immediate(insn);
	bool jumps = insn.opcode == OP_JAL || insn.opcode == OP_JALR;

	(void)code;
	if (riscv_is(insn, KIND_ADDI) && insn.rd == X_SP)
		return insn.rs1 == X_SP ? stack_moves(offset) : stack_resets(insn.rs1, offset);
	/* A call through t0 goes to shared code that makes the frame, as with -msave-restore. */
	if (riscv_destination(insn) == X_SP || (jumps && insn.rd == X_T0))
		return (struct stack_effect){ STACK_OPAQUE };
	if (insn.opcode == OP_JALR && !insn.rd && insn.rs1 == X_T0)
		return (struct stack_effect){ .kind = STACK_SETS_LINK, .other = X_T0 };
	if (riscv_is(insn, KIND_ADDI) && insn.rd == X_RA && !offset)
		return (struct stack_effect){ .kind = STACK_SETS_LINK, .other = insn.rs1 };
	if (insn.rs1 != X_SP)
		return stack_moves(0);
	if (riscv_is(insn, KIND_ADDI) && insn.rd == X_S0)
		return stack_sets_frame(X_S0, offset);
	if (riscv_is(insn, KIND_SD))
		return stack_transfers(false, BIT(insn.rs2), offset, 0);
	if (riscv_is(insn, KIND_LD))
		return stack_transfers(true, BIT(insn.rd), offset, 0);
	return stack_moves(0);
}

/* clang-format off */
/* The program counter takes the place of x0. */
static const uint8_t perf_slots[] = {
	SLOT_PC, 1, 2, 3, 4, 5, 6, 7, EIGHT_SLOTS(8), EIGHT_SLOTS(16), EIGHT_SLOTS(24),
};

const struct unwind_rules riscv64_unwind_rules = {
	.perf_slots = perf_slots,
	.perf_count = ARRAY_SIZE(perf_slots),
	.sp = X_SP,
	.link = X_RA,
	.callee_saved = SLOT_RANGE(X_S0, X_S1) | SLOT_RANGE(X_S2, X_S11),
	.code_is_little_endian = true,
	.chain = { .slot = X_S0, .link_below = 16, .return_at = 8 },
	.signals = { {
		/* li a7,139; ecall. The registers follow the siginfo and the head of the context. */
		.codes = { { 4, 2, { 0x08b00893, RISCV_ECALL } } },
		.registers_at = 304, .register_count = 32, .pc_at = 304,
		/* The saved SP is just past the frame, unless that holds vector registers too. */
		.witness = { WITNESS_POINTER, 320, 1088 },
	} },
	.stack_effect = riscv64_effect,
};
/* clang-format on */
