/*
 * Instructions as text, spelt as GNU objdump spells them (AT&T syntax on x86). Lengths and branches
 * come from the architecture's flow rules, and names from its own tables or else from capstone.
 */
#pragma once

#include "formats/base/error.h"
#include "formats/target/arch.h"

#define MNEMONIC_CAPACITY 48
#define OPERANDS_CAPACITY 160

struct insn_text {
	char mnemonic[MNEMONIC_CAPACITY]; /* with its prefixes, as in "lock incl"; "" if unknown */
	char operands[OPERANDS_CAPACITY];
	/*
	 * If @has_address, the operands end, from @address_at on, with an absolute address in bare
	 * hexadecimal: the insn's target or, lacking one, its operand_addr. That is so for every
	 * named direct branch that is one instruction, and for the PC-relative operands of s390x
	 * and arm64.
	 */
	bool has_address;
	uint8_t address_at;
	bool is_relative; /* the same bytes have another text at another address */
};

/* For one thread at a time. */
struct disassembler;

/* PP_EUNSUPPORTED if postperf or the installed capstone cannot decode @arch. */
must_check struct pp_error *disassembler_create(const struct arch *arch, struct disassembler **out);
void disassembler_destroy(struct disassembler *disassembler);

/* Spells x86 code as objdump -M intel does. Other architectures have one syntax. */
void disassembler_use_intel(struct disassembler *disassembler);

/* @insn is what the flow rules say, so it has a size even where @text has no mnemonic. */
void disassemble(struct disassembler *disassembler, const struct code *code, struct insn *insn,
		 struct insn_text *text);
