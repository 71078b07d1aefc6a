#include "arch-riscv/encoding.h"
#include "arch-riscv/riscv.h"
#include "formats/target/plt_rules.h"

#define ENTRY_SIZE 16
/* With landing pads, an entry starts with an auipc that writes no register. */
#define LANDING_PAD_SIZE 4

/* auipc t3,high; ld t3,low(t3); jalr t1,t3 */
static bool entry_at(const struct code *code, uint64_t got, struct plt_entry *out)
{
	struct riscv_insn first = riscv_read_at(code, 0);
	int64_t at = first.opcode == OP_AUIPC && !first.rd ? LANDING_PAD_SIZE : 0;
	struct riscv_insn high = riscv_read_at(code, at), load = riscv_read_at(code, at + 4),
			  jump = riscv_read_at(code, at + 8);

	(void)got;
	*out = (struct plt_entry){
		code->addr + (uint64_t)(at + riscv_immediate(high) + riscv_immediate(load)),
		ENTRY_SIZE,
	};
	return high.opcode == OP_AUIPC && riscv_is(load, KIND_LD) && load.rs1 == high.rd &&
	       jump.opcode == OP_JALR && jump.rs1 == load.rd;
}

const struct plt_rules riscv64_plt_rules = { ENTRY_SIZE, entry_at };
