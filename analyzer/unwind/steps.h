/*
 * The ways to get a caller's registers from its callee's. Each only reads the stack, and the
 * unwinder decides whether to believe the result.
 */
#pragma once

#include "analyzer/unwind/frame_plan.h"
#include "formats/unwind/dwarf_expression.h"

struct stepper {
	const struct unwind_rules *rules;
	struct stack_dump stack;
};

enum evaluation step_by_rule(const struct stepper *stepper, const struct frame_plan *plan,
			     const struct register_set *from, struct register_set *to);

enum evaluation step_by_signal(const struct stepper *stepper, const struct signal_layout *layout,
			       const struct register_set *from, struct register_set *to);

/* The layout of the signal frame at SP, if its contents show one; else NULL. */
const struct signal_layout *signal_layout_on_stack(const struct stepper *stepper,
						   const struct register_set *registers);

/* Where a step along the chain found the return address, and the link to the frame after. */
struct chain_link {
	uint64_t return_place, next;
};

enum evaluation step_by_chain(const struct stepper *stepper, const struct register_set *from,
			      struct register_set *to, struct chain_link *link);

/*
 * A step along arm64's chain loses SP. If @plan saves a frame record, the frame pointer shows where
 * that is, and so gives SP back.
 */
bool recover_stack_pointer(const struct stepper *stepper, const struct frame_plan *plan,
			   struct register_set *registers);
