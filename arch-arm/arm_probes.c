/*
 * Kprobes on 32-bit arm. The kernel has no single-stepping, and takes only the instructions that
 * it can emulate. They are little-endian whatever the order of data.
 */
#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"
#include "arch-arm/thumb_flow.h"
#include "formats/target/probe_rules.h"

/* The room that the trap leaves below the stack pointer for an emulated store. */
#define SPARE_STACK 64

static const char barrier[] = "a barrier or a change of processor state";
static const char coprocessor[] = "a coprocessor instruction or system call";
static const char division[] = "a division";
static const char exclusive_access[] = "an exclusive load or store";
static const char undefined[] = "an undefined-instruction trap";
static const char user_access[] = "an access to user memory";

static const struct atomic_pattern exclusive = { 0x0f9003f0, 0x01900390, 0x01800390, 16 };

static const char *why_not_transfer(uint32_t word, bool is_store, bool has_index, uint32_t offset)
{
	bool goes_down = insn_bits(word, 23, 2) == 2;

	if (!insn_bits(word, 24, 1) && insn_bits(word, 21, 1))
		return user_access;
	if (!is_store)
		return NULL;
	if (has_index ? insn_bits(word, 16, 4) == ARM_SP || insn_bits(word, 0, 4) == ARM_SP :
			insn_bits(word, 16, 4) == ARM_SP && goes_down && offset > SPARE_STACK)
		return "a store that may reach far below the stack pointer";
	return NULL;
}

static const char *why_not_data_processing(uint32_t word)
{
	uint32_t form = word & 0x0ff000f0;

	if ((word & 0x0f0000f0) == 0x01000090)
		return exclusive_access;
	if ((word & 0x0f0000f0) == 0x00000090) /* multiplies */
		return NULL;
	if ((word & 0x0e000090) == 0x00000090) /* halfwords and doublewords */
		return why_not_transfer(word, (word & 0x00100020) == 0x20, !insn_bits(word, 22, 1),
					insn_bits(word, 8, 4) << 4 | insn_bits(word, 0, 4));
	if ((word & 0x0f900080) == 0x01000000) {
		bool is_branch = form == 0x01200010 || form == 0x01200030;
		bool is_arithmetic = form == 0x01600010 || insn_bits(word, 4, 4) == 5;

		return is_branch || is_arithmetic || form == 0x01000000 ? NULL : barrier;
	}
	if ((word & 0x0fb00000) == 0x03200000) /* only the hints from nop to sev */
		return (word & 0x0fff00ff) <= 0x03200004 ? NULL : barrier;
	return (word & 0x0010f000) == 0x0010f000 ? "an exception return" : NULL;
}

static const char *why_not_arm(uint32_t word)
{
	if (insn_bits(word, 28, 4) > ARM_ALWAYS) {
		bool is_preload = (word & 0xfc300000) == 0xf4100000;

		return is_preload || insn_bits(word, 25, 3) == 5 ? NULL : barrier;
	}
	switch (insn_bits(word, 26, 2)) {
	case 0:
		return why_not_data_processing(word);
	case 1:
		if ((word & 0x02000010) != 0x02000010)
			return why_not_transfer(word, !insn_bits(word, 20, 1),
						insn_bits(word, 25, 1), insn_bits(word, 0, 12));
		if ((word & 0x0fd000f0) == 0x07100010)
			return division;
		return (word & 0x0ff000f0) == 0x07f000f0 ? undefined : NULL;
	case 2:
		return (word & 0x02400000) == 0x00400000 ? "a transfer of user registers" : NULL;
	default:
		return coprocessor;
	}
}

/* @word is two halfwords, the first on top. A 16-bit instruction matches on that alone. */
static const char *why_not_thumb(uint32_t word)
{
	static const struct {
		uint32_t mask, value;
		const char *what;
	} unsteppable[] = {
		{ 0xffe00000, 0xb6600000, barrier },
		{ 0xff000000, 0xbe000000, undefined },
		{ 0xfe000000, 0xde000000, undefined },
		{ 0xffe00000, 0xe8400000, exclusive_access },
		{ 0xffe000c0, 0xe8c00040, exclusive_access },
		{ 0xec000000, 0xec000000, coprocessor },
		{ 0xffe0d000, 0xf3808000, barrier },
		{ 0xfff0d000, 0xf3b08000, barrier },
		{ 0xffe0d000, 0xf3c08000, barrier },
		{ 0xffe0d000, 0xf7e08000, undefined },
		{ 0xfe800f00, 0xf8000e00, user_access },
		{ 0xffd000f0, 0xfb9000f0, division },
	};

	for (size_t i = 0; i < ARRAY_SIZE(unsteppable); i++) {
		if ((word & unsteppable[i].mask) == unsteppable[i].value)
			return unsteppable[i].what;
	}
	return NULL;
}

static const char *why_not_steppable(const struct code *code)
{
	struct bytes ahead = code_ahead(code);
	uint32_t word = (uint32_t)load_uint(ahead.data, MIN(ahead.size, 4), false);

	if (code->thumb)
		return why_not_thumb(word << 16 | word >> 16);
	if (code_is_in_atomic(code, false, &exclusive))
		return INSIDE_ATOMIC_SEQUENCE;
	return why_not_arm(word);
}

static bool is_predicated(const struct code *code)
{
	unsigned int condition;
	uint32_t word;

	if (code->thumb)
		return thumb_it_condition(code, &condition);
	return code_word_before(code, 0, false, &word) && insn_bits(word, 28, 4) < ARM_ALWAYS;
}

/* A Thumb kernel lists its sites with the low bit set. */
static uint64_t ftrace_call(const struct code *listed, uint64_t next_symbol_addr)
{
	(void)next_symbol_addr;
	return listed->addr & ~UINT64_C(1);
}

/* push {lr} and a bl come after the prologue. */
static bool shows_ftrace_site(const struct code *function)
{
	for (size_t at = 0; at + 8 <= function->bytes.size; at += 4) {
		if (load_u32(function->bytes.data + at, false) == 0xe52de004 &&
		    function->bytes.data[at + 7] == 0xeb)
			return true;
	}
	return false;
}

static const char *const registers[] = { "%r0", "%r1", "%r2",  "%r3", "%r4", "%r5", "%r6", "%r7",
					 "%r8", "%r9", "%r10", "%fp", "%ip", "%sp", "%lr" };

const struct probe_rules arm_probe_rules = {
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.other_registers = " pc cpsr ORIG_r0 ",
	.program_counter = "%pc",
	.stack_pointer = ARM_SP,
	.argument_registers = { 0, 1, 2, 3 },
	.argument_register_count = 4,
	.aligns_pairs = true,
	.largest_returned_record = 4,
	.closed_areas = {
		TEXT_AREA("entry", "entry code"),
		TEXT_AREA("irqentry", "interrupt entry code"),
		TEXT_AREA("idmap", "identity-mapped code"),
	},
	.has_literal_pools = true,
	.command_line_size = 1024,
	.why_not_steppable = why_not_steppable,
	.shows_ftrace_site = shows_ftrace_site,
	.ftrace_call = ftrace_call,
	.is_predicated = is_predicated,
};
