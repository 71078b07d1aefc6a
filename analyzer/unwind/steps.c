#include "analyzer/unwind/steps.h"

static enum evaluation read_word(const struct stack_dump *stack, uint64_t addr, uint64_t *out)
{
	return stack_read_word(stack, stack_word(stack, addr), out) ? EVALUATED :
								      EVALUATION_OUTSIDE_DUMP;
}

static enum evaluation evaluate_slowly(const struct value_location *location,
				       const struct expression_inputs *inputs, uint64_t *out)
{
	enum evaluation result;

	if (location->kind == LOCATION_IS_CFA && inputs->cfa) {
		*out = stack_word(inputs->stack, *inputs->cfa + (uint64_t)location->offset);
		return EVALUATED;
	}
	if (location->kind != LOCATION_AT_EXPRESSION && location->kind != LOCATION_IS_EXPRESSION)
		return EVALUATION_FAILED;
	result = expression_evaluate(
		(struct bytes){ location->expression, location->expression_size }, inputs, out);
	if (result == EVALUATED && location->kind == LOCATION_AT_EXPRESSION)
		return read_word(inputs->stack, *out, out);
	return result;
}

static inline enum evaluation evaluate(const struct value_location *location,
				       const struct expression_inputs *inputs, uint64_t *out)
{
	if (location->kind == LOCATION_AT_CFA && inputs->cfa)
		return read_word(inputs->stack, *inputs->cfa + (uint64_t)location->offset, out);
	if (location->kind != LOCATION_REGISTER)
		return evaluate_slowly(location, inputs, out);
	if (!register_get(inputs->registers, location->base, out))
		return EVALUATION_FAILED;
	*out = stack_word(inputs->stack, *out + (uint64_t)location->offset);
	return EVALUATED;
}

/* Compilers leave a register's rule in force after the epilogue has popped it. */
static bool was_popped(const struct stepper *stepper, const struct value_location *location,
		       uint64_t cfa)
{
	return location->kind == LOCATION_AT_CFA && !stepper->rules->saves_below_sp &&
	       cfa + (uint64_t)location->offset < stepper->stack.start;
}

enum evaluation step_by_rule(const struct stepper *stepper, const struct frame_plan *plan,
			     const struct register_set *from, struct register_set *to)
{
	const struct unwind_rules *rules = stepper->rules;
	struct expression_inputs inputs = { rules, from, &stepper->stack, NULL };
	uint64_t cfa, value;
	enum evaluation result = evaluate(&plan->cfa, &inputs, &cfa);

	if (result != EVALUATED)
		return result;
	inputs.cfa = &cfa;
	to->known = from->known & rules->callee_saved;
	for (uint64_t left = to->known; left; left &= left - 1)
		to->values[__builtin_ctzll(left)] = from->values[__builtin_ctzll(left)];
	for (const struct saved_slot *saved = plan->saved; saved < plan->saved + plan->saved_count;
	     saved++) {
		if (evaluate(&saved->location, &inputs, &value) == EVALUATED)
			register_put(to, saved->slot, value);
		else if (!was_popped(stepper, &saved->location, cfa))
			to->known &= ~BIT(saved->slot);
	}
	/* s390 may keep SP in a floating-point register, which not every kernel records well. */
	if (!(to->known & BIT(rules->sp)) || (rules->cfa_to_sp && !plan->is_signal))
		register_put(to, rules->sp, cfa + (uint64_t)rules->cfa_to_sp);
	result = evaluate(&plan->return_address, &inputs, &value);
	if (result != EVALUATED && was_popped(stepper, &plan->return_address, cfa))
		result = register_get(from, rules->link, &value) ? EVALUATED : EVALUATION_FAILED;
	if (result == EVALUATED)
		register_put(to, SLOT_PC, value);
	return result;
}

