/* User stacks of 64-bit powerpc, in either byte order. */
#include "arch-powerpc/powerpc.h"
#include "formats/target/unwind_rules.h"

enum {
	R0,
	R1,
	R31 = 31
};

static struct stack_effect ppc64_effect(const struct code *code, struct bytes bytes)
{
	uint32_t insn = load_u32(bytes.data, code->big_endian);
	uint8_t first = insn >> 21 & 31, base = insn >> 16 & 31;
	int64_t offset = sign_extend(insn & 0xfffc, 16);

	if ((insn & 0xffff0003) == 0xf8210001) /* stdu r1,N(r1) */
		return stack_moves(offset);
	if (insn >> 26 == 14 && first == R1) /* addi r1 */
		return base == R1 ? stack_moves(offset) : stack_resets(base, offset);
	if (insn == 0x7c3f0b78) /* mr r31,r1 */
		return stack_sets_frame(R31, 0);
	if ((insn & 0xfc1fffff) == 0x7c0803a6) /* mtlr */
		return (struct stack_effect){ .kind = STACK_SETS_LINK, .other = first };
	/* ld r1, stdux r1, mr r1 */
	if ((insn & 0xffe00003) == 0xe8200000 || (insn & 0xffff07fe) == 0x7c21016a ||
	    (insn & 0xfc1f07fe) == 0x7c010378)
		return (struct stack_effect){ STACK_OPAQUE };
	/* std: the link register reaches the stack by way of r0. */
	if ((insn & 0xfc1f0003) == 0xf8010000)
		return stack_transfers(false, BIT(first == R0 ? SLOT_HIGH_LINK : first), offset, 0);
	if ((insn & 0xfc1f0003) == 0xe8010000) /* ld */
		return stack_transfers(true, BIT(first), offset, 0);
	return stack_moves(0);
}

/* clang-format off */
static const uint8_t perf_slots[] = {
	EIGHT_SLOTS(0), EIGHT_SLOTS(8), EIGHT_SLOTS(16), EIGHT_SLOTS(24),
	SLOT_PC, SLOT_NONE, SLOT_NONE, SLOT_NONE, SLOT_HIGH_LINK,
};

const struct unwind_rules ppc64_unwind_rules = {
	.perf_slots = perf_slots,
	.perf_count = ARRAY_SIZE(perf_slots),
	.sp = R1,
	.link = SLOT_HIGH_LINK,
	.dwarf_high_link = 65,
	.callee_saved = SLOT_RANGE(14, R31),
	.saves_below_sp = true,
	.chain = { .slot = R1, .return_at = 16, .is_dependable = true, .kernel_adds_link = true },
	.signals = { {
		/* addi r1,r1,128; li r0,172; sc. The context points to the registers. */
		.codes = { { 4, 3, { 0x38210080, 0x380000ac, 0x44000002 } } },
		.registers_at = 360, .register_count = 37, .pc_at = 616,
		.witness = { WITNESS_POINTER, 352, 360 },
	} },
	.stack_effect = ppc64_effect,
};
/* clang-format on */
