/* The rows of an architecture's own opcode table, whichever form the table has. */
#pragma once

#include <stdio.h>

#include "formats/base/hash_table.h"
#include "formats/target/opcode_table.h"

#define LONGEST_SAMPLE 16

struct opcode_rows {
	const struct arch *arch;
	struct opcode_index *index; /* NULL for x86 */
	size_t count;
};

void opcode_rows_open(struct opcode_rows *rows, const char *machine);
void opcode_rows_close(struct opcode_rows *rows);

const char *opcode_rows_name(const struct opcode_rows *rows, size_t row);
bool opcode_rows_is_thumb(const struct opcode_rows *rows, size_t row);

/* The row that spells the instruction at the position; rows->count if none does. */
size_t opcode_rows_find(const struct opcode_rows *rows, const struct code *code);

/* An instruction of @row with operands from @noise. Returns its size, or 0 if @row refuses it. */
size_t opcode_rows_sample(const struct opcode_rows *rows, size_t row, uint64_t noise,
			  uint8_t bytes[LONGEST_SAMPLE]);
