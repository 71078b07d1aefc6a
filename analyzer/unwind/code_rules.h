/* Works out a frame's rule from its instructions, where no table gives one. */
#pragma once

#include "formats/target/arch.h"
#include "formats/unwind/frame_rule.h"

/* The rule at a function's first instruction. */
void rule_at_entry(const struct unwind_rules *rules, unsigned int word_size,
		   struct frame_rule *out);

/* If the code at @code's position runs straight into a return, the exact rule there. */
bool rule_from_epilogue(const struct arch *arch, struct code code, struct frame_rule *out);

enum prologue_fit {
	PROLOGUE_UNREADABLE,
	PROLOGUE_EXACT, /* it runs straight to the address */
	PROLOGUE_NO_FRAME, /* nothing before the address touches the stack */
	PROLOGUE_FRAME_POINTER, /* the rule holds wherever the function calls another */
	PROLOGUE_LIKELY, /* the rule holds unless the address is on a path that skips it */
};

/* Follows the function that starts at @code's position as far as @link_addr. */
enum prologue_fit rule_from_prologue(const struct arch *arch, struct code code, uint64_t link_addr,
				     struct frame_rule *out);
