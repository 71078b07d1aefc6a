/* The flow of an x86 instruction, for code that needs its fields as well. */
#pragma once

#include "arch-x86/encoding.h"
#include "formats/target/insn.h"

/* @encoding is unset if @out says that the instruction is invalid. */
void x86_decode(const struct code *code, bool long_mode, struct x86_encoding *encoding,
		struct insn *out);
