#include "formats/tracepoint/trace_format.h"

#include <inttypes.h>

#include "formats/tracepoint/trace_grammar.h"

#define MAX_FIELDS 256
#define MAX_LINE_OF_FIELD 512

static bool is_blank(uint8_t c)
{
	return c == ' ' || c == '\t' || c == '\n';
}

static struct bytes trim(struct bytes text)
{
	while (text.size && is_blank(text.data[0]))
		text = bytes_from(text, 1);
	while (text.size && is_blank(text.data[text.size - 1]))
		text.size--;
	return text;
}

/* Takes all up to @separator, or to the end, from @text. */
static struct bytes take_until(struct bytes *text, char separator)
{
	const uint8_t *end = text->size ? memchr(text->data, separator, text->size) : NULL;
	struct bytes piece = { text->data, end ? (size_t)(end - text->data) : text->size };

	*text = bytes_from(*text, piece.size + (end != NULL));
	return trim(piece);
}

static bool take_prefix(struct bytes *text, const char *prefix)
{
	if (!bytes_start_with(*text, prefix, strlen(prefix)))
		return false;
	*text = trim(bytes_from(*text, strlen(prefix)));
	return true;
}

struct bytes trace_next_line(struct bytes *text)
{
	return take_until(text, '\n');
}

static bool read_number(struct bytes text, const char *label, uint32_t *out)
{
	uint32_t value = 0;

	if (!text.size || !take_prefix(&text, label) || !text.size || text.size > 9)
		return false;
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] < '0' || text.data[i] > '9')
			return false;
		value = value * 10 + (uint32_t)(text.data[i] - '0');
	}
	*out = value;
	return true;
}

/* Words and stars. Anything else could not be repeated to the library. */
static bool is_plain_type(struct bytes type)
{
	for (size_t i = 0; i < type.size; i++) {
		if (!trace_is_word_char(type.data[i]) && type.data[i] != ' ' && type.data[i] != '*')
			return false;
	}
	return type.size && trace_is_word_char(type.data[0]);
}

/* TYPE NAME, TYPE NAME[LENGTH], or __data_loc TYPE[] NAME. */
static bool read_declaration(struct bytes text, struct trace_field *out)
{
	size_t start;

	out->is_relative = take_prefix(&text, "__rel_loc ");
	out->is_dynamic = out->is_relative || take_prefix(&text, "__data_loc ");
	if (text.size && text.data[text.size - 1] == ']') {
		struct bytes length = text;

		text = take_until(&length, '[');
		out->is_array = true;
		read_number(take_until(&length, ']'), "", &out->length);
	}
	for (start = text.size; start && trace_is_word_char(text.data[start - 1]);)
		start--;
	out->name = bytes_from(text, start);
	text.size = start;
	out->type = take_until(&text, '[');
	return out->name.size && is_plain_type(out->type);
}

bool trace_field_parse(struct bytes line, struct trace_field *out)
{
	uint32_t is_signed = 0;

	*out = (struct trace_field){ 0 };
	if (line.size > MAX_LINE_OF_FIELD || !take_prefix(&line, "field:") ||
	    !read_declaration(take_until(&line, ';'), out) ||
	    !read_number(take_until(&line, ';'), "offset:", &out->offset) ||
	    !read_number(take_until(&line, ';'), "size:", &out->size))
		return false;
	out->is_signed = read_number(take_until(&line, ';'), "signed:", &is_signed) && is_signed;
	return out->offset + out->size <= TRACE_RECORD_MAX &&
	       (!out->is_dynamic || (out->size == 4 && !out->is_array));
}

bool trace_format_identify(struct bytes text, struct bytes *name, uint64_t *id)
{
	uint32_t number;

	*name = trace_next_line(&text);
	if (!take_prefix(name, "name:") || !read_number(trace_next_line(&text), "ID:", &number))
		return false;
	*id = number;
	return true;
}

struct pp_error *trace_format_parse(struct bytes text, struct trace_format *out)
{
	struct trace_field field;

