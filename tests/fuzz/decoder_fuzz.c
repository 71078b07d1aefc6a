/* The first byte chooses an instruction set, and the rest is its code. */
#include "formats/target/spelling.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/objdump_listing.h"

static const char *const machines[] = { "x86_64", "i386",    "arm64", "arm",	"thumb",
					"s390x",  "ppc64le", "ppc64", "riscv64" };

static void check_position(struct disassembler *disassembler, const struct arch *arch,
			   struct code *code)
{
	struct insn_text text;
	struct insn insn, call;

	disassemble(disassembler, code, &insn, &text);
	if (!insn.size || insn.size > code_ahead(code).size)
		abort();
	if (insn.has_target && !insn.ends_pair && *text.mnemonic &&
	    strtoull(text.operands + text.address_at, NULL, 16) != insn.target)
		abort();
	code->addr += insn.size;
	if (arch->flow->call_before(code, &call) && call.flow != FLOW_CALL)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct disassembler *by_syntax[2][ARRAY_SIZE(machines)];
	struct disassembler **disassemblers = by_syntax[size % 2];
	size_t which = size ? data[0] % ARRAY_SIZE(machines) : 0;
	const struct arch *arch = arch_of_machine(machines[which]);
	struct code code = { bytes_from((struct bytes){ data, size }, 1), 0x1000, 0x1000,
			     word_in(machines[which], "s390x ppc64"),
			     word_in(machines[which], "thumb") };

	if (!disassemblers[which] && !succeeded(disassembler_create(arch, &disassemblers[which])))
		abort();
	if (size % 2)
		disassembler_use_intel(disassemblers[which]);
	while (code_ahead(&code).size)
		check_position(disassemblers[which], arch, &code);
	return 0;
}
