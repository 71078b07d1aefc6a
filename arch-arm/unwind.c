/* User stacks of arm64, and of arm in both of its instruction sets. */
#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"
#include "formats/target/unwind_rules.h"

enum {
	X29 = 29,
	X30,
	XSP
};

#define THUMB_FP 7
#define OPAQUE ((struct stack_effect){ STACK_OPAQUE })

/* ldp, stp, ldr and str at SP. Of @mode, bit 0 writes SP back and bit 1 adds the offset first. */
static struct stack_effect a64_transfer(uint32_t insn, uint64_t slots, int64_t offset,
					unsigned int mode)
{
	bool is_vector = insn >> 26 & 1;

	return stack_transfers(insn >> 22 & 1, is_vector ? 0 : slots & ~BIT(XSP),
			       mode & 2 ? offset : 0, mode & 1 ? offset : 0);
}

static struct stack_effect arm64_effect(const struct code *code, struct bytes bytes)
{
	uint32_t insn = load_u32(bytes.data, false);
	unsigned int target = insn & 31, base = insn >> 5 & 31, second = insn >> 10 & 31;

	(void)code;
	if ((insn & 0xbf800000) == 0x91000000) { /* add or sub an immediate */
		int64_t value = (int64_t)(insn >> 10 & 0xfff) << (insn >> 22 & 1 ? 12 : 0);

		value = insn >> 30 & 1 ? -value : value;
		if (target == XSP)
			return base == XSP ? stack_moves(value) :
					     stack_resets((uint8_t)base, value);
		return target == X29 && base == XSP ? stack_sets_frame(X29, value) : stack_moves(0);
	}
	/* Add or subtract a register, a logical immediate, addvl: each may write SP. */
	if (target == XSP &&
	    ((insn & 0xbfe00000) == 0x8b200000 || (insn & 0xff800000) == 0x92000000 ||
	     (insn & 0xffa0f800) == 0x04205000))
		return OPAQUE;
	if (base != XSP)
		return stack_moves(0);
	if ((insn & 0x3a000000) == 0x28000000) { /* a pair */
		unsigned int scale = insn >> 26 & 1 ? 4U << (insn >> 30) : 4U << (insn >> 31);

		return a64_transfer(insn,
				    scale == 8 && target < second ? BIT(target) | BIT(second) : 0,
				    sign_extend(insn >> 15, 7) * scale, insn >> 23 & 3);
	}
	if ((insn & 0x3b200400) == 0x38000400) /* one register, with write-back */
		return a64_transfer(insn, insn >> 30 == 3 ? BIT(target) : 0,
				    sign_extend(insn >> 12, 9), insn >> 10 & 3);
	if ((insn & 0xff800000) == 0xf9000000)
		return a64_transfer(insn, BIT(target), (int64_t)(insn >> 10 & 0xfff) * 8, 2);
	return stack_moves(0);
}

static struct stack_effect push_or_pop(bool pops, uint32_t list)
{
	uint64_t slots = (list & ~BIT(ARM_PC)) | (list & BIT(ARM_PC) ? BIT(SLOT_PC) : 0);
	int64_t size = 4 * (int64_t)__builtin_popcount(list);

	return stack_transfers(pops, slots, pops ? 0 : -size, pops ? size : -size);
}

/* @target = @base + @value */
static struct stack_effect addition(unsigned int target, unsigned int base, int64_t value,
				    unsigned int frame_pointer)
{
	if (target == ARM_SP)
		return base == ARM_SP ? stack_moves(value) : stack_resets((uint8_t)base, value);
	if (target == frame_pointer && base == ARM_SP)
		return stack_sets_frame((uint8_t)target, value);
	return stack_moves(0);
}

/* The loads and stores at SP whose low 28 bits are the same in both instruction sets. */
static struct stack_effect shared_effect(uint32_t insn)
{
	if ((insn & 0x0fff0000) == 0x092d0000 || (insn & 0x0fff0000) == 0x08bd0000)
		return push_or_pop(insn >> 20 & 1, insn & 0xffff);
	if ((insn & 0x0fbf0e00) == 0x0d2d0a00) /* vpush */
		return stack_moves(-4 * (int64_t)(insn & 0xff));
	if ((insn & 0x0fbf0e00) == 0x0cbd0a00) /* vpop */
		return stack_moves(4 * (int64_t)(insn & 0xff));
	return (insn & 0x0e2f0000) == 0x082d0000 ? OPAQUE : stack_moves(0);
}

static struct stack_effect a32_effect(uint32_t insn)
{
	unsigned int target = insn >> 12 & 15, base = insn >> 16 & 15;
	int64_t value = arm_immediate(insn);

	if ((insn & 0x0fff0fff) == 0x052d0004 || (insn & 0x0fff0fff) == 0x049d0004)
		return push_or_pop(insn >> 20 & 1, 1U << target);
	if ((insn & 0x0fe00000) == 0x02800000 || (insn & 0x0fe00000) == 0x02400000)
		return addition(target, base, insn >> 23 & 1 ? value : -value, ARM_FP);
	if ((insn & 0x0fff0ff0) == 0x01a00000) /* mov */
		return addition(target, insn & 15, 0, ARM_FP);
	if (!(insn & 0x0c000000) && target == ARM_SP)
		return OPAQUE;
	/* Any other single load or store that writes SP back. */
	if (!(insn & 0x08000000) && base == ARM_SP &&
	    (insn & 0x04000000 || (insn & 0x02000090) == 0x90) && (insn & 0x01200000) != 0x01000000)
		return OPAQUE;
	return shared_effect(insn);
}

