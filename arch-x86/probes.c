/* Kprobes on x86-64 and i386. */
#include "arch-x86/encoding.h"
#include "arch-x86/x86.h"
#include "formats/target/probe_rules.h"

#define ENDBR_SIZE 4
#define SS 2
#define FS_PREFIX 0x64
#define GS_PREFIX 0x65
#define HLT 0xf4

static const char *why_not_base_opcode(const struct x86_encoding *insn)
{
	unsigned int extension = x86_opcode_extension(insn);

	switch (insn->opcode) {
	case 0xcc: /* int3 */
	case 0xcd: /* int */
	case 0xce: /* into */
	case 0xf1: /* int1 */
		return "a software interrupt";
	case 0x9a:
	case 0xea:
	case 0xcf: /* iret */
		return "a far branch";
	case 0x17: /* pop %ss */
	case 0x8e:
		return insn->opcode == 0x17 || extension == SS ? "a load of %ss" : NULL;
	case 0xff:
		if (extension == 3 || extension == 5)
			return "a far branch";
		return (extension == 2 || extension == 4) && insn->has_memory ?
			       "a branch through memory" :
			       NULL;
	default:
		return NULL;
	}
}

static const char *why_not_steppable(const struct code *code, bool long_mode)
{
	struct x86_encoding insn;

	if (!x86_split(code_ahead(code), long_mode, &insn))
		return "no valid instruction";
	if (insn.scheme != X86_LEGACY || insn.map > X86_MAP_0F)
		return NULL;
	if (insn.map == X86_MAP_BASE)
		return why_not_base_opcode(&insn);
	if (insn.opcode == 0x0b || insn.opcode == 0xb9 || insn.opcode == 0xff)
		return "an undefined-opcode trap";
	if (insn.opcode == 0x01 && !insn.has_memory && x86_opcode_extension(&insn) == 0)
		return "a virtualisation instruction";
	return NULL;
}

static const char *why_not_steppable_64(const struct code *code)
{
	return why_not_steppable(code, true);
}

static const char *why_not_steppable_32(const struct code *code)
{
	return why_not_steppable(code, false);
}

/* Unlike a kprobe, a uprobe may be on a branch through memory. */
static const char *why_no_uprobe(const struct code *code, bool long_mode)
{
	struct x86_encoding insn;

	if (!x86_split(code_ahead(code), long_mode, &insn))
		return "no valid instruction";
	if (insn.lock || (insn.segment && insn.segment != FS_PREFIX && insn.segment != GS_PREFIX))
		return "an instruction with a lock or segment prefix";
	if (insn.scheme != X86_LEGACY)
		return "a vector instruction, which many kernels refuse or take for another";
	if (insn.map == X86_MAP_BASE && insn.opcode == HLT)
		return "a privileged instruction";
	return insn.map == X86_MAP_BASE && insn.opcode != 0xff ? why_not_base_opcode(&insn) : NULL;
}

static const char *why_no_uprobe_64(const struct code *code)
{
	return why_no_uprobe(code, true);
}

static const char *why_no_uprobe_32(const struct code *code)
{
	return why_no_uprobe(code, false);
}

static uint64_t landing_pad(const struct code *code)
{
	return bytes_start_with(code_ahead(code), "\xf3\x0f\x1e\xfa", ENDBR_SIZE) ? ENDBR_SIZE : 0;
}

static const char *const registers_64[] = { "%ax",  "%dx",  "%cx",  "%bx", "%si",  "%di",
					    "%bp",  "%sp",  "%r8",  "%r9", "%r10", "%r11",
					    "%r12", "%r13", "%r14", "%r15" };

/* Before Linux 5.3, %sp is not the stack pointer of a trap that came from the kernel. */
static const char *const registers_32[] = { "%ax",    "%cx", "%dx", "%bx",
					    "$stack", "%bp", "%si", "%di" };

const struct probe_rules x86_64_probe_rules = {
	.registers = registers_64,
	.register_count = ARRAY_SIZE(registers_64),
	.other_registers = " ip flags cs ss orig_ax ",
	.program_counter = "%ip",
	.stack_pointer = 7,
	.argument_registers = { 5, 4, 1, 2, 8, 9 },
	.argument_register_count = 6,
	.fetches_stack_arguments = true,
	.largest_returned_record = 16,
	.entry_cfa = 8,
	.closed_areas = { TEXT_AREA("entry", "entry code") },
	.takes_ftrace_site = true,
	.has_variable_length = true,
	.command_line_size = 2048,
	.why_not_steppable = why_not_steppable_64,
	.why_no_uprobe = why_no_uprobe_64,
	.landing_pad = landing_pad,
};

static const struct probe_rules i386_program_rules = {
	.registers = registers_32,
	.register_count = ARRAY_SIZE(registers_32),
	.other_registers = " sp ip flags ",
	.program_counter = "%ip",
	.stack_pointer = 4,
	.argument_registers = { 0, 2 }, /* no argument is in one, but a result is in these */
	.entry_cfa = 4,
	.has_variable_length = true,
	.why_not_steppable = why_no_uprobe_32,
};

const struct probe_rules i386_probe_rules = {
	.registers = registers_32,
	.register_count = ARRAY_SIZE(registers_32),
	.other_registers = " sp ip flags cs ss ds es fs gs orig_ax ",
	.program_counter = "%ip",
	.stack_pointer = 4,
	.argument_registers = { 0, 2, 1 }, /* the kernel is built with -mregparm=3 */
	.argument_register_count = 3,
	.fetches_stack_arguments = true,
	.has_stack_linkage = true,
	.largest_returned_record = 8, /* and with -freg-struct-return */
	.entry_cfa = 4,
	.closed_areas = { TEXT_AREA("entry", "entry code") },
	.takes_ftrace_site = true,
	.has_variable_length = true,
	.command_line_size = 2048,
	.why_not_steppable = why_not_steppable_32,
	.for_programs = &i386_program_rules,
};
