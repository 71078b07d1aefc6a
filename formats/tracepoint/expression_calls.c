/* The functions and macros that a print line may call. Any other gives an unknown value. */
#include "formats/tracepoint/expression_parser.h"

struct helper {
	const char *name;
	expression_ref (*parse)(struct expression_parser *parser, const struct helper *helper);
	enum operation operation;
	uint8_t size; /* of the integer that it works on; 0 for a long */
};

static expression_ref parse_next(struct expression_parser *parser)
{
	parser_expect(parser, ",");
	return parse_expression(parser);
}

static expression_ref make_int(struct expression_parser *parser, uint64_t number)
{
	return make_number(&parser->builder, INT_TYPE, number);
}

static expression_ref make_text(struct expression_parser *parser, struct expression model)
{
	model.type = pointer_type(&parser->builder, 1, false);
	return make_expression(&parser->builder, model);
}

static expression_ref make_length(struct expression_parser *parser, const struct trace_field *field)
{
	return field ? make_expression(
			       &parser->builder,
			       (struct expression){ OP_LENGTH, unsigned_type(4), .field = field }) :
		       &unknown_expression;
}

static expression_ref parse_dynamic(struct expression_parser *parser, const struct helper *helper)
{
	const struct trace_field *field = parse_field_name(parser);
	expression_ref data = make_contents(&parser->builder, field), size;

	if (helper->operation == OP_CONTENTS)
		return make_cast(&parser->builder, pointer_type(&parser->builder, 1, false), data);
	if (helper->operation == OP_LENGTH)
		return make_length(parser, field);
	size = helper->operation == OP_ARRAY ? parse_next(parser) : make_int(parser, 1);
	return make_text(
		parser,
		(struct expression){ helper->operation,
				     .operands = { data,
						   make_binary(&parser->builder, OP_DIVIDE,
							       make_length(parser, field), size),
						   size } });
}

static expression_ref parse_elements(struct expression_parser *parser, const struct helper *helper)
{
	struct expression call = { helper->operation };

	call.operands[0] = parse_expression(parser);
	call.operands[1] = parse_next(parser);
	call.operands[2] = helper->operation == OP_ARRAY ? parse_next(parser) : make_int(parser, 1);
	return make_text(parser, call);
}

/* { VALUE, "NAME" }. False for a row with no name, which ends the kernel's search. */
static bool parse_row(struct expression_parser *parser, struct scalar_type type,
		      struct named_value *out)
{
	expression_ref value, name;

	parser_expect(parser, "{");
	if (tokens_take(&parser->tokens, "}"))
		return false;
	value = parse_expression(parser);
	name = parse_next(parser);
	tokens_take(&parser->tokens, ",");
	parser_expect(parser, "}");
	*out = (struct named_value){ scalar_wrap(type, value->constant.number),
				     .is_unknown = value->operation != OP_CONSTANT ||
						   !name->constant.memory.data };
	if (name->constant.memory.data)
		out->name = printf_string(parser->builder.kernel, name->constant, 0);
	return name->operation != OP_CONSTANT || name->constant.memory.data;
}

static expression_ref parse_table(struct expression_parser *parser, const struct helper *helper)
{
	struct expression_builder *builder = &parser->builder;
	struct scalar_type type = unsigned_type(helper->size ?: builder->kernel->long_size);
	auto_vector VECTOR(struct named_value) rows = { 0 };
	struct expression call = { helper->operation };
	struct named_value row;
	bool is_open = true;

	call.operands[0] = make_cast(builder, type, parse_expression(parser));
	if (helper->operation == OP_FLAGS)
		call.operands[1] = parse_next(parser);
	while (!parser->failed && tokens_take(&parser->tokens, ",") &&
	       !token_is(&parser->tokens, ")")) {
		is_open &= parse_row(parser, type, &row);
		if (is_open)
			builder->out_of_memory |= !succeeded(vector_push(&rows, row));
	}
	if (rows.count) {
		call.rows = arena_copy(builder->arena, rows.items, rows.count * sizeof(row));
		call.row_count = call.rows ? rows.count : 0;
		builder->out_of_memory |= !call.rows;
	}
	return make_text(parser, call);
}

static expression_ref parse_swap(struct expression_parser *parser, const struct helper *helper)
{
	struct scalar_type type = unsigned_type(helper->size);
	expression_ref operand = make_cast(&parser->builder, type, parse_expression(parser));

	return make_expression(
		&parser->builder,
		(struct expression){ OP_SWAP_BYTES, type, { operand, make_int(parser, 0) } });
}

