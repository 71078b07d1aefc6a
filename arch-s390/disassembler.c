#include "arch-s390/s390.h"
#include "formats/target/disassembler_rules.h"

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	return spell_with_capstone(disassembler, ISA_S390X,
				   bytes_slice(code_ahead(code), 0, insn->size), out);
}

const struct disassembler_rules s390x_disassembler = { ISA_S390X, ",", true, spell };