static struct stack_effect narrow_thumb_effect(uint32_t insn)
{
	unsigned int high_target = (insn >> 4 & 8) | (insn & 7);

	if ((insn & 0xf600) == 0xb400) {
		bool pops = insn >> 11 & 1;

		return push_or_pop(pops, (insn & 0xff) | (insn >> 8 & 1)
								 << (pops ? ARM_PC : ARM_LR));
	}
	if ((insn & 0xff00) == 0xb000)
		return stack_moves((int64_t)(insn & 0x7f) * (insn & 0x80 ? -4 : 4));
	if ((insn & 0xf800) == 0xa800)
		return addition(insn >> 8 & 7, ARM_SP, (int64_t)(insn & 0xff) * 4, THUMB_FP);
	if ((insn & 0xff00) == 0x4600)
		return addition(high_target, insn >> 3 & 15, 0, THUMB_FP);
	return (insn & 0xff00) == 0x4400 && high_target == ARM_SP ? OPAQUE : stack_moves(0);
}

static struct stack_effect wide_thumb_effect(uint32_t insn)
{
	unsigned int target = insn >> 8 & 15, base = insn >> 16 & 15;
	uint32_t field = thumb_immediate_field(insn);
	int64_t sign = insn >> 23 & 1 ? -1 : 1;

	if ((insn & 0xffff0fff) == 0xf84d0d04 || (insn & 0xffff0fff) == 0xf85d0b04)
		return push_or_pop(insn >> 20 & 1, 1U << (insn >> 12 & 15));
	if ((insn & 0xfbf08000) == 0xf2000000 || (insn & 0xfbf08000) == 0xf2a00000) /* addw, subw */
		return addition(target, base, sign * field, THUMB_FP);
	if (((insn & 0xfbe08000) == 0xf1000000 || (insn & 0xfbe08000) == 0xf1a00000) &&
	    (field < 0x100 || field >= 0x400))
		return addition(target, base,
				sign * (field < 0x100 ?
						field :
						rotate_right(0x80 | (field & 0x7f), field >> 7)),
				THUMB_FP);
	if (target == ARM_SP &&
	    ((insn & 0xf8008000) == 0xf0000000 || (insn & 0xfe000000) == 0xea000000))
		return OPAQUE;
	if ((insn & 0xfe8f0900) == 0xf80d0900) /* another load or store that writes SP back */
		return OPAQUE;
	return insn >> 28 == 0xe ? shared_effect(insn) : stack_moves(0);
}

static struct stack_effect arm_effect(const struct code *code, struct bytes bytes)
{
	if (!code->thumb)
		return a32_effect(load_u32(bytes.data, false));
	if (bytes.size == 2)
		return narrow_thumb_effect(load_u16(bytes.data, false));
	return wide_thumb_effect(thumb_load_wide(bytes.data));
}

#define NO SLOT_NONE

/* clang-format off */
static const uint8_t arm64_perf_slots[] = {
	EIGHT_SLOTS(0), EIGHT_SLOTS(8), EIGHT_SLOTS(16), EIGHT_SLOTS(24), SLOT_PC,
};

/* An arm64 kernel gives a 32-bit program's PC as register 32, and only lately as 15 too. */
static const uint8_t arm_perf_slots[] = {
	EIGHT_SLOTS(0), 8, 9, 10, 11, 12, ARM_SP, ARM_LR, SLOT_PC,
	NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, SLOT_PC,
};

const struct unwind_rules arm64_unwind_rules = {
	.perf_slots = arm64_perf_slots,
	.perf_count = ARRAY_SIZE(arm64_perf_slots),
	.sp = XSP,
	.link = X30,
	.dwarf_pc = 32,
	.callee_saved = SLOT_RANGE(19, X29),
	.code_is_little_endian = true,
	.address_bits = { 52, 48, 47, 42, 39 },
	.chain = { .slot = X29, .return_at = 8, .is_dependable = true },
	.signals = { {
		/* mov x8, #139; svc #0. The floating-point record follows the registers. */
		.codes = { { 4, 2, { 0xd2801168, 0xd4000001 } } },
		.registers_at = 312, .register_count = 32, .pc_at = 568,
		.witness = { WITNESS_MAGIC, 592, 0x46508001 },
	} },
	.stack_effect = arm64_effect,
};

/* mov r7, #number; svc #0: in ARM, and in Thumb with a wide or a narrow mov. */
#define SIGRETURN(number) {					\
	{ 4, 2, { 0xe3a07000 | (number), 0xef000000 } },	\
	{ 2, 3, { 0xf04f, 0x0700 | (number), 0xdf00 } },	\
	{ 2, 2, { 0x2700 | (number), 0xdf00 } },		\
}

const struct unwind_rules arm_unwind_rules = {
	.perf_slots = arm_perf_slots,
	.perf_count = ARRAY_SIZE(arm_perf_slots),
	.sp = ARM_SP,
	.link = ARM_LR,
	.dwarf_pc = ARM_PC,
	.callee_saved = SLOT_RANGE(4, ARM_FP),
	.has_thumb_bit = true,
	.returns_bypass_link = true,
	.code_is_little_endian = true,
	.chain = { .slot = ARM_FP, .return_at = 4 },
	.signals = {
		{ .codes = SIGRETURN(173), .registers_at = 160, .register_count = 15, .pc_at = 220 },
		{ .codes = SIGRETURN(119), .registers_at = 32, .register_count = 15, .pc_at = 92 },
	},
	.stack_effect = arm_effect,
};
/* clang-format on */
