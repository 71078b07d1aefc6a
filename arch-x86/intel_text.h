/* Rewrites an instruction from objdump's AT&T syntax into its Intel syntax. */
#pragma once

#include "arch-x86/encoding.h"
#include "formats/target/spelling.h"

/*
 * AT&T text does not always tell the size of a memory operand, so that and the name come from
 * @hint, which is capstone's Intel text. Where it is NULL, the size is left out.
 */
void x86_respell_as_intel(const struct x86_encoding *encoding, const struct spelling *hint,
			  bool has_target, struct spelling *text);
