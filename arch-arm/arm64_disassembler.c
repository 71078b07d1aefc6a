#include "arch-arm/arm.h"
#include "formats/target/disassembler_rules.h"

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	return spell_with_capstone(disassembler, ISA_ARM64,
				   bytes_slice(code_ahead(code), 0, insn->size), out);
}

const struct disassembler_rules arm64_disassembler = { ISA_ARM64, ", ", true, spell };
