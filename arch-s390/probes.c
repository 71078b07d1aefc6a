/* Kprobes on s390x. */
#include "arch-s390/s390.h"
#include "formats/target/probe_rules.h"

static const struct {
	uint16_t mask, opcode; /* of the first halfword */
	const char *what;
} unsteppable[] = {
	{ 0xff00, 0x0000, "no valid instruction" },
	{ 0xff00, 0x0b00, "a change of addressing mode (bsm)" },
	{ 0xff00, 0x0c00, "a change of addressing mode (bassm)" },
	{ 0xff00, 0x4400, "an execute (ex)" },
	{ 0xff0f, 0xc600, "an execute (exrl)" },
	{ 0xff00, 0x8300, "a hypervisor call (diag)" },
	{ 0xff00, 0xac00, "a change of the system mask (stnsm)" },
	{ 0xff00, 0xad00, "a change of the system mask (stosm)" },
	{ 0xffff, 0xb98d, "a read of the PSW (epsw)" },
	{ 0xffff, 0x0101, "a program linkage (pr)" },
	{ 0xffff, 0xb218, "a program linkage (pc)" },
	{ 0xffff, 0xb228, "a program linkage (pt)" },
	{ 0xffff, 0xb240, "a program linkage (bakr)" },
	{ 0xffff, 0xb258, "a program linkage (bsg)" },
	{ 0xffff, 0xb25a, "a program linkage (bsa)" },
	{ 0xfffe, 0xe560, "the start of a transaction" },
	{ 0xffff, 0xb2f8, "the end of a transaction" },
};

static const char *why_not_steppable(const struct code *code)
{
	struct bytes ahead = code_ahead(code);
	uint16_t halfword = ahead.size >= 2 ? load_u16(ahead.data, true) : 0;

	for (size_t i = 0; i < ARRAY_SIZE(unsteppable); i++) {
		if ((halfword & unsteppable[i].mask) == unsteppable[i].opcode)
			return unsteppable[i].what;
	}
	return NULL;
}

/* brcl 0, which is a no-op, or brasl %r0. */
static bool shows_ftrace_site(const struct code *function)
{
	return bytes_start_with(function->bytes, "\xc0\x04", 2) ||
	       bytes_start_with(function->bytes, "\xc0\x05", 2);
}

static const char *const registers[] = { "%r0",	 "%r1",	 "%r2",	 "%r3", "%r4",	"%r5",
					 "%r6",	 "%r7",	 "%r8",	 "%r9", "%r10", "%r11",
					 "%r12", "%r13", "%r14", "%r15" };

const struct probe_rules s390x_probe_rules = {
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.other_registers = "",
	.stack_pointer = 15,
	.argument_registers = { 2, 3, 4, 5, 6 },
	.argument_register_count = 5,
	.fetches_stack_arguments = true,
	.widens_small_records = true,
	.entry_cfa = 160,
	.closed_areas = { TEXT_AREA("irqentry", "interrupt entry code") },
	.takes_ftrace_site = true,
	.refuses_exception_sites = true, /* only newer kernels do, and no image says which it is */
	.has_variable_length = true,
	.most_probes = 682, /* their instruction slots share one page */
	.command_line_size = 4096,
	.why_not_steppable = why_not_steppable,
	.shows_ftrace_site = shows_ftrace_site,
};
