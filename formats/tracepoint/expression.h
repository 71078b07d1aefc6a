/* An argument of a format's print line as a typed tree, and its value in a record. */
#pragma once

#include "formats/tracepoint/kernel_printf.h"
#include "formats/tracepoint/trace_format.h"

struct scalar_type {
	uint8_t size;
	bool is_signed, is_pointer;
	uint8_t target_size; /* of the integer that a pointer leads to; 0 if unknown */
	bool target_is_signed;
};

enum operation {
	OP_UNKNOWN, /* what only the running kernel could tell */
	OP_CONSTANT,
	OP_FIELD,
	OP_CONTENTS, /* a pointer to a field's bytes */
	OP_LENGTH, /* how many there are */
	OP_CAST,
	OP_LOAD,
	OP_ADVANCE, /* a pointer plus an integer */
	OP_CHOOSE,
	OP_AND,
	OP_OR,
	/* From here, both operands are integers of one type. */
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_BIT_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_SWAP_BYTES,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_LESS,
	OP_GREATER,
	OP_AT_MOST,
	OP_AT_LEAST,
	/* From here, the kernel's helpers that make a text. */
	OP_FLAGS,
	OP_SYMBOLIC,
	OP_HEX,
	OP_HEX_STRING,
	OP_ARRAY,
	OP_BITMASK,
};

/* A row of __print_flags() or __print_symbolic(). */
struct named_value {
	uint64_t value;
	struct bytes name;
	bool is_unknown;
};

struct expression {
	enum operation operation;
	struct scalar_type type;
	const struct expression *operands[3];
	struct operand constant;
	const struct trace_field *field;
	const struct named_value *rows;
	size_t row_count;
	uint32_t size, depth; /* of the tree, which bound the time and the stack that it takes */
};

struct evaluation {
	const struct printf_kernel *kernel;
	struct trace_record record;
};

/* @number as @type holds it, extended by its sign. */
static inline uint64_t scalar_wrap(struct scalar_type type, uint64_t number)
{
	unsigned int bits = 8U * type.size;

	return type.is_signed ? (uint64_t)sign_extend(number, bits) :
				number & UINT64_MAX >> (64 - bits);
}

/* False if the value cannot be known, or C leaves it undefined. */
bool expression_value(const struct expression *expression, const struct evaluation *in,
		      struct operand *out);

/* Appends the text of an argument of %s. False, with perhaps some put, if that cannot be known. */
bool expression_put_text(const struct expression *expression, const struct evaluation *in,
			 struct buffer *out);
