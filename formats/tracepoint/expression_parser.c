#include "formats/tracepoint/expression_parser.h"

#include "formats/base/text.h"

#define MOST_NESTING 250
#define LONGEST_NAME 128

/* A type as a cast, a declaration or sizeof spells it. */
struct type_name {
	struct scalar_type scalar; /* of size 0 if it is no scalar, or is unknown */
	uint64_t size;
	bool is_bool, is_auto;
};

static expression_ref parse_unary(struct expression_parser *parser);

expression_ref parser_give_up_on(struct expression_parser *parser, struct bytes name)
{
	if (!parser->first_unknown.size)
		parser->first_unknown = name;
	return &unknown_expression;
}

static expression_ref fail(struct expression_parser *parser)
{
	parser->failed = true;
	return parser_give_up_on(parser, parser->tokens.text);
}

void parser_expect(struct expression_parser *parser, const char *sign)
{
	if (!tokens_take(&parser->tokens, sign))
		fail(parser);
}

static bool is_among(struct bytes word, const char *const *words)
{
	while (*words && !trace_text_is(word, *words))
		words++;
	return *words;
}

static bool copy_name(struct bytes name, char out[LONGEST_NAME])
{
	if (!name.size || name.size >= LONGEST_NAME)
		return false;
	memcpy(out, name.data, name.size);
	out[name.size] = 0;
	return true;
}

static bool look_up(struct expression_parser *parser, enum trace_name_kind kind, struct bytes name,
		    struct trace_definition *out)
{
	/* Searching the debug information for these in vain would take a second. */
	static const char *const variables[] = { "jiffies", "vmemmap",	     "vmemmap_base",
						 "mem_map", "memstart_addr", "page_offset_base",
						 NULL };
	const struct trace_target *target = &parser->builder.kernel->target;
	char text[LONGEST_NAME];

	*out = (struct trace_definition){ 0 };
	if (target->define && !is_among(name, variables) && copy_name(name, text) &&
	    target->define(target->context, parser->tracepoint->name, kind, text, out))
		return true;
	parser_give_up_on(parser, name);
	return false;
}

static const char *const qualifiers[] = {
	"const", "volatile", "static", "__force", "__user", NULL
};
static const char *const integer_words[] = { "unsigned", "signed", "char", "short",
					     "int",	 "long",   NULL };
static const char *const typeof_words[] = { "typeof", "__typeof__", "__typeof", NULL };

static bool token_starts_type(const struct expression_parser *parser, const struct c_tokens *tokens)
{
	static const char *const others[] = { "void", "struct", "union", "__auto_type", NULL };
	bool is_signed;

	return tokens->kind == TOKEN_NAME &&
	       (is_among(tokens->text, qualifiers) || is_among(tokens->text, typeof_words) ||
		is_among(tokens->text, others) ||
		trace_type_size(tokens->text, parser->builder.kernel->long_size, &is_signed));
}

/* Whether the bracket that is next holds a type. Of an unknown name, only what follows can tell. */
static bool is_at_type_in_brackets(const struct expression_parser *parser)
{
	struct c_tokens ahead = parser->tokens;
	bool is_pointer = false;

	if (!tokens_take(&ahead, "(") || ahead.kind != TOKEN_NAME)
		return false;
	if (token_starts_type(parser, &ahead))
		return true;
	tokens_advance(&ahead);
	while (tokens_take(&ahead, "*"))
		is_pointer = true;
	return tokens_take(&ahead, ")") &&
	       (is_pointer || (ahead.kind != TOKEN_SIGN && ahead.kind != TOKEN_END) ||
		token_is(&ahead, "(") || token_is(&ahead, "~") || token_is(&ahead, "!"));
}

static void skip_qualifiers(struct c_tokens *tokens)
{
	while (tokens->kind == TOKEN_NAME && is_among(tokens->text, qualifiers))
		tokens_advance(tokens);
}

