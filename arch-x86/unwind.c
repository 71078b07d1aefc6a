/* User stacks of x86-64 and i386. */
#include "arch-x86/x86.h"
#include "formats/base/cursor.h"
#include "formats/target/unwind_rules.h"

enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15,
	RIP
};
enum {
	EAX,
	ECX,
	EDX,
	EBX,
	ESP,
	EBP,
	ESI,
	EDI,
	EIP
};

#define NO SLOT_NONE

/* Instructions number the registers as i386's DWARF does. */
static uint8_t slot_of_encoding(unsigned int number, int word)
{
	static const uint8_t wide[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };

	return word == 8 && number < 8 ? wide[number] : (uint8_t)number;
}

static struct stack_effect modrm_effect(uint8_t opcode, uint8_t rex, struct cursor *rest, int word)
{
	uint8_t modrm = cursor_u8(rest);
	unsigned int operation = modrm >> 3 & 7, reg = operation | (rex & 4U) << 1;
	unsigned int rm = modrm >= 0xc0 ? (modrm & 7U) | (rex & 1U) << 3 : NO;
	unsigned int target = opcode & 2 || opcode == 0x8d ? reg : rm;
	unsigned int source = opcode & 2 ? rm : reg;
	bool is_move = opcode == 0x89 || opcode == 0x8b;

	if (opcode == 0x81 || opcode == 0x83) {
		size_t width = opcode == 0x81 ? 4 : 1;
		int64_t value = sign_extend(cursor_uint(rest, width), 8 * (unsigned int)width);

		if (rm != ESP || operation == 7)
			return stack_moves(0);
		if (operation == 0 || operation == 5)
			return stack_moves(operation ? -value : value);
		return (struct stack_effect){ STACK_OPAQUE };
	}
	if (opcode == 0xff)
		return stack_moves(operation == 6 ? -word : 0);
	if (is_move && target == EBP && source == ESP)
		return stack_sets_frame(slot_of_encoding(EBP, word), 0);
	if (is_move && target == ESP && source == EBP)
		return stack_resets(slot_of_encoding(EBP, word), 0);
	return (struct stack_effect){ target == ESP ? STACK_OPAQUE : STACK_PLAIN };
}

static struct stack_effect effect_of(struct bytes bytes, int word)
{
	struct cursor rest = cursor_over(bytes, false);
	uint8_t opcode = cursor_u8(&rest), rex = 0;
	struct stack_effect effect;

	if (opcode == 0xf2 || opcode == 0xf3)
		opcode = cursor_u8(&rest);
	if (word == 8 && opcode >> 4 == 4) {
		rex = opcode;
		opcode = cursor_u8(&rest);
	}
	switch (opcode) {
	case 0x50 ... 0x57: /* push */
	case 0x58 ... 0x5f: /* pop */
		return stack_transfers(opcode & 8,
				       BIT(slot_of_encoding((opcode & 7U) | (rex & 1U) << 3, word)),
				       opcode & 8 ? 0 : -word, opcode & 8 ? word : -word);
	case 0x68: /* push an immediate, or the flags */
	case 0x6a:
	case 0x9c:
		return stack_moves(-word);
	case 0x8f: /* pop to memory, or the flags */
	case 0x9d:
		return stack_moves(word);
	case 0xc3: /* ret */
		return stack_transfers(true, BIT(SLOT_PC), 0, word);
	case 0xc9: /* leave */
		effect = stack_transfers(true, BIT(slot_of_encoding(EBP, word)), 0, word);
		effect.starts_from_other = true;
		effect.other = slot_of_encoding(EBP, word);
		return effect;
	case 0x60 ... 0x61: /* pusha, popa, xchg with SP, ret N, enter */
	case 0x94:
	case 0xc2:
	case 0xc8:
		return (struct stack_effect){ STACK_OPAQUE };
	}
	/* Arithmetic between registers or with an immediate, mov, lea, and the group with push. */
	if ((opcode < 0x38 && (opcode & 5) == 1) || opcode == 0x81 || opcode == 0x83 ||
	    opcode == 0x89 || opcode == 0x8b || opcode == 0x8d || opcode == 0xff)
		return modrm_effect(opcode, rex, &rest, word);
	return stack_moves(0);
}

static struct stack_effect x86_64_effect(const struct code *code, struct bytes bytes)
{
	(void)code;
	return effect_of(bytes, 8);
}

static struct stack_effect i386_effect(const struct code *code, struct bytes bytes)
{
	(void)code;
	return effect_of(bytes, 4);
}

/* clang-format off */
static const uint8_t x86_64_perf_slots[] = {
	RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, SLOT_PC, NO, NO, NO, NO, NO, NO, NO,
	R8, R9, R10, R11, R12, R13, R14, R15,
};
static const uint8_t x86_64_context[] = {
	R8, R9, R10, R11, R12, R13, R14, R15, RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP,
};
static const uint8_t i386_perf_slots[] = { EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP, SLOT_PC };
static const uint8_t i386_context[] = { EDI, ESI, EBP, ESP, EBX, EDX, ECX, EAX };

const struct unwind_rules x86_64_unwind_rules = {
	.perf_slots = x86_64_perf_slots,
	.perf_count = ARRAY_SIZE(x86_64_perf_slots),
	.sp = RSP,
	.link = SLOT_NONE,
	.dwarf_pc = RIP,
	.callee_saved = BIT(RBX) | BIT(RBP) | SLOT_RANGE(R12, R15),
	.chain = { .slot = RBP, .return_at = 8, .is_at_frame_top = true },
	.signals = { {
		/* mov $15, %rax or %eax; syscall */
		.codes = { { 1, 9, { 0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05 } },
			   { 1, 7, { 0xb8, 15, 0, 0, 0, 0x0f, 0x05 } } },
		.registers_at = 40, .register_count = 16, .slots = x86_64_context, .pc_at = 168,
	} },
	.stack_effect = x86_64_effect,
};

const struct unwind_rules i386_unwind_rules = {
	.perf_slots = i386_perf_slots,
	.perf_count = ARRAY_SIZE(i386_perf_slots),
	.sp = ESP,
	.link = SLOT_NONE,
	.dwarf_pc = EIP,
	.callee_saved = BIT(EBX) | SLOT_RANGE(EBP, EDI),
	.chain = { .slot = EBP, .return_at = 4, .is_at_frame_top = true },
	.signals = { {
		/* mov $173, %eax; int $0x80. The handler's second argument points just past them. */
		.codes = { { 1, 7, { 0xb8, 173, 0, 0, 0, 0xcd, 0x80 } } },
		.registers_at = 176, .register_count = 8, .slots = i386_context, .pc_at = 216,
		.witness = { WITNESS_POINTER, 4, 12 },
	}, {
		/* pop %eax; mov $119, %eax; int $0x80. SP is saved twice. */
		.codes = { { 1, 8, { 0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80 } } },
		.registers_at = 20, .register_count = 8, .slots = i386_context, .pc_at = 60,
		.witness = { WITNESS_COPY, 32, 72 },
	} },
	.stack_effect = i386_effect,
};
/* clang-format on */
