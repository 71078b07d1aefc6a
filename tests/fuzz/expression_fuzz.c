/* The input is a DWARF expression, and also the stack that it reads. */
#include "arch-x86/x86.h"
#include "formats/unwind/dwarf_expression.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct register_set registers = { .known = 0x5555 | BIT(SLOT_PC) };
	struct stack_dump stack = { { data, size }, 0, size & 1 ? 4 : 8, size & 2 };
	uint64_t cfa = 16, value;
	struct expression_inputs inputs = { arch_x86_64.unwind, &registers, &stack,
					    size & 4 ? &cfa : NULL };

	if (expression_evaluate(stack.bytes, &inputs, &value) == EVALUATED &&
	    value != stack_word(&stack, value))
		abort();
	return 0;
}
