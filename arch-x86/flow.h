/* The flow of an x86 instruction, for code that needs its fields as well. */
#pragma once

#include "arch-x86/encoding.h"
#include "formats/target/insn.h"

/* @encoding means nothing if @out is invalid. */
void x86_decode(const struct code *code, bool long_mode, struct x86_encoding *encoding,
		struct insn *out);
