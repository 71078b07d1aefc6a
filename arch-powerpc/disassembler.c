#include "arch-powerpc/powerpc.h"
#include "formats/target/disassembler_rules.h"

static bool spell(struct disassembler *disassembler, const struct code *code,
		  const struct insn *insn, struct spelling *out)
{
	uint8_t word[4];

	store_uint(word, 4, true, load_u32(code_ahead(code).data, code->big_endian));
	return insn->size == 4 &&
	       spell_with_capstone(disassembler, ISA_PPC64, (struct bytes){ word, 4 }, out);
}

const struct disassembler_rules ppc64_disassembler = { ISA_PPC64, ",", false, spell };
