/* An architecture's part of the disassembler, and what it may call on. */
#pragma once

#include "formats/target/opcode_table.h"

enum instruction_set {
	ISA_X86_64,
	ISA_I386,
	ISA_X86_64_INTEL,
	ISA_I386_INTEL,
	ISA_ARM64,
	ISA_ARM,
	ISA_ARM_V8,
	ISA_THUMB,
	ISA_THUMB_V8,
	ISA_S390X,
	ISA_PPC64, /* given big-endian words */
	ISA_COUNT,
	ISA_NONE, /* the table names everything */
};

struct disassembler_rules {
	enum instruction_set isa; /* one that capstone must know for the rules to be of use */
	const char *separator; /* between operands */
	bool ends_with_operand_addr; /* a PC-relative operand is spelt as an address, and last */
	/* False if the valid-looking @insn has no name. A branch's target is filled in later. */
	bool (*spell)(struct disassembler *disassembler, const struct code *code,
		      const struct insn *insn, struct spelling *out);
	const struct opcode_table *table; /* what capstone lacks or spells otherwise; or NULL */
};

bool disassembler_wants_intel(const struct disassembler *disassembler);

/* From the rules' table. */
bool spell_from_table(const struct disassembler *disassembler, uint64_t word, uint64_t addr,
		      struct spelling *out);

/* Capstone's text for the last instruction of @bytes, provided that it takes all of them. */
bool spell_with_capstone(struct disassembler *disassembler, enum instruction_set isa,
			 struct bytes bytes, struct spelling *out);
