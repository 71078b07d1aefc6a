#include "formats/tracepoint/expression.h"

#include "formats/tracepoint/pointer_text.h"

static bool number_of(const struct expression *expression, const struct evaluation *in,
		      uint64_t *out)
{
	struct operand operand;

	if (!expression_value(expression, in, &operand) || operand.memory.data)
		return false;
	*out = operand.number;
	return true;
}

static bool truth_of(const struct expression *expression, const struct evaluation *in, bool *out)
{
	struct operand operand;

	if (!expression_value(expression, in, &operand))
		return false;
	*out = operand.number || operand.memory.data;
	return true;
}

static bool divide(enum operation operation, bool is_signed, uint64_t a, uint64_t b, uint64_t *out)
{
	if (!b || (is_signed && a == BIT(63) && b == UINT64_MAX))
		return false;
	if (operation == OP_DIVIDE)
		*out = is_signed ? (uint64_t)((int64_t)a / (int64_t)b) : a / b;
	else
		*out = is_signed ? (uint64_t)((int64_t)a % (int64_t)b) : a % b;
	return true;
}

static bool compare(enum operation operation, bool is_signed, uint64_t a, uint64_t b)
{
	int order = is_signed ? COMPARE((int64_t)a, (int64_t)b) : COMPARE(a, b);

	switch (operation) {
	case OP_EQUAL:
		return order == 0;
	case OP_UNEQUAL:
		return order != 0;
	case OP_LESS:
		return order < 0;
	case OP_GREATER:
		return order > 0;
	case OP_AT_MOST:
		return order <= 0;
	default:
		return order >= 0;
	}
}

/* @type is that of the operands. */
static bool calculate(enum operation operation, struct scalar_type type, uint64_t a, uint64_t b,
		      uint64_t *out)
{
	switch (operation) {
	case OP_ADD:
		*out = a + b;
		return true;
	case OP_SUBTRACT:
		*out = a - b;
		return true;
	case OP_MULTIPLY:
		*out = a * b;
		return true;
	case OP_DIVIDE:
	case OP_REMAINDER:
		return divide(operation, type.is_signed, a, b, out);
	case OP_BIT_AND:
		*out = a & b;
		return true;
	case OP_BIT_OR:
		*out = a | b;
		return true;
	case OP_BIT_XOR:
		*out = a ^ b;
		return true;
	case OP_SHIFT_LEFT:
		*out = a << (b & 63);
		return b < UINT64_C(8) * type.size;
	case OP_SHIFT_RIGHT:
		*out = type.is_signed ? (uint64_t)((int64_t)a >> (b & 63)) : a >> (b & 63);
		return b < UINT64_C(8) * type.size;
	case OP_SWAP_BYTES:
		*out = __builtin_bswap64(a) >> (64 - 8 * type.size);
		return true;
	default:
		*out = compare(operation, type.is_signed, a, b);
		return true;
	}
}

static bool arithmetic(const struct expression *expression, const struct evaluation *in,
		       struct operand *out)
{
	const struct expression *left = expression->operands[0];
	uint64_t a, b;

	if (!number_of(left, in, &a) || !number_of(expression->operands[1], in, &b) ||
	    !calculate(expression->operation, left->type, a, b, &a))
		return false;
	out->number = scalar_wrap(expression->type, a);
	return true;
}

/* One side may settle it though the other is unknown. */
static bool logic(const struct expression *expression, const struct evaluation *in,
		  struct operand *out)
{
	bool settling = expression->operation == OP_OR, all_known = true, truth;

	for (size_t i = 0; i < 2; i++) {
		if (!truth_of(expression->operands[i], in, &truth)) {
			all_known = false;
		} else if (truth == settling) {
			out->number = settling;
			return true;
		}
	}
	out->number = !settling;
	return all_known;
}

static bool advance(const struct expression *expression, const struct evaluation *in,
		    struct operand *out)
{
	uint64_t distance;

	if (!expression_value(expression->operands[0], in, out) ||
	    !number_of(expression->operands[1], in, &distance))
		return false;
	distance *= expression->type.target_size;
	if (!out->memory.data) {
		out->number = scalar_wrap(expression->type, out->number + distance);
		return true;
	}
	out->memory = bytes_from(out->memory, distance);
	return out->memory.data;
}

static bool load(const struct expression *expression, const struct evaluation *in,
		 struct operand *out)
{
	struct scalar_type type = expression->type;
	struct operand pointer;

	if (!expression_value(expression->operands[0], in, &pointer) ||
	    pointer.memory.size < type.size)
		return false;
	out->number =
		trace_load(pointer.memory.data, type.size, in->kernel->big_endian, type.is_signed);
	return true;
}

bool expression_value(const struct expression *expression, const struct evaluation *in,
		      struct operand *out)
{
	const struct trace_field *field = expression->field;
	struct bytes contents;
	bool truth;

