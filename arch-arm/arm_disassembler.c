#include "arch-arm/arm.h"
#include "formats/target/disassembler_rules.h"

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	return spell_with_capstone(disassembler, code->thumb ? ISA_THUMB : ISA_ARM,
				   bytes_slice(code_ahead(code), 0, insn->size), out);
}

const struct disassembler_rules arm_disassembler = { ISA_ARM, ", ", false, spell };
