#include "formats/tracepoint/print_line.h"

#include "formats/base/text.h"
#include "formats/tracepoint/expression_parser.h"

#define LONGEST_PRINT_LINE (1 << 18)
#define MOST_PIECES 1024

void tabs_to_spaces(struct buffer *text, size_t start)
{
	for (char *tab;
	     start < text->size && (tab = memchr(text->data + start, '\t', text->size - start));
	     start = (size_t)(tab - text->data))
		*tab = ' ';
}

/* The kernel does not escape the quotes inside a format, so one ends where an argument follows. */
static bool take_unescaped_format(struct bytes print, struct c_tokens *tokens, struct buffer *out)
{
	for (size_t end = 1; end < print.size; end++) {
		struct bytes rest = bytes_from(print, end);

		if (trace_text_is(rest, "\"") || trace_text_is(rest, "\",") ||
		    bytes_start_with(rest, "\", REC->", 8) || bytes_start_with(rest, "\", __", 5) ||
		    bytes_start_with(rest, "\", (", 4)) {
			out->size = 0;
			buffer_put(out, print.data + 1, end - 1);
			*tokens = tokens_over(bytes_from(rest, MIN(rest.size, 2)));
			return true;
		}
	}
	return false;
}

/* Leaves @tokens at the first argument. */
static bool take_format(struct bytes print, struct c_tokens *tokens, struct buffer *out)
{
	*tokens = tokens_over(print);
	if (tokens->kind != TOKEN_STRING || print.size > LONGEST_PRINT_LINE)
		return false;
	for (; tokens->kind == TOKEN_STRING; tokens_advance(tokens))
		token_put_unescaped(out, tokens->text);
	return tokens->kind == TOKEN_END || tokens_take(tokens, ",") ||
	       take_unescaped_format(print, tokens, out);
}

static expression_ref next_argument(struct expression_parser *parser, struct print_line *line)
{
	expression_ref value = parse_argument(parser);

	line->has_syntax_error |= parser->failed;
	return value;
}

/* Whether the conversion leaves the value of the piece's field as it is. */
static void find_shortcut(struct print_piece *piece)
{
	const struct conversion *conversion = &piece->conversion;
	const struct expression *value = piece->value;

	if (piece->width || piece->precision || conversion->width >= 0 ||
	    conversion->precision >= 0 || conversion->plus || !piece->field ||
	    value->field != piece->field)
		return;
	if (conversion->letter == 's' && value->operation == OP_CONTENTS)
		piece->role = PIECE_TEXT;
	else if (value->operation == OP_FIELD && conversion->size >= value->type.size &&
		 conversion->letter == (value->type.is_signed ? 'd' : 'u'))
		piece->role = PIECE_DECIMAL;
}

static void take_arguments(struct expression_parser *parser, struct print_line *line,
			   struct print_piece *piece)
{
	/* What an unknown conversion would take is unknown too. */
	if (!piece->conversion.letter)
		parser->tokens = (struct c_tokens){ TOKEN_END };
	if (piece->conversion.takes_width)
		piece->width = next_argument(parser, line);
	if (piece->conversion.takes_precision)
		piece->precision = next_argument(parser, line);
	piece->value = next_argument(parser, line);
	piece->field = parser->reads_several_fields ? NULL : parser->field;
	find_shortcut(piece);
}

static bool prints_field(const struct print_piece *piece, const char *name)
{
	return piece->field && piece->conversion.letter == 'x' &&
	       text_equal(piece->field->name, name);
}

/* The kernel has code of its own to print a probe, and the print line is only an outline of that.
 */
static void adapt_to_probe(struct print_line *line)
{
	struct print_piece *pieces = line->pieces;

	if (prints_field(&pieces[0], "__probe_ip")) {
		pieces[0].role = PIECE_PROBE_SITE;
	} else if (line->count > 1 && prints_field(&pieces[0], "__probe_func") &&
		   prints_field(&pieces[1], "__probe_ret_ip")) {
		struct print_piece function = pieces[0], caller = pieces[1];

		pieces[0] = (struct print_piece){ function.literal, caller.conversion,
						  .value = caller.value, caller.field,
						  PIECE_PROBE_SITE };
		pieces[1] = (struct print_piece){ caller.literal, function.conversion,
						  .value = function.value, function.field,
						  PIECE_PROBE_FUNCTION };
	} else {
		return;
	}
	for (struct print_piece *piece = pieces + 1; piece + 1 < pieces + line->count; piece++) {
		struct bytes *before = &piece->literal, *after = &piece[1].literal;

		if (piece->conversion.letter != 's' || !piece->field || !before->size ||
		    before->data[before->size - 1] != '"' || !bytes_start_with(*after, "\"", 1))
			continue;
		piece->role = PIECE_PROBE_STRING;
		before->size--;
		*after = bytes_from(*after, 1);
	}
}

