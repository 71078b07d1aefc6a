/* The A64 instructions and system registers that capstone 4 lacks or spells otherwise. */
#pragma once

#include "formats/target/opcode_table.h"

extern const struct opcode_group arm64_base_opcodes, arm64_system_opcodes, arm64_vector_opcodes;

/* By op0, op1, CRn, CRm and op2 as one number. NULL if it is not listed. */
const char *arm64_system_register(unsigned int encoding);
