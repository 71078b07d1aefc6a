/* What a listing of RISC-V code must know: addresses made of two parts, and alternatives. */
#include "formats/target/listing_rules.h"

#include "arch-riscv/encoding.h"
#include "arch-riscv/riscv.h"

/* clang-format off */
static const struct site_format site_tables[] = {
	{ SITE_ALTERNATIVE, ".alternative", "__alt_start", "__alt_end", {
		{ 16, SITE_RELATIVE(0), { FIELD_LENGTH, 10, 2 },
		      SITE_RELATIVE(4), { FIELD_LENGTH, 10, 2 } },
		/* before Linux 6.3 */
		{ 36, SITE_POINTER(0, 8), { FIELD_LENGTH, 24, 8 },
		      SITE_POINTER(8, 8), { FIELD_LENGTH, 24, 8 } } } },
	{ SITE_CONSTANT, "runtime_*", NULL, NULL, { { 4, SITE_RELATIVE(0) } } },
};
/* clang-format on */

static bool adds_offset(struct riscv_insn insn)
{
	unsigned int width = insn_bits(insn.word, 12, 3);

	/* The other widths are those of vector accesses, which have no offset. */
	if (insn.opcode == OP_LOAD_FP || insn.opcode == OP_STORE_FP)
		return width >= 1 && width <= 4;
	/* A two-byte addition is a copy or a step, as the linker fills only the long form. */
	return insn.opcode == OP_LOAD || insn.opcode == OP_STORE ||
	       (riscv_is(insn, KIND_ADDI) && insn.size == 4);
}

static enum address_use follow_address(struct known_registers *registers, const struct code *code,
				       const struct insn *decoded, uint64_t *addr)
{
	struct riscv_insn insn = riscv_read_at(code, 0);
	bool completes = adds_offset(insn) && register_is_known(registers, insn.rs1);
	uint64_t offset = (uint64_t)riscv_immediate(insn);

	(void)decoded;
	if (insn.opcode == OP_AUIPC && insn.rd) {
		register_set(registers, insn.rd, code->addr + offset);
		return ADDRESS_PART;
	}
	*addr = registers->value[insn.rs1] + offset;
	register_forget(registers, riscv_destination(insn));
	return completes ? ADDRESS_WHOLE : ADDRESS_NONE;
}

const struct listing_rules riscv64_listing = {
	.site_tables = site_tables,
	.site_table_count = ARRAY_SIZE(site_tables),
	.word_directive = ".word",
	.has_unaligned_words = true,
	.ftrace_site_size = 8,
	.follow_address = follow_address,
	.kept_by_calls = 0x0ffc0300, /* s0 to s11 */
};
