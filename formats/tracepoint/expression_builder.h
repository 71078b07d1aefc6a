/*
 * Makes expressions by C's rules for types, and works out at once those that are constant. None of
 * these returns NULL: what is unknown, too large or out of memory is the unknown expression.
 */
#pragma once

#include "formats/tracepoint/expression.h"

struct expression_builder {
	struct arena *arena;
	const struct printf_kernel *kernel;
	bool out_of_memory;
};

extern const struct expression unknown_expression;

#define INT_TYPE ((struct scalar_type){ 4, true })

static inline struct scalar_type unsigned_type(uint8_t size)
{
	return (struct scalar_type){ size };
}

static inline struct scalar_type pointer_type(const struct expression_builder *builder,
					      uint8_t target_size, bool target_is_signed)
{
	return (struct scalar_type){ builder->kernel->long_size, false, true, target_size,
				     target_is_signed };
}

typedef const struct expression *expression_ref;

/* A copy of @model, whose size and depth need not be set. */
expression_ref make_expression(struct expression_builder *builder, struct expression model);
expression_ref make_number(struct expression_builder *builder, struct scalar_type type,
			   uint64_t number);
/* REC->NAME */
expression_ref make_field(struct expression_builder *builder, const struct trace_field *field);
/* A pointer to the data of @field, which may be NULL. */
expression_ref make_contents(struct expression_builder *builder, const struct trace_field *field);
expression_ref make_cast(struct expression_builder *builder, struct scalar_type type,
			 expression_ref operand);
expression_ref make_load(struct expression_builder *builder, expression_ref pointer);
expression_ref make_binary(struct expression_builder *builder, enum operation operation,
			   expression_ref left, expression_ref right);
expression_ref make_choice(struct expression_builder *builder, expression_ref condition,
			   expression_ref if_true, expression_ref if_false);
