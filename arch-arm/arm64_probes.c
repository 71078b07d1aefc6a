/* Kprobes on arm64. Its instructions are little-endian whatever the order of data. */
#include "arch-arm/arm.h"
#include "arch-arm/encoding.h"
#include "formats/target/probe_rules.h"

#define MRS_DAIF 0xd53b4220
/* With call ops, two words before a function hold a pointer, and are what the image lists. */
#define CALL_OPS_SIZE 8

/* The kernel also treats ldar and cas as the start of an exclusive sequence. */
static const struct atomic_pattern exclusive = { 0x3f400000, 0x08400000, 0x08000000, 32 };

static bool is_steppable_hint(unsigned int number)
{
	bool signs_pointer = number == 8 || number == 10 || (number >= 24 && number <= 27);
	bool is_bti = (number & ~6U) == 32;

	return number == 0 || number == 7 || signs_pointer || is_bti;
}

static const char *why_not_system(uint32_t word)
{
	if ((word & 0xff000000) == 0xd4000000)
		return "an exception-raising instruction";
	if ((word & 0xfff8f01f) == 0xd500401f || (word & 0xfff00000) == 0xd5100000)
		return "a write to a system register (msr)";
	if ((word & ~0x1fU) == MRS_DAIF)
		return "a read of the interrupt mask (mrs daif)";
	if ((word & 0xfffff01f) == 0xd503201f && !is_steppable_hint(insn_bits(word, 5, 7)))
		return "a hint such as yield or autiasp";
	/* Of the branches to a register, only br, blr and ret are simulated. */
	if ((word & 0xfe000000) == 0xd6000000 && (word & 0xff9ffc1f) != 0xd61f0000)
		return "an exception return or an authenticated branch";
	return NULL;
}

static const char *why_not_steppable(const struct code *code)
{
	uint32_t word;

	if (!code_word_before(code, 0, false, &word))
		return "no valid instruction";
	if ((word & 0x3f800000) == 0x08000000)
		return "an exclusive load or store";
	if ((word & 0xff000000) == 0xd8000000)
		return "a prefetch of a literal";
	if ((word & 0x3b200c00) == 0x19000400)
		return "part of a memory copy sequence";
	if (code_is_in_atomic(code, false, &exclusive))
		return "inside what the kernel takes for an atomic sequence";
	return why_not_system(word);
}

/* Of two patchable no-ops, the first saves the link register and the second is the call. */
static uint64_t ftrace_call(const struct code *listed, uint64_t next_symbol_addr)
{
	struct code first = *listed;
	uint32_t word;

	if (next_symbol_addr == listed->addr + CALL_OPS_SIZE)
		first.addr = next_symbol_addr;
	code_word_before(&first, 0, false, &word);
	if (insn_bits(word, 26, 6) == 0x25) /* bl _mcount */
		return first.addr;
	return first.addr + (word == A64_BTI_C ? 8 : 4);
}

static bool shows_ftrace_site(const struct code *function)
{
	static const char two_no_ops[] = "\x1f\x20\x03\xd5\x1f\x20\x03\xd5";
	uint32_t first;

	code_word_before(function, 0, false, &first);
	return bytes_start_with(bytes_from(function->bytes, first == A64_BTI_C ? 4 : 0), two_no_ops,
				strlen(two_no_ops));
}

static const char *const registers[] = { "%x0",	 "%x1",	 "%x2",	 "%x3",	 "%x4",	 "%x5",	 "%x6",
					 "%x7",	 "%x8",	 "%x9",	 "%x10", "%x11", "%x12", "%x13",
					 "%x14", "%x15", "%x16", "%x17", "%x18", "%x19", "%x20",
					 "%x21", "%x22", "%x23", "%x24", "%x25", "%x26", "%x27",
					 "%x28", "%x29", "%lr",	 "%sp" };

const struct probe_rules arm64_probe_rules = {
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.other_registers = " x30 pc pstate ",
	.program_counter = "%pc",
	.stack_pointer = 31,
	.argument_registers = { 0, 1, 2, 3, 4, 5, 6, 7 },
	.argument_register_count = 8,
	.has_result_register = true,
	.closed_areas = {
		TEXT_AREA("entry", "entry code"),
		TEXT_AREA("irqentry", "interrupt entry code"),
		TEXT_AREA("hyp", "hypervisor code"),
		TEXT_AREA("hyp_idmap", "hypervisor code"),
	},
	.refuses_exception_sites = true,
	.command_line_size = 2048,
	.why_not_steppable = why_not_steppable,
	.shows_ftrace_site = shows_ftrace_site,
	.ftrace_call = ftrace_call,
};
