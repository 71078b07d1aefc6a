/* Reads what `objdump -d --insn-width=16` printed, and has postperf disassemble the same bytes. */
#pragma once

#include <stdio.h>

#include "formats/target/disassembler.h"

#define LISTING_LINE_CAPACITY 512
#define LISTING_WINDOW 128

struct objdump_listing {
	FILE *file;
	const struct arch *arch;
	struct disassembler *disassembler;

	/* The current instruction. Both texts are without comments, symbols and spare blanks. */
	struct code code; /* with what came right before it, for Thumb's IT blocks */
	struct insn insn;
	char bytes[LISTING_LINE_CAPACITY], theirs[LISTING_LINE_CAPACITY],
		ours[LISTING_LINE_CAPACITY];
	bool agrees; /* in text, in length and in the address that objdump's comment gives */
	uint8_t window[LISTING_WINDOW];
};

/* @machine is x86_64, i386, arm64, arm, thumb, s390x, ppc64le or riscv64. Else it aborts. */
const struct arch *arch_of_machine(const char *machine);

void objdump_listing_open(struct objdump_listing *listing, const char *machine, FILE *file);
void objdump_listing_close(struct objdump_listing *listing);

/* Steps to the next line that objdump took for an instruction. False at the end. */
bool objdump_listing_next(struct objdump_listing *listing);
