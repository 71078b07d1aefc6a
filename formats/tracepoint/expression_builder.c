#include "formats/tracepoint/expression_builder.h"

#define MOST_NODES 10000
#define MOST_DEPTH 400

const struct expression unknown_expression = { OP_UNKNOWN, { 4, true } };

expression_ref make_expression(struct expression_builder *builder, struct expression model)
{
	bool is_lazy = model.operation == OP_CHOOSE || model.operation == OP_AND ||
		       model.operation == OP_OR;
	bool is_constant = model.operands[0] && model.operation < OP_FLAGS;
	expression_ref copy;

	model.size = model.depth = 1;
	for (size_t i = 0; i < ARRAY_SIZE(model.operands) && model.operands[i]; i++) {
		expression_ref operand = model.operands[i];

		if (operand->operation == OP_UNKNOWN && !is_lazy)
			return &unknown_expression;
		is_constant &= operand->operation == OP_CONSTANT;
		model.size += operand->size;
		model.depth = MAX(model.depth, operand->depth + 1);
	}
	if (model.size > MOST_NODES || model.depth > MOST_DEPTH)
		return &unknown_expression;
	if (is_constant) {
		struct operand value;

		if (!expression_value(&model, &(struct evaluation){ builder->kernel }, &value))
			return &unknown_expression;
		model = (struct expression){ OP_CONSTANT, model.type, .constant = value,
					     .size = 1 };
	}
	copy = arena_copy(builder->arena, &model, sizeof(model));
	builder->out_of_memory |= !copy;
	return copy ?: &unknown_expression;
}

expression_ref make_number(struct expression_builder *builder, struct scalar_type type,
			   uint64_t number)
{
	return make_expression(builder,
			       (struct expression){ OP_CONSTANT, type,
						    .constant = { scalar_wrap(type, number) } });
}

expression_ref make_contents(struct expression_builder *builder, const struct trace_field *field)
{
	uint8_t size;

	if (!field)
		return &unknown_expression;
	size = trace_is_number(field->kind) ? (uint8_t)field->size : field->element_size;
	return make_expression(builder,
			       (struct expression){ OP_CONTENTS,
						    pointer_type(builder, size, field->is_signed),
						    .field = field });
}

expression_ref make_field(struct expression_builder *builder, const struct trace_field *field)
{
	struct scalar_type type;

	if (!field || !trace_is_number(field->kind))
		return make_contents(builder, field);
	type = (struct scalar_type){ (uint8_t)field->size, field->kind == TRACE_SIGNED,
				     strchr(field->type, '*') };
	if (strchr(field->type, '*') == strrchr(field->type, '*') &&
	    (strstr(field->type, "void") || strstr(field->type, "char")))
		type.target_size = 1;
	return make_expression(builder, (struct expression){ OP_FIELD, type, .field = field });
}

expression_ref make_cast(struct expression_builder *builder, struct scalar_type type,
			 expression_ref operand)
{
	if (!memcmp(&type, &operand->type, sizeof(type)))
		return operand;
	return make_expression(builder, (struct expression){ OP_CAST, type, { operand } });
}

expression_ref make_load(struct expression_builder *builder, expression_ref pointer)
{
	struct scalar_type type = { pointer->type.target_size, pointer->type.target_is_signed };

	if (!pointer->type.is_pointer || !type.size)
		return &unknown_expression;
	return make_expression(builder, (struct expression){ OP_LOAD, type, { pointer } });
}

static struct scalar_type promoted(struct scalar_type type)
{
	return type.size < 4 ? INT_TYPE : (struct scalar_type){ type.size, type.is_signed };
}

/* The usual arithmetic conversions. */
static struct scalar_type common_type(struct scalar_type a, struct scalar_type b)
{
	a = promoted(a);
	b = promoted(b);
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return a.is_signed ? b : a;
}

static expression_ref make_advance(struct expression_builder *builder, enum operation operation,
				   expression_ref pointer, expression_ref distance)
{
	static const struct scalar_type wide = { 8, true };

	if (!pointer->type.target_size || distance->type.is_pointer)
		return &unknown_expression;
	if (operation == OP_SUBTRACT)
		distance =
			make_binary(builder, OP_SUBTRACT, make_number(builder, wide, 0), distance);
	return make_expression(
		builder, (struct expression){ OP_ADVANCE, pointer->type, { pointer, distance } });
}

expression_ref make_binary(struct expression_builder *builder, enum operation operation,
			   expression_ref left, expression_ref right)
{
	bool is_shift = operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT;
	struct scalar_type type =
		is_shift ? promoted(left->type) : common_type(left->type, right->type);

	if (operation == OP_AND || operation == OP_OR)
		return make_expression(builder,
				       (struct expression){ operation, INT_TYPE, { left, right } });
	if ((operation == OP_ADD || operation == OP_SUBTRACT) && left->type.is_pointer)
		return make_advance(builder, operation, left, right);
	if (operation == OP_ADD && right->type.is_pointer)
		return make_advance(builder, operation, right, left);
	return make_expression(
		builder,
		(struct expression){ operation,
				     operation >= OP_EQUAL ? INT_TYPE : type,
				     { make_cast(builder, type, left),
				       is_shift ? right : make_cast(builder, type, right) } });
}

expression_ref make_choice(struct expression_builder *builder, expression_ref condition,
			   expression_ref if_true, expression_ref if_false)
{
	struct scalar_type type =
		if_true->type.is_pointer  ? if_true->type :
		if_false->type.is_pointer ? if_false->type :
					    common_type(if_true->type, if_false->type);

	if_true = make_cast(builder, type, if_true);
	if_false = make_cast(builder, type, if_false);
	if (condition->operation == OP_CONSTANT)
		return condition->constant.number || condition->constant.memory.data ? if_true :
										       if_false;
	return make_expression(
		builder, (struct expression){ OP_CHOOSE, type, { condition, if_true, if_false } });
}
