/* Evaluates the DWARF expressions of call frames, in a bounded number of steps. */
#pragma once

#include "formats/unwind/frame_state.h"

enum evaluation {
	EVALUATED,
	EVALUATION_OUTSIDE_DUMP, /* it reads memory that was not recorded */
	EVALUATION_FAILED, /* malformed, endless, or in need of a register that is lost */
};

struct expression_inputs {
	const struct unwind_rules *rules;
	const struct register_set *registers;
	const struct stack_dump *stack;
	const uint64_t *cfa; /* pushed first; NULL while the CFA itself is worked out */
};

enum evaluation expression_evaluate(struct bytes expression, const struct expression_inputs *inputs,
				    uint64_t *out);