static expression_ref parse_nanoseconds(struct expression_parser *parser,
					const struct helper *helper)
{
	struct expression_builder *builder = &parser->builder;

	return make_binary(builder, helper->operation, parse_expression(parser),
			   make_number(builder, unsigned_type(8), NS_PER_SECOND));
}

/* With any other tick, the kernel rounds in ways that depend on its version. */
static expression_ref parse_jiffies(struct expression_parser *parser, const struct helper *helper)
{
	struct expression_builder *builder = &parser->builder;
	expression_ref jiffies = make_cast(builder, unsigned_type(4), parse_expression(parser));
	unsigned int hz = builder->kernel->hz;

	if (!hz || 1000 % hz)
		return parser_give_up_on(parser, (struct bytes){ (const uint8_t *)helper->name,
								 strlen(helper->name) });
	return make_binary(builder, OP_MULTIPLY, jiffies,
			   make_int(parser, (strstr(helper->name, "usecs") ? 1000000 : 1000) / hz));
}

static expression_ref parse_expect(struct expression_parser *parser, const struct helper *helper)
{
	expression_ref value = parse_expression(parser);

	(void)helper;
	parse_next(parser);
	return value;
}

static expression_ref parse_is_constant(struct expression_parser *parser,
					const struct helper *helper)
{
	(void)helper;
	return make_int(parser, parse_expression(parser)->operation == OP_CONSTANT);
}

static expression_ref parse_choice(struct expression_parser *parser, const struct helper *helper)
{
	expression_ref condition = parse_expression(parser);
	expression_ref if_true = parse_next(parser), if_false = parse_next(parser);

	(void)helper;
	if (condition->operation != OP_CONSTANT)
		return &unknown_expression;
	return condition->constant.number ? if_true : if_false;
}

/* clang-format off */
static const struct helper helpers[] = {
	{ "__get_str", parse_dynamic, OP_CONTENTS },
	{ "__get_rel_str", parse_dynamic, OP_CONTENTS },
	{ "__get_dynamic_array", parse_dynamic, OP_CONTENTS },
	{ "__get_rel_dynamic_array", parse_dynamic, OP_CONTENTS },
	{ "__get_sockaddr", parse_dynamic, OP_CONTENTS },
	{ "__get_rel_sockaddr", parse_dynamic, OP_CONTENTS },
	{ "__get_dynamic_array_len", parse_dynamic, OP_LENGTH },
	{ "__get_rel_dynamic_array_len", parse_dynamic, OP_LENGTH },
	{ "__get_bitmask", parse_dynamic, OP_BITMASK },
	{ "__get_rel_bitmask", parse_dynamic, OP_BITMASK },
	{ "__get_cpumask", parse_dynamic, OP_BITMASK },
	{ "__get_rel_cpumask", parse_dynamic, OP_BITMASK },
	{ "__print_dynamic_array", parse_dynamic, OP_ARRAY },
	{ "__print_array", parse_elements, OP_ARRAY },
	{ "__print_hex", parse_elements, OP_HEX },
	{ "__print_hex_str", parse_elements, OP_HEX_STRING },
	{ "__print_flags", parse_table, OP_FLAGS },
	{ "__print_flags_u64", parse_table, OP_FLAGS, 8 },
	{ "__print_symbolic", parse_table, OP_SYMBOLIC },
	{ "__print_symbolic_u64", parse_table, OP_SYMBOLIC, 8 },
	{ "__print_ns_to_secs", parse_nanoseconds, OP_DIVIDE },
	{ "__print_ns_without_secs", parse_nanoseconds, OP_REMAINDER },
	{ "jiffies_to_msecs", parse_jiffies },
	{ "jiffies_to_usecs", parse_jiffies },
	{ "__fswab16", parse_swap, .size = 2 },
	{ "__fswab32", parse_swap, .size = 4 },
	{ "__fswab64", parse_swap, .size = 8 },
	{ "__builtin_bswap16", parse_swap, .size = 2 },
	{ "__builtin_bswap32", parse_swap, .size = 4 },
	{ "__builtin_bswap64", parse_swap, .size = 8 },
	{ "__builtin_expect", parse_expect },
	{ "__builtin_constant_p", parse_is_constant },
	{ "__builtin_choose_expr", parse_choice },
};
/* clang-format on */

expression_ref parse_call(struct expression_parser *parser, struct bytes name)
{
	for (const struct helper *helper = helpers; helper < helpers + ARRAY_SIZE(helpers);
	     helper++) {
		expression_ref value;

		if (!trace_text_is(name, helper->name))
			continue;
		tokens_advance(&parser->tokens);
		value = helper->parse(parser, helper);
		parser_expect(parser, ")");
		return value;
	}
	parser->failed |= !tokens_skip_brackets(&parser->tokens);
	return parser_give_up_on(parser, name);
}