static struct type_name parse_named_type(struct expression_parser *parser)
{
	struct c_tokens *tokens = &parser->tokens;
	enum trace_name_kind kind = tokens_take(tokens, "struct") ? NAME_STRUCT :
				    tokens_take(tokens, "union")  ? NAME_UNION :
								    NAME_TYPEDEF;
	struct type_name type = { .is_bool =
					  token_is(tokens, "bool") || token_is(tokens, "_Bool") };
	bool is_enum = token_is(tokens, "enum"), is_integer = is_among(tokens->text, integer_words);
	struct trace_definition found;
	struct bytes name = tokens->text;

	if (tokens->kind != TOKEN_NAME)
		fail(parser);
	tokens_advance(tokens);
	for (; is_integer && is_among(tokens->text, integer_words); tokens_advance(tokens))
		name.size = (size_t)(tokens->text.data - name.data) + tokens->text.size;
	if (is_enum)
		tokens_advance(tokens);
	if (kind == NAME_TYPEDEF)
		type.size = type.scalar.size = trace_type_size(
			name, parser->builder.kernel->long_size, &type.scalar.is_signed);
	if (type.size || token_is(tokens, "*") || !look_up(parser, kind, name, &found))
		return type;
	type.size = found.size;
	if (found.is_integer && found.size <= 8)
		type.scalar = (struct scalar_type){ (uint8_t)found.size, found.is_signed };
	return type;
}

static struct type_name parse_type(struct expression_parser *parser)
{
	struct c_tokens *tokens = &parser->tokens;
	struct type_name type = { 0 };

	skip_qualifiers(tokens);
	if (tokens_take(tokens, "__auto_type")) {
		type.is_auto = true;
	} else if (tokens_take(tokens, "void")) {
		type.scalar.size = token_is(tokens, "*");
	} else if (tokens->kind == TOKEN_NAME && is_among(tokens->text, typeof_words)) {
		expression_ref operand;

		tokens_advance(tokens);
		parser_expect(parser, "(");
		operand = parse_expression(parser);
		parser_expect(parser, ")");
		if (operand->operation != OP_UNKNOWN)
			type = (struct type_name){ operand->type, operand->type.size };
	} else {
		type = parse_named_type(parser);
	}
	for (skip_qualifiers(tokens); tokens_take(tokens, "*"); skip_qualifiers(tokens)) {
		type = (struct type_name){ pointer_type(&parser->builder, type.scalar.size,
							type.scalar.is_signed) };
		type.size = type.scalar.size;
	}
	return type;
}

static expression_ref convert(struct expression_parser *parser, struct type_name type,
			      expression_ref operand)
{
	struct expression_builder *builder = &parser->builder;

	if (type.is_bool)
		operand = make_binary(builder, OP_OR, operand, make_number(builder, INT_TYPE, 0));
	if (type.is_auto)
		return operand;
	return type.scalar.size ? make_cast(builder, type.scalar, operand) : &unknown_expression;
}

/* A constant has the first type that holds it, of those that its base and suffix allow. */
static expression_ref parse_number(struct expression_parser *parser)
{
	struct bytes text = parser->tokens.text;
	uint8_t sizes[] = { 4, parser->builder.kernel->long_size, 8 };
	bool is_unsigned = false, is_decimal = text.data[0] != '0';
	char digits[LONGEST_NAME];
	size_t rank = 0;
	uint64_t number;

	for (; strchr("uUlL", text.data[text.size - 1]); text.size--) {
		is_unsigned |= (text.data[text.size - 1] | 0x20) == 'u';
		rank += (text.data[text.size - 1] | 0x20) == 'l';
	}
	if (!copy_name(text, digits) || rank > 2)
		return fail(parser);
	if (is_decimal || !digits[1]  ? !text_to_u64(digits, 10, &number) :
	    (digits[1] | 0x20) == 'x' ? !text_to_u64(digits + 2, 16, &number) :
	    (digits[1] | 0x20) == 'b' ? !text_to_u64(digits + 2, 2, &number) :
					!text_to_u64(digits, 8, &number))
		return fail(parser);
	tokens_advance(&parser->tokens);
	for (; rank < ARRAY_SIZE(sizes); rank++) {
		uint64_t most = UINT64_MAX >> (64 - 8 * sizes[rank]);

		if (number <= (is_decimal && !is_unsigned ? most / 2 : most))
			return make_number(
				&parser->builder,
				(struct scalar_type){ sizes[rank],
						      !is_unsigned && number <= most / 2 },
				number);
	}
	return make_number(&parser->builder, unsigned_type(8), number);
}

