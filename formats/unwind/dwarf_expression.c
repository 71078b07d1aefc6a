#include "formats/unwind/dwarf_expression.h"

#include <dwarf.h>

#include "formats/dwarf/dwarf_numbers.h"

#define MAX_STEPS 256
#define MAX_DEPTH 32

/* Failure is sticky, so an operation need not check its operands. */
struct machine {
	const struct expression_inputs *inputs;
	struct bytes program;
	struct cursor next;
	uint64_t values[MAX_DEPTH];
	size_t depth;
	enum evaluation result;
};

static uint64_t fail(struct machine *machine, enum evaluation why)
{
	if (machine->result == EVALUATED)
		machine->result = why;
	return 0;
}

static void push(struct machine *machine, uint64_t value)
{
	if (machine->depth == MAX_DEPTH)
		fail(machine, EVALUATION_FAILED);
	else
		machine->values[machine->depth++] = stack_word(machine->inputs->stack, value);
}

static uint64_t peek(struct machine *machine, size_t below)
{
	return below < machine->depth ? machine->values[machine->depth - 1 - below] :
					fail(machine, EVALUATION_FAILED);
}

static uint64_t pop(struct machine *machine)
{
	return machine->depth ? machine->values[--machine->depth] :
				fail(machine, EVALUATION_FAILED);
}

static int64_t as_signed(const struct machine *machine, uint64_t value)
{
	return sign_extend(value, 8U * machine->inputs->stack->word_size);
}

static uint64_t read_register(struct machine *machine, uint64_t number)
{
	const struct expression_inputs *inputs = machine->inputs;
	uint64_t value;

	if (!register_get(inputs->registers, slot_of_dwarf_register(inputs->rules, number), &value))
		return fail(machine, EVALUATION_FAILED);
	return value;
}

static uint64_t read_memory(struct machine *machine, uint64_t addr, size_t size)
{
	uint64_t value;

	if (!size || size > machine->inputs->stack->word_size)
		return fail(machine, EVALUATION_FAILED);
	if (!stack_read(machine->inputs->stack, addr, size, &value))
		return fail(machine, EVALUATION_OUTSIDE_DUMP);
	return value;
}

static uint64_t combine(struct machine *machine, uint8_t operation, uint64_t a, uint64_t b)
{
	int64_t left = as_signed(machine, a), right = as_signed(machine, b);

	/* clang-format off */
	switch (operation) {
	case DW_OP_and:		return a & b;
	case DW_OP_or:		return a | b;
	case DW_OP_xor:		return a ^ b;
	case DW_OP_plus:	return a + b;
	case DW_OP_minus:	return a - b;
	case DW_OP_mul:		return a * b;
	case DW_OP_shl:		return b < 64 ? a << b : 0;
	case DW_OP_shr:		return b < 64 ? a >> b : 0;
	case DW_OP_shra:	return (uint64_t)(left >> MIN(b, 63));
	case DW_OP_eq:		return left == right;
	case DW_OP_ne:		return left != right;
	case DW_OP_lt:		return left < right;
	case DW_OP_le:		return left <= right;
	case DW_OP_gt:		return left > right;
	case DW_OP_ge:		return left >= right;
	}
	/* clang-format on */
	if (operation == DW_OP_mod && b)
		return a % b;
	if (operation == DW_OP_div && b)
		return right == -1 ? -a : (uint64_t)(left / right);
	return fail(machine, EVALUATION_FAILED);
}

static void branch(struct machine *machine, bool taken)
{
	int64_t distance = sign_extend(cursor_u16(&machine->next), 16);
	uint64_t target = machine->program.size - machine->next.left + (uint64_t)distance;

	if (!taken || machine->next.overrun)
		return;
	if (target > machine->program.size)
		fail(machine, EVALUATION_FAILED);
	else
		machine->next =
			cursor_over(bytes_from(machine->program, target), machine->next.big_endian);
}

/* Moves the top value below the @count - 1 under it. */
static void sink_top(struct machine *machine, size_t count)
{
	uint64_t top = peek(machine, 0), *lowest;

	if (machine->depth < count) {
		fail(machine, EVALUATION_FAILED);
		return;
	}
	lowest = &machine->values[machine->depth - count];
	memmove(lowest + 1, lowest, (count - 1) * sizeof(*lowest));
	*lowest = top;
}

static uint64_t read_constant(struct cursor *next, uint8_t operation)
{
	/* They come in pairs, unsigned then signed, of 1, 2, 4 and 8 bytes. */
	unsigned int rank = operation - DW_OP_const1u, size = 1U << rank / 2;
	uint64_t value = cursor_uint(next, size);

	return rank & 1 ? (uint64_t)sign_extend(value, 8 * size) : value;
}

/* The operations that push one value. */
static uint64_t compute(struct machine *machine, uint8_t operation)
{
	struct cursor *next = &machine->next;
	uint64_t value;

	switch (operation) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return operation - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_const8s:
		return read_constant(next, operation);
	case DW_OP_constu:
		return cursor_uleb128(next);
	case DW_OP_consts:
		return (uint64_t)cursor_sleb128(next);
	case DW_OP_breg0 ... DW_OP_breg31:
	case DW_OP_bregx:
		value = operation == DW_OP_bregx ? cursor_uleb128(next) :
						   (uint64_t)(operation - DW_OP_breg0);
		return read_register(machine, value) + (uint64_t)cursor_sleb128(next);
	case DW_OP_dup:
	case DW_OP_over:
		return peek(machine, operation == DW_OP_over);
	case DW_OP_pick:
		return peek(machine, cursor_u8(next));
	case DW_OP_deref:
		return read_memory(machine, pop(machine), machine->inputs->stack->word_size);
	case DW_OP_deref_size:
		return read_memory(machine, pop(machine), cursor_u8(next));
	case DW_OP_plus_uconst:
		return pop(machine) + cursor_uleb128(next);
	case DW_OP_abs:
		value = pop(machine);
		return as_signed(machine, value) < 0 ? -value : value;
	case DW_OP_neg:
		return -pop(machine);
	case DW_OP_not:
		return ~pop(machine);
	default:
		value = pop(machine);
		return combine(machine, operation, pop(machine), value);
	}
}

static void execute(struct machine *machine, uint8_t operation)
{
	if (operation == DW_OP_skip || operation == DW_OP_bra)
		branch(machine, operation == DW_OP_skip || pop(machine));
	else if (operation == DW_OP_swap || operation == DW_OP_rot)
		sink_top(machine, operation == DW_OP_swap ? 2 : 3);
	else if (operation == DW_OP_drop)
		pop(machine);
	else if (operation != DW_OP_nop)
		push(machine, compute(machine, operation));
}

enum evaluation expression_evaluate(struct bytes expression, const struct expression_inputs *inputs,
				    uint64_t *out)
{
	struct machine machine = { .inputs = inputs,
				   .program = expression,
				   .next = cursor_over(expression, inputs->stack->big_endian) };

	if (inputs->cfa)
		push(&machine, *inputs->cfa);
	for (int steps = 0; machine.next.left && machine.result == EVALUATED; steps++) {
		execute(&machine, cursor_u8(&machine.next));
		if (steps == MAX_STEPS || machine.next.overrun)
			return EVALUATION_FAILED;
	}
	*out = pop(&machine);
	return machine.result;
}