enum evaluation step_by_signal(const struct stepper *stepper, const struct signal_layout *layout,
			       const struct register_set *from, struct register_set *to)
{
	const uint8_t *slots = layout->slots ?: stepper->rules->perf_slots;
	const struct stack_dump *stack = &stepper->stack;
	uint64_t sp, value;

	if (!register_get(from, stepper->rules->sp, &sp))
		return EVALUATION_FAILED;
	to->known = 0;
	for (uint64_t i = 0; i < layout->register_count; i++) {
		if (stack_read_word(stack, sp + layout->registers_at + i * stack->word_size,
				    &value))
			register_put(to, slots[i], value);
	}
	if (!stack_read_word(stack, sp + layout->pc_at, &value))
		return EVALUATION_OUTSIDE_DUMP;
	register_put(to, SLOT_PC, value);
	return EVALUATED;
}

static bool witness_holds(const struct stack_dump *stack, const struct signal_witness *witness,
			  uint64_t sp)
{
	size_t size = witness->kind == WITNESS_MAGIC ? 4 : stack->word_size;
	uint64_t actual, original;

	if (witness->kind == WITNESS_NONE || !stack_read(stack, sp + witness->at, size, &actual))
		return false;
	if (witness->kind == WITNESS_COPY)
		return stack_read_word(stack, sp + witness->value, &original) && actual &&
		       actual == original;
	return actual == witness->value + (witness->kind == WITNESS_POINTER ? sp : 0);
}

const struct signal_layout *signal_layout_on_stack(const struct stepper *stepper,
						   const struct register_set *registers)
{
	const struct unwind_rules *rules = stepper->rules;
	uint64_t sp;

	if (!register_get(registers, rules->sp, &sp))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(rules->signals); i++) {
		if (witness_holds(&stepper->stack, &rules->signals[i].witness, sp))
			return &rules->signals[i];
	}
	return NULL;
}

enum evaluation step_by_chain(const struct stepper *stepper, const struct register_set *from,
			      struct register_set *to, struct chain_link *link)
{
	const struct frame_chain *chain = &stepper->rules->chain;
	const struct stack_dump *stack = &stepper->stack;
	uint64_t here, return_address, self;

	if (!register_get(from, chain->slot, &here) || here % stack->word_size ||
	    here < stack->start + chain->link_below)
		return EVALUATION_FAILED;
	here -= chain->link_below;
	if (!stack_read_word(stack, here, &link->next))
		return EVALUATION_OUTSIDE_DUMP;
	if (chain->slot == stepper->rules->sp) {
		if (link->next <= here)
			return EVALUATION_FAILED;
		here = link->next;
	}
	link->return_place = here + chain->return_at;
	if (!stack_read_word(stack, link->return_place, &return_address))
		return EVALUATION_OUTSIDE_DUMP;
	if (chain->self_at &&
	    (!stack_read_word(stack, here + chain->self_at, &self) || self != here))
		return EVALUATION_FAILED;
	to->known = 0;
	register_put(to, chain->slot, link->next);
	register_put(to, SLOT_PC, return_address);
	if (chain->is_at_frame_top)
		register_put(to, stepper->rules->sp, link->return_place + stack->word_size);
	return EVALUATED;
}

bool recover_stack_pointer(const struct stepper *stepper, const struct frame_plan *plan,
			   struct register_set *registers)
{
	const struct unwind_rules *rules = stepper->rules;
	uint64_t record;

	if (!rules->chain.is_dependable || plan->cfa.kind != LOCATION_REGISTER ||
	    plan->cfa.base != rules->sp || plan->return_address.kind != LOCATION_AT_CFA ||
	    !register_get(registers, rules->chain.slot, &record))
		return false;
	for (size_t i = 0; i < plan->saved_count; i++) {
		const struct value_location *location = &plan->saved[i].location;
		uint64_t place = (uint64_t)location->offset;

		if (plan->saved[i].slot == rules->chain.slot && location->kind == LOCATION_AT_CFA &&
		    place + rules->chain.return_at == (uint64_t)plan->return_address.offset) {
			register_put(registers, rules->sp,
				     record - place - (uint64_t)plan->cfa.offset);
			return true;
		}
	}
	return false;
}