static expression_ref parse_quoted(struct expression_parser *parser)
{
	struct expression_builder *builder = &parser->builder;
	struct expression string = { OP_CONSTANT, pointer_type(builder, 1, false) };
	struct c_tokens *tokens = &parser->tokens;
	auto_buffer struct buffer text = { 0 };
	enum token_kind kind = tokens->kind;

	for (; tokens->kind == kind; tokens_advance(tokens))
		token_put_unescaped(&text, tokens->text);
	if (kind == TOKEN_CHARACTER)
		return text.size == 1 ? make_number(builder, INT_TYPE, (uint8_t)text.data[0]) :
					fail(parser);
	buffer_putc(&text, 0);
	string.constant.memory.data =
		text.failed ? NULL : arena_copy(builder->arena, text.data, text.size);
	string.constant.memory.size = text.size;
	builder->out_of_memory |= !string.constant.memory.data;
	return string.constant.memory.data ? make_expression(builder, string) : fail(parser);
}

const struct trace_field *parse_field_name(struct expression_parser *parser)
{
	const struct trace_field *field = NULL;
	char name[sizeof("common_") + LONGEST_NAME] = "common_", *own = name + strlen(name);
	struct c_tokens ahead = parser->tokens;
	/* REC->ent.pid is what the format lists as common_pid. */
	bool is_common = tokens_take(&ahead, "ent") && tokens_take(&ahead, ".");

	if (is_common)
		parser->tokens = ahead;
	if (parser->tokens.kind != TOKEN_NAME)
		fail(parser);
	else if (copy_name(parser->tokens.text, own))
		field = trace_field_find(&parser->tracepoint->format, is_common ? name : own);
	if (!field)
		parser_give_up_on(parser, parser->tokens.text);
	parser->reads_several_fields |= parser->field && parser->field != field;
	parser->field = field;
	tokens_advance(&parser->tokens);
	return field;
}

/* REC->, which a macro may have made (REC)->. */
static bool take_record(struct c_tokens *tokens)
{
	struct c_tokens ahead = *tokens;
	size_t brackets = 0;

	while (brackets < 8 && tokens_take(&ahead, "("))
		brackets++;
	if (!tokens_take(&ahead, "REC"))
		return false;
	while (brackets && tokens_take(&ahead, ")"))
		brackets--;
	if (brackets || !tokens_take(&ahead, "->"))
		return false;
	*tokens = ahead;
	return true;
}

static expression_ref parse_name(struct expression_parser *parser)
{
	struct bytes name = parser->tokens.text;
	struct trace_definition found;

	tokens_advance(&parser->tokens);
	if (token_is(&parser->tokens, "("))
		return parse_call(parser, name);
	for (size_t i = parser->local_count; i--;) {
		struct bytes local = parser->locals[i].name;

		if (local.size == name.size && !memcmp(local.data, name.data, name.size))
			return parser->locals[i].value;
	}
	if (trace_text_is(name, "true") || trace_text_is(name, "false"))
		return make_number(&parser->builder, INT_TYPE, name.data[0] == 't');
	if (!look_up(parser, NAME_ENUMERATOR, name, &found))
		return &unknown_expression;
	return make_number(
		&parser->builder,
		found.value == (int32_t)found.value  ? INT_TYPE :
		found.value == (uint32_t)found.value ? unsigned_type(4) :
						       (struct scalar_type){ 8, found.value < 0 },
		(uint64_t)found.value);
}

static void parse_declaration(struct expression_parser *parser)
{
	struct type_name type = parse_type(parser);
	struct local local = { parser->tokens.text };

	tokens_advance(&parser->tokens);
	parser_expect(parser, "=");
	local.value = convert(parser, type, parse_expression(parser));
	if (parser->local_count < MOST_LOCALS)
		parser->locals[parser->local_count++] = local;
	else
		fail(parser);
}

