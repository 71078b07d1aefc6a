/* Numbers of the Power ISA and its ABI that several files need. */
#pragma once

#define PREFIX_OPCODE 1
#define BCTR 0x4e800420

/* Relocation types that are newer than the elf.h of many C libraries. */
enum {
	PPC64_REL24_NOTOC = 116,
	PPC64_ENTRY = 118,
	PPC64_PCREL_OPT = 123,
	PPC64_PCREL34 = 132,
	PPC64_GOT_PCREL34 = 133,
};