	*out = expression->constant;
	switch (expression->operation) {
	case OP_UNKNOWN:
		return false;
	case OP_CONSTANT:
		return true;
	case OP_FIELD:
		if (!bytes_hold(in->record.raw, field->offset, field->size))
			return false;
		out->number = trace_load(in->record.raw.data + field->offset, field->size,
					 field->big_endian, expression->type.is_signed);
		return true;
	case OP_CONTENTS:
		return trace_field_contents(field, in->record.raw, &out->memory);
	case OP_LENGTH:
		truth = trace_field_contents(field, in->record.raw, &contents);
		out->number = contents.size;
		return truth;
	case OP_CAST:
		if (!expression_value(expression->operands[0], in, out))
			return false;
		out->number = scalar_wrap(expression->type, out->number);
		return true;
	case OP_LOAD:
		return load(expression, in, out);
	case OP_ADVANCE:
		return advance(expression, in, out);
	case OP_CHOOSE:
		return truth_of(expression->operands[0], in, &truth) &&
		       expression_value(expression->operands[truth ? 1 : 2], in, out);
	case OP_AND:
	case OP_OR:
		return logic(expression, in, out);
	default:
		return expression->operation < OP_FLAGS && arithmetic(expression, in, out);
	}
}

static void put_unnamed(struct buffer *out, uint64_t number)
{
	buffer_puts(out, "0x");
	buffer_put_hex(out, number, 0, '0');
}

static bool put_flags(const struct expression *helper, const struct evaluation *in,
		      struct buffer *out)
{
	bool is_first = true, has_unknown = false;
	struct operand operand;
	struct bytes separator;
	uint64_t flags;

	if (!number_of(helper->operands[0], in, &flags) ||
	    !expression_value(helper->operands[1], in, &operand))
		return false;
	separator = operand.memory.data ? printf_string(in->kernel, operand, 0) : operand.memory;
	for (size_t i = 0; i < helper->row_count && flags; i++) {
		const struct named_value *row = &helper->rows[i];

		has_unknown |= row->is_unknown;
		if (row->is_unknown || (flags & row->value) != row->value)
			continue;
		flags &= ~row->value;
		buffer_put(out, separator.data, is_first ? 0 : separator.size);
		buffer_put(out, row->name.data, row->name.size);
		is_first = false;
	}
	if (!flags)
		return true;
	buffer_put(out, separator.data, is_first ? 0 : separator.size);
	if (has_unknown)
		buffer_putc(out, '?');
	else
		put_unnamed(out, flags);
	return true;
}

static bool put_symbolic(const struct expression *helper, const struct evaluation *in,
			 struct buffer *out)
{
	bool has_unknown = false;
	uint64_t value;

	if (!number_of(helper->operands[0], in, &value))
		return false;
	for (size_t i = 0; i < helper->row_count; i++) {
		const struct named_value *row = &helper->rows[i];

		has_unknown |= row->is_unknown;
		if (row->is_unknown || row->value != value)
			continue;
		/* The kernel takes an empty name for none. */
		if (!row->name.size)
			break;
		buffer_put(out, row->name.data, row->name.size);
		return true;
	}
	put_unnamed(out, value);
	return !has_unknown;
}

/* The helpers that take a pointer, a count and the size of an element. */
static bool put_elements(const struct expression *helper, const struct evaluation *in,
			 struct buffer *out)
{
	struct operand array;
	uint64_t count, size;

	if (!expression_value(helper->operands[0], in, &array) ||
	    !number_of(helper->operands[1], in, &count) ||
	    !number_of(helper->operands[2], in, &size) || !size || size > 8 || (size & (size - 1)))
		return false;
	count = (int32_t)count < 0 ? 0 : (uint32_t)count;
	if (count * size > array.memory.size)
		return false;
	array.memory.size = (size_t)(count * size);
	if (helper->operation == OP_BITMASK)
		return pointer_text_put(out,
					&(struct conversion){ 'p', "b", .width = (int)count * 8 },
					array.memory, in->kernel);
	if (helper->operation != OP_ARRAY) {
		put_hex_bytes(out, array.memory, helper->operation == OP_HEX ? ' ' : 0);
		return true;
	}
	buffer_putc(out, '{');
	for (size_t at = 0; at < array.memory.size; at += (size_t)size) {
		buffer_puts(out, at ? "," : "");
		put_unnamed(out, load_uint(array.memory.data + at, (size_t)size,
					   in->kernel->big_endian));
	}
	buffer_putc(out, '}');
	return true;
}

bool expression_put_text(const struct expression *expression, const struct evaluation *in,
			 struct buffer *out)
{
	struct operand operand;
	struct bytes text;
	bool truth;

	if (expression->operation == OP_CHOOSE)
		return truth_of(expression->operands[0], in, &truth) &&
		       expression_put_text(expression->operands[truth ? 1 : 2], in, out);
	if (expression->operation == OP_CAST && expression->operands[0]->type.is_pointer &&
	    expression->type.is_pointer)
		return expression_put_text(expression->operands[0], in, out);
	if (expression->operation == OP_FLAGS)
		return put_flags(expression, in, out);
	if (expression->operation == OP_SYMBOLIC)
		return put_symbolic(expression, in, out);
	if (expression->operation > OP_SYMBOLIC)
		return put_elements(expression, in, out);
	if (!expression_value(expression, in, &operand))
		return false;
	text = printf_string(in->kernel, operand, in->record.time);
	buffer_put(out, text.data, text.size);
	return text.data;
}