/* ({ declarations; value; }), as min() and its kin become. One that does more is unknown. */
static expression_ref parse_block(struct expression_parser *parser)
{
	struct c_tokens *tokens = &parser->tokens, start = *tokens;
	size_t outer_locals = parser->local_count;
	expression_ref value;

	tokens_advance(tokens);
	while (!parser->failed && token_starts_type(parser, tokens)) {
		parse_declaration(parser);
		parser_expect(parser, ";");
	}
	value = parse_expression(parser);
	parser_expect(parser, ";");
	parser_expect(parser, "}");
	parser->local_count = outer_locals;
	if (!parser->failed)
		return value;
	*tokens = start;
	parser->failed = !tokens_skip_brackets(tokens);
	return &unknown_expression;
}

static expression_ref parse_primary(struct expression_parser *parser)
{
	struct c_tokens *tokens = &parser->tokens;
	expression_ref value;

	if (take_record(tokens))
		return make_field(&parser->builder, parse_field_name(parser));
	if (tokens->kind == TOKEN_NAME)
		return parse_name(parser);
	if (tokens->kind == TOKEN_NUMBER)
		return parse_number(parser);
	if (tokens->kind == TOKEN_STRING || tokens->kind == TOKEN_CHARACTER)
		return parse_quoted(parser);
	if (!tokens_take(tokens, "("))
		return fail(parser);
	do
		value = token_is(tokens, "{") ? parse_block(parser) : parse_expression(parser);
	while (!parser->failed && tokens_take(tokens, ","));
	parser_expect(parser, ")");
	return value;
}

static expression_ref parse_postfix(struct expression_parser *parser)
{
	struct expression_builder *builder = &parser->builder;
	struct c_tokens *tokens = &parser->tokens;
	expression_ref value = parse_primary(parser);

	while (!parser->failed) {
		if (tokens_take(tokens, "[")) {
			value = make_load(builder, make_binary(builder, OP_ADD, value,
							       parse_expression(parser)));
			parser_expect(parser, "]");
		} else if (tokens_take(tokens, ".") || tokens_take(tokens, "->")) {
			value = parser_give_up_on(parser, tokens->text);
			tokens_advance(tokens);
		} else {
			break;
		}
	}
	return value;
}

static bool is_at_typedef_in_brackets(const struct expression_parser *parser)
{
	struct c_tokens ahead = parser->tokens;

	if (!tokens_take(&ahead, "(") || ahead.kind != TOKEN_NAME || parser->local_count)
		return false;
	tokens_advance(&ahead);
	return token_is(&ahead, ")");
}

static expression_ref parse_sizeof(struct expression_parser *parser)
{
	uint64_t size = 0;

	if (is_at_type_in_brackets(parser) || is_at_typedef_in_brackets(parser)) {
		tokens_advance(&parser->tokens);
		size = parse_type(parser).size;
		parser_expect(parser, ")");
	} else {
		expression_ref operand = parse_unary(parser);

		if (operand->operation == OP_CONTENTS)
			size = operand->field->is_dynamic ? 0 : operand->field->size;
		else if (operand->operation != OP_UNKNOWN)
			size = operand->constant.memory.size ?: operand->type.size;
	}
	return size ? make_number(&parser->builder,
				  unsigned_type(parser->builder.kernel->long_size), size) :
		      &unknown_expression;
}

static expression_ref address_of(struct expression_parser *parser, expression_ref operand)
{
	if (operand->operation == OP_LOAD)
		return operand->operands[0];
	return make_contents(&parser->builder,
			     operand->operation == OP_FIELD || operand->operation == OP_CONTENTS ?
				     operand->field :
				     NULL);
}

