/* Registers and memory operands in AT&T syntax. */
#pragma once

#include "arch-x86/encoding.h"
#include "formats/target/spelling.h"

/* @size is 4 or 8, or else 2. */
const char *x86_register_name(unsigned int number, unsigned int size);

/* "cs" and so on; NULL unless @prefix is a segment's. */
const char *x86_segment_name(uint8_t prefix);

/* Whether the segment prefix does anything, and so belongs to a memory operand. */
bool x86_segment_applies(const struct x86_encoding *encoding);

/* A one-byte displacement counts in @units. @vector_index is the index's name, or NULL. */
void x86_write_memory(const struct x86_encoding *encoding, unsigned int units,
		      const char *vector_index, char text[OPERAND_CAPACITY]);
