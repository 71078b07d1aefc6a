/* Kprobes on RISC-V. */
#include "arch-riscv/encoding.h"
#include "arch-riscv/riscv.h"
#include "formats/target/probe_rules.h"

/* The architecture lets a reservation span 16 instructions. */
#define LONGEST_SEQUENCE 64
#define FUNCT5_LR 2
#define FUNCT5_SC 3
/* With call ops, two words before a function hold a pointer, and are what the image lists. */
#define CALL_OPS_SIZE 8

static bool is_atomic(struct riscv_insn insn, unsigned int funct5)
{
	return insn.opcode == OP_AMO && insn.word >> 27 == funct5 &&
	       insn_bits(insn.word, 13, 2) == 1;
}

/* Code cannot be read backwards, so an lr counts only if reading on from it arrives here. */
static bool is_in_atomic(const struct code *code)
{
	for (int64_t start = 0; start >= -LONGEST_SEQUENCE; start -= 2) {
		struct riscv_insn insn = riscv_read_at(code, start);
		int64_t at = start;

		if (!is_atomic(insn, FUNCT5_LR) || insn.rs2)
			continue;
		for (; at < 0 && !is_atomic(insn, FUNCT5_SC); insn = riscv_read_at(code, at))
			at += insn.size;
		if (!at)
			return true;
	}
	return false;
}

static const char *why_not_steppable(const struct code *code)
{
	struct riscv_insn insn = riscv_read_at(code, 0);

	if (!insn.word)
		return "no valid instruction";
	if (insn.word == RISCV_EBREAK || insn.word == RISCV_UNIMP)
		return "a trap";
	if (insn.opcode == OP_SYSTEM)
		return "a system instruction, such as an access to a control register";
	if (insn.opcode == OP_MISC_MEM)
		return "a fence or a cache operation";
	return is_in_atomic(code) ? INSIDE_ATOMIC_SEQUENCE : NULL;
}

/*
 * Linux 5.15 learnt auipc and branches, and 6.6 the two-byte jumps. Kernels of that age also took
 * a two-byte addiw for the call that has its encoding on RV32.
 */
static const char *simulator(const struct code *code)
{
	struct riscv_insn insn = riscv_read_at(code, 0);
	bool jumps = insn.opcode == OP_BRANCH || insn.opcode == OP_JAL || insn.opcode == OP_JALR;

	if (insn.size == 2)
		return jumps || insn.opcode == OP_IMM_32 ? "simulate_c_j" : NULL;
	return insn.opcode == OP_AUIPC || insn.opcode == OP_BRANCH ? "simulate_auipc" : NULL;
}

static uint64_t ftrace_call(const struct code *listed, uint64_t next_symbol_addr)
{
	bool is_padding = riscv_read_at(listed, 0).word == KIND_ADDI;

	return is_padding && next_symbol_addr == listed->addr + CALL_OPS_SIZE ? next_symbol_addr :
										listed->addr;
}

/* The kernel has no name for x0, which always reads as 0. */
static const char *const registers[] = { "\\0", "%ra", "%sp",  "%gp",  "%tp", "%t0", "%t1", "%t2",
					 "%s0", "%s1", "%a0",  "%a1",  "%a2", "%a3", "%a4", "%a5",
					 "%a6", "%a7", "%s2",  "%s3",  "%s4", "%s5", "%s6", "%s7",
					 "%s8", "%s9", "%s10", "%s11", "%t3", "%t4", "%t5", "%t6" };

const struct probe_rules riscv64_probe_rules = {
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.other_registers = " epc status badaddr cause orig_a0 ",
	.program_counter = "%epc",
	.stack_pointer = X_SP,
	.argument_registers = { 10, 11, 12, 13, 14, 15, 16, 17 },
	.argument_register_count = 8,
	.largest_returned_record = 16,
	.closed_areas = { TEXT_AREA("irqentry", "interrupt entry code") },
	/* Probes on ftrace went in Linux 6.10. Since 6.16 only the site's second half is ftrace's.
	 */
	.ftrace_site_takers = { "kprobe_ftrace_handler", "arch_ftrace_get_symaddr" },
	.ftrace_site_size = 8,
	.has_variable_length = true,
	.command_line_size = 1024,
	.why_not_steppable = why_not_steppable,
	.simulator = simulator,
	.ftrace_call = ftrace_call,
};
