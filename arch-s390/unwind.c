/* User stacks of s390x. */
#include "arch-s390/s390.h"
#include "formats/target/unwind_rules.h"

enum {
	R11 = 11,
	R14 = 14,
	R15
};

/* The instructions of six bytes with a base register and a 20-bit displacement. */
static struct stack_effect long_displacement_effect(const uint8_t *insn)
{
	unsigned int first = insn[1] >> 4, last = insn[1] & 15, base = insn[2] >> 4;
	int64_t offset =
		sign_extend((uint64_t)insn[4] << 12 | (load_u16(insn + 2, true) & 0xfff), 20);
	uint64_t slots = first <= last ? SLOT_RANGE(first, last) : 0;
	struct stack_effect effect;

	switch (insn[0] << 8 | insn[5]) {
	case 0xeb24: /* stmg */
		return stack_transfers(false, base == R15 ? slots : 0, offset, 0);
	case 0xe324: /* stg */
		return stack_transfers(false, base == R15 && !last ? BIT(first) : 0, offset, 0);
	case 0xeb04: /* lmg */
		if (last != R15)
			return base == R15 ? stack_transfers(true, slots, offset, 0) :
					     stack_moves(0);
		/* The ABI keeps register N at 8 * N from the caller's SP. */
		effect = stack_transfers(true, slots, offset, offset - 8 * (int64_t)first);
		effect.starts_from_other = base != R15;
		effect.other = (uint8_t)base;
		return effect;
	case 0xe371: /* lay */
		if (first == R15 && base == R15 && !last)
			return stack_moves(offset);
		break;
	case 0xe304: /* lg */
		if (first != R15 && base == R15 && !last)
			return stack_transfers(true, BIT(first), offset, 0);
		break;
	default:
		return stack_moves(0);
	}
	return (struct stack_effect){ first == R15 ? STACK_OPAQUE : STACK_PLAIN };
}

static struct stack_effect s390x_effect(const struct code *code, struct bytes bytes)
{
	uint16_t opcode = load_u16(bytes.data, true);

	(void)code;
	if (opcode == 0xa7fb) /* aghi %r15 */
		return stack_moves(sign_extend(load_u16(bytes.data + 2, true), 16));
	if (opcode == 0xc2f8) /* agfi %r15 */
		return stack_moves(sign_extend(load_u32(bytes.data + 2, true), 32));
	if (opcode == 0xb904 && bytes.data[3] == (R11 << 4 | R15)) /* lgr %r11,%r15 */
		return stack_sets_frame(R11, 0);
	/* Register operations, ldgr's inverse among them, and la. */
	if (((opcode >> 8 == 0xb9 || opcode == 0xb3cd) && bytes.data[3] >> 4 == R15) ||
	    opcode >> 4 == 0x41f)
		return (struct stack_effect){ STACK_OPAQUE };
	return bytes.size == 6 ? long_displacement_effect(bytes.data) : stack_moves(0);
}

/* clang-format off */
/*
 * Leaf functions may save registers in floating-point ones. DWARF numbers the even ones of those
 * first.
 */
static const uint8_t perf_slots[] = {
	EIGHT_SLOTS(0), EIGHT_SLOTS(8),
	16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31,
	SLOT_NONE, SLOT_PC,
};

const struct unwind_rules s390x_unwind_rules = {
	.perf_slots = perf_slots,
	.perf_count = ARRAY_SIZE(perf_slots),
	.sp = R15,
	.link = R14,
	.dwarf_pc = 65,
	.callee_saved = SLOT_RANGE(6, 13) | SLOT_RANGE(24, 31),
	.cfa_to_sp = -160,
	.chain = { .slot = R15, .return_at = 112, .self_at = 120, .is_dependable = true },
	.signals = { {
		/* svc 119. The context points to the registers. */
		.codes = { { 2, 1, { 0x0a77 } } },
		.registers_at = 192, .register_count = 16, .pc_at = 184,
		.witness = { WITNESS_POINTER, 168, 176 },
	}, {
		/* svc 173. The back chain is the saved SP. */
		.codes = { { 2, 1, { 0x0aad } } },
		.registers_at = 352, .register_count = 16, .pc_at = 344,
		.witness = { WITNESS_COPY, 0, 472 },
	} },
	.stack_effect = s390x_effect,
};
/* clang-format on */
