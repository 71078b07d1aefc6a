/* Lengths and branches of Thumb-2, and the conditions that its IT blocks impose. */
#pragma once

#include "formats/target/insn.h"

void thumb_decode(const struct code *code, struct insn *out);

/* Whether an IT instruction governs the position, and if so with which condition. */
bool thumb_it_condition(const struct code *code, unsigned int *condition);