struct pp_error *print_line_compile(const struct tracepoint *tracepoint,
				    const struct printf_kernel *kernel, struct arena *arena,
				    struct print_line *out)
{
	struct expression_parser parser = { { arena, kernel }, .tracepoint = tracepoint };
	auto_vector VECTOR(struct print_piece) pieces = { 0 };
	auto_buffer struct buffer text = { 0 };
	struct bytes format;

	*out = (struct print_line){ .may_be_uprobe =
					    text_starts_with(tracepoint->name, "uprobes:") ||
					    text_starts_with(tracepoint->name, "probe_") ||
					    text_starts_with(tracepoint->name, "sdt_") };
	if (!take_format(tracepoint->format.print, &parser.tokens, &text))
		return NULL;
	tabs_to_spaces(&text, 0);
	format.data = (const uint8_t *)arena_strdup(arena, buffer_string(&text));
	TRY(format.data ? buffer_check(&text) : error_no_memory());
	format.size = strlen((const char *)format.data);
	for (bool has_more = true; has_more;) {
		struct print_piece piece = { 0 };

		if (pieces.count == MOST_PIECES)
			return NULL;
		has_more =
			printf_next(&format, kernel->long_size, &piece.literal, &piece.conversion);
		if (piece.conversion.letter == '%')
			piece.literal.size++;
		else if (has_more)
			take_arguments(&parser, out, &piece);
		TRY(vector_push(&pieces, piece));
	}
	out->pieces = arena_copy(arena, pieces.items, pieces.count * sizeof(*pieces.items));
	if (!out->pieces || parser.builder.out_of_memory)
		return error_no_memory();
	out->count = pieces.count;
	out->first_unknown = parser.first_unknown;
	adapt_to_probe(out);
	return NULL;
}

static bool put_probe_site(const struct print_line *line, const struct print_piece *piece,
			   const struct evaluation *in, struct buffer *out)
{
	struct trace_value site = trace_field_read(piece->field, in->record.raw);

	/* Some kernels have addresses that programs have too. */
	if (in->record.is_of_user ||
	    (line->may_be_uprobe && !(site.number >> (8 * in->kernel->long_size - 1))))
		return false;
	return printf_put_symbol(out, in->kernel, site.number, in->record.time,
				 piece->role == PIECE_PROBE_SITE);
}

static bool put_probe_string(const struct print_piece *piece, const struct evaluation *in,
			     struct buffer *out)
{
	struct bytes contents;
	bool is_known;

	if (trace_field_contents(piece->field, in->record.raw, &contents) && !contents.size) {
		buffer_puts(out, "(fault)");
		return true;
	}
	buffer_putc(out, '"');
	is_known = expression_put_text(piece->value, in, out);
	buffer_putc(out, '"');
	return is_known;
}

static bool put_converted(const struct print_piece *piece, const struct evaluation *in,
			  struct buffer *out)
{
	struct conversion conversion = piece->conversion;
	size_t start = out->size;
	struct operand operand;

	if (piece->width) {
		if (!expression_value(piece->width, in, &operand))
			return false;
		conversion_set_width(&conversion, (int32_t)operand.number);
	}
	if (piece->precision) {
		if (!expression_value(piece->precision, in, &operand))
			return false;
		conversion_set_precision(&conversion, (int32_t)operand.number);
	}
	if (conversion.letter != 's')
		return expression_value(piece->value, in, &operand) &&
		       printf_put(out, &conversion, operand, in->kernel, in->record.time);
	if (!expression_put_text(piece->value, in, out))
		return false;
	printf_fit_text(out, start, &conversion);
	return true;
}

static bool put_field(const struct print_piece *piece, struct bytes raw, struct buffer *out)
{
	const struct trace_field *field = piece->field;
	bool is_signed = field->kind == TRACE_SIGNED;
	struct bytes contents;
	uint64_t number;

	if (!trace_field_contents(field, raw, &contents))
		return false;
	if (piece->role == PIECE_TEXT) {
		buffer_put(out, contents.data, strnlen((const char *)contents.data, contents.size));
		return true;
	}
	number = trace_load(contents.data, contents.size, field->big_endian, is_signed);
	trace_put_decimal(out, number, is_signed);
	return true;
}

static bool put_value(const struct print_line *line, const struct print_piece *piece,
		      const struct evaluation *in, struct buffer *out)
{
	switch (piece->role) {
	case PIECE_DECIMAL:
	case PIECE_TEXT:
		return put_field(piece, in->record.raw, out);
	case PIECE_PROBE_STRING:
		return put_probe_string(piece, in, out);
	case PIECE_PLAIN:
		return put_converted(piece, in, out);
	default:
		return put_probe_site(line, piece, in, out) || put_converted(piece, in, out);
	}
}

void print_line_put_value(const struct print_line *line, const struct print_piece *piece,
			  const struct evaluation *in, struct buffer *out)
{
	size_t start = out->size;

	if (put_value(line, piece, in, out))
		return;
	out->size = start;
	buffer_putc(out, '?');
}
