#include "arch-x86/x86.h"
#include "formats/target/disassembler_rules.h"

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	return spell_with_capstone(disassembler, ISA_X86_64,
				   bytes_slice(code_ahead(code), 0, insn->size), out);
}

const struct disassembler_rules x86_64_disassembler = { ISA_X86_64, ",", false, spell };

static bool spell_32(struct disassembler *disassembler, const struct code *code,
		     const struct insn *insn, struct spelling *out)
{
	return spell_with_capstone(disassembler, ISA_I386,
				   bytes_slice(code_ahead(code), 0, insn->size), out);
}

const struct disassembler_rules i386_disassembler = { ISA_I386, ",", false, spell_32 };