	/* The print line is the last, and its text may hold line breaks. */
	for (text = trim(text); text.size; text = trim(text)) {
		if (take_prefix(&text, "print fmt:")) {
			out->print = text;
			break;
		}
		if (trace_field_parse(trace_next_line(&text), &field) &&
		    out->fields.count < MAX_FIELDS)
			TRY(vector_push(&out->fields, field));
	}
	return NULL;
}

void trace_format_deinit(struct trace_format *format)
{
	vector_deinit(&format->fields);
}

static void rewrite_field(const struct trace_field *field, struct buffer *out)
{
	buffer_puts(out, "\tfield:");
	if (field->is_dynamic)
		buffer_puts(out, field->is_relative ? "__rel_loc " : "__data_loc ");
	buffer_put(out, field->type.data, field->type.size);
	buffer_puts(out, field->is_dynamic ? "[] " : " ");
	buffer_put(out, field->name.data, field->name.size);
	if (field->is_array)
		buffer_printf(out, "[%u]", field->length);
	buffer_printf(out, ";\toffset:%u;\tsize:%u;\tsigned:%d;\n", field->offset, field->size,
		      field->is_signed);
}

bool trace_format_rewrite(const struct trace_format *format, uint16_t id, uint8_t long_size,
			  struct buffer *out)
{
	buffer_printf(out, "name: event\nID: %u\nformat:\n", id);
	buffer_puts(out, "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n");
	vector_for_each(field, &format->fields)
		rewrite_field(field, out);
	buffer_puts(out, "\nprint fmt: ");
	buffer_put(out, format->print.data, format->print.size);
	buffer_putc(out, '\n');
	return !out->failed &&
	       trace_print_vet(format, long_size, out->data + out->size - 1 - format->print.size);
}

bool trace_field_contents(const struct trace_field *field, struct bytes raw, bool big_endian,
			  struct bytes *out)
{
	/* A last field of no size takes the rest. */
	*out = field->size ? bytes_slice(raw, field->offset, field->size) :
			     bytes_from(raw, field->offset);
	if (out->data && field->is_dynamic) {
		uint32_t place = load_u32(out->data, big_endian);

		*out = bytes_slice(raw,
				   (place & 0xffff) + (field->is_relative ? field->offset + 4 : 0),
				   place >> 16);
	}
	return out->data;
}

static bool type_has(const struct trace_field *field, const char *word)
{
	return memmem(field->type.data, field->type.size, word, strlen(word));
}

static void put_value(const struct trace_field *field, struct bytes contents, bool big_endian,
		      struct buffer *out)
{
	bool is_many = field->is_array || field->is_dynamic || !field->size || field->size > 8;
	uint64_t value;

	if (is_many && type_has(field, "char") && !type_has(field, "unsigned") &&
	    !type_has(field, "*")) {
		buffer_put(out, contents.data, strnlen((const char *)contents.data, contents.size));
		return;
	}
	if (is_many) {
		buffer_puts(out, "ARRAY[");
		for (size_t i = 0; i < contents.size; i++) {
			buffer_puts(out, i ? ", " : "");
			buffer_put_hex(out, contents.data[i], 2, '0');
		}
		buffer_putc(out, ']');
		return;
	}
	value = load_uint(contents.data, contents.size, big_endian);
	if (type_has(field, "*") || (type_has(field, "long") && !field->is_signed))
		buffer_printf(out, "0x%" PRIx64, value);
	else if (field->is_signed)
		buffer_printf(out, "%" PRId64, sign_extend(value, 8 * field->size));
	else
		buffer_put_decimal(out, value, 0, ' ');
}

void trace_format_put_fields(const struct trace_format *format, struct bytes raw, bool big_endian,
			     struct buffer *out)
{
	size_t start = out->size;
	struct bytes contents;

	vector_for_each(field, &format->fields) {
		if (bytes_start_with(field->name, "common_", strlen("common_")))
			continue;
		if (out->size > start)
			buffer_putc(out, ' ');
		buffer_put(out, field->name.data, field->name.size);
		buffer_putc(out, '=');
		if (trace_field_contents(field, raw, big_endian, &contents))
			put_value(field, contents, big_endian, out);
		else
			buffer_puts(out, "[missing]");
	}
}