static expression_ref parse_prefixed(struct expression_parser *parser)
{
	struct expression_builder *builder = &parser->builder;
	struct c_tokens *tokens = &parser->tokens;
	struct type_name type;

	if (tokens_take(tokens, "-"))
		return make_binary(builder, OP_SUBTRACT, make_number(builder, INT_TYPE, 0),
				   parse_unary(parser));
	if (tokens_take(tokens, "+"))
		return make_binary(builder, OP_ADD, make_number(builder, INT_TYPE, 0),
				   parse_unary(parser));
	if (tokens_take(tokens, "~"))
		return make_binary(builder, OP_BIT_XOR, make_number(builder, INT_TYPE, UINT64_MAX),
				   parse_unary(parser));
	if (tokens_take(tokens, "!"))
		return make_choice(builder, parse_unary(parser), make_number(builder, INT_TYPE, 0),
				   make_number(builder, INT_TYPE, 1));
	if (tokens_take(tokens, "*"))
		return make_load(builder, parse_unary(parser));
	if (tokens_take(tokens, "&"))
		return address_of(parser, parse_unary(parser));
	if (tokens_take(tokens, "sizeof"))
		return parse_sizeof(parser);
	if (!is_at_type_in_brackets(parser))
		return parse_postfix(parser);
	tokens_advance(tokens);
	type = parse_type(parser);
	parser_expect(parser, ")");
	return convert(parser, type, parse_unary(parser));
}

/* Every recursion passes through here. */
static expression_ref nested(struct expression_parser *parser,
			     expression_ref (*parse)(struct expression_parser *parser))
{
	expression_ref value;

	if (parser->failed || parser->depth == MOST_NESTING)
		return fail(parser);
	parser->depth++;
	value = parse(parser);
	parser->depth--;
	return value;
}

static expression_ref parse_unary(struct expression_parser *parser)
{
	return nested(parser, parse_prefixed);
}

static expression_ref parse_binary(struct expression_parser *parser, int least_rank)
{
	static const struct {
		const char *sign;
		int rank;
		enum operation operation;
	} signs[] = {
		{ "||", 1, OP_OR },	     { "&&", 2, OP_AND },      { "|", 3, OP_BIT_OR },
		{ "^", 4, OP_BIT_XOR },	     { "&", 5, OP_BIT_AND },   { "==", 6, OP_EQUAL },
		{ "!=", 6, OP_UNEQUAL },     { "<", 7, OP_LESS },      { ">", 7, OP_GREATER },
		{ "<=", 7, OP_AT_MOST },     { ">=", 7, OP_AT_LEAST }, { "<<", 8, OP_SHIFT_LEFT },
		{ ">>", 8, OP_SHIFT_RIGHT }, { "+", 9, OP_ADD },       { "-", 9, OP_SUBTRACT },
		{ "*", 10, OP_MULTIPLY },    { "/", 10, OP_DIVIDE },   { "%", 10, OP_REMAINDER },
	};
	expression_ref left = parse_unary(parser);

	while (!parser->failed) {
		size_t i = 0;

		while (i < ARRAY_SIZE(signs) && !token_is(&parser->tokens, signs[i].sign))
			i++;
		if (i == ARRAY_SIZE(signs) || signs[i].rank < least_rank)
			break;
		tokens_advance(&parser->tokens);
		left = make_binary(&parser->builder, signs[i].operation, left,
				   parse_binary(parser, signs[i].rank + 1));
	}
	return left;
}

static expression_ref parse_conditional(struct expression_parser *parser)
{
	expression_ref condition = parse_binary(parser, 0), if_true;

	if (!tokens_take(&parser->tokens, "?"))
		return condition;
	if_true = token_is(&parser->tokens, ":") ? condition : parse_expression(parser);
	parser_expect(parser, ":");
	return make_choice(&parser->builder, condition, if_true, parse_expression(parser));
}

expression_ref parse_expression(struct expression_parser *parser)
{
	return nested(parser, parse_conditional);
}

expression_ref parse_argument(struct expression_parser *parser)
{
	struct c_tokens start = parser->tokens;
	expression_ref value;

	parser->failed = parser->reads_several_fields = false;
	parser->field = NULL;
	value = parse_expression(parser);
	if (parser->failed ||
	    (parser->tokens.kind != TOKEN_END && !token_is(&parser->tokens, ","))) {
		value = fail(parser);
		parser->tokens = start;
		tokens_skip_item(&parser->tokens);
	}
	/* After a stray bracket, there is no telling which argument is which. */
	if (!tokens_take(&parser->tokens, ","))
		parser->tokens = (struct c_tokens){ TOKEN_END };
	return value;
}
