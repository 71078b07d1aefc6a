/* Reads the C of a print line's arguments. expression_calls.c has the calls of the kernel's
 * helpers. */
#pragma once

#include "formats/tracepoint/c_tokens.h"
#include "formats/tracepoint/expression_builder.h"
#include "formats/tracepoint/tracepoints.h"

#define MOST_LOCALS 32

struct expression_parser {
	struct expression_builder builder;
	struct c_tokens tokens;
	const struct tracepoint *tracepoint;
	bool failed; /* the argument is no C that can be read */
	unsigned int depth;
	struct local {
		struct bytes name;
		expression_ref value;
	} locals[MOST_LOCALS]; /* of the ({ }) that are open */
	size_t local_count;
	const struct trace_field *field; /* that the argument reads */
	bool reads_several_fields;
	struct bytes first_unknown; /* the first name or token that has no value here */
};

/* One argument, up to its comma. One that cannot be read is passed over, and is unknown. */
expression_ref parse_argument(struct expression_parser *parser);

/* The rest are for expression_calls.c. */
expression_ref parse_expression(struct expression_parser *parser);
/* From the bracket after the function's @name. */
expression_ref parse_call(struct expression_parser *parser, struct bytes name);
/* NULL if the event has no such field. */
const struct trace_field *parse_field_name(struct expression_parser *parser);
void parser_expect(struct expression_parser *parser, const char *sign);
expression_ref parser_give_up_on(struct expression_parser *parser, struct bytes name);
