/* A format's print line, compiled once. Any number of threads may then print with it. */
#pragma once

#include "formats/tracepoint/expression.h"
#include "formats/tracepoint/tracepoints.h"

/* Some text, and the conversion after it. */
struct print_piece {
	struct bytes literal;
	struct conversion conversion;
	const struct expression *width, *precision, *value; /* each NULL if there is none */
	const struct trace_field *field; /* that @value reads, if it reads just one */
	enum {
		PIECE_PLAIN,
		PIECE_DECIMAL, /* a field as it is, which most are */
		PIECE_TEXT,
		PIECE_PROBE_SITE, /* by name and offset */
		PIECE_PROBE_FUNCTION, /* by name */
		PIECE_PROBE_STRING, /* in quotes, which the literals lack */
	} role;
};

struct print_line {
	struct print_piece *pieces; /* none if the format has no text that can be read */
	size_t count;
	bool may_be_uprobe;
	bool has_syntax_error;
	struct bytes first_unknown; /* the first name or token that has no value here */
};

must_check struct pp_error *print_line_compile(const struct tracepoint *tracepoint,
					       const struct printf_kernel *kernel,
					       struct arena *arena, struct print_line *out);

/* The value of @piece, without its literal; or ? if that cannot be known. */
void print_line_put_value(const struct print_line *line, const struct print_piece *piece,
			  const struct evaluation *in, struct buffer *out);

/* A tab that lays a message out is not data, and is not worth an escape. From @start on. */
void tabs_to_spaces(struct buffer *text, size_t start);
