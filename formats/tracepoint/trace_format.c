#include "formats/tracepoint/trace_format.h"

#include "formats/base/text.h"
#include "formats/tracepoint/trace_words.h"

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
		if (!is_digit(text.data[i]))
			return false;
		value = value * 10 + (uint32_t)(text.data[i] - '0');
	}
	*out = value;
	return true;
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

static bool has_word(struct bytes text, const char *word)
{
	while (text.size) {
		if (trace_text_is(take_until(&text, ' '), word))
			return true;
	}
	return false;
}

#define LONG 0xff

/* u8, __le32, int64_t and their kin. */
static uint8_t size_in_name(struct bytes name, bool *is_signed)
{
	static const char *const stems[] = { "s", "int", "u", "uint", "u_int", "le", "be", "x" };
	uint32_t bits;

	take_prefix(&name, "__");
	if (name.size > 2 && !memcmp(name.data + name.size - 2, "_t", 2))
		name.size -= 2;
	for (size_t i = 0; i < ARRAY_SIZE(stems); i++) {
		if (read_number(name, stems[i], &bits) &&
		    (bits == 8 || bits == 16 || bits == 32 || bits == 64)) {
			*is_signed = i < 2;
			return (uint8_t)(bits / 8);
		}
	}
	return 0;
}

uint8_t trace_type_size(struct bytes type, uint8_t long_size, bool *is_signed)
{
	static const struct {
		const char *word;
		uint8_t size;
		bool is_signed;
	} words[] = {
		{ "char", 1 },
		{ "short", 2, true },
		{ "long", LONG, true },
		{ "int", 4, true },
		{ "signed", 4, true },
		{ "unsigned", 4 },
		{ "enum", 4 },
		{ "bool", 1 },
		{ "_Bool", 1 },
		{ "u_char", 1 },
		{ "ushort", 2 },
		{ "uint", 4 },
		{ "ulong", LONG },
		{ "size_t", LONG },
		{ "ssize_t", LONG, true },
		{ "uintptr_t", LONG },
		{ "loff_t", 8, true },
		{ "pid_t", 4, true },
		{ "gfp_t", 4 },
		{ "dev_t", 4 },
		{ "umode_t", 2 },
		{ "uid_t", 4 },
		{ "gid_t", 4 },
		{ "fmode_t", 4 },
		{ "pgoff_t", LONG },
		{ "ktime_t", 8, true },
		{ "blk_opf_t", 4 },
		{ "cpumask_t", LONG },
		{ "__kernel_rwf_t", 4, true },
	};

	*is_signed = false;
	if (type.size && memchr(type.data, '*', type.size))
		return long_size;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!has_word(type, words[i].word))
			continue;
		*is_signed = (words[i].is_signed || has_word(type, "signed")) &&
			     !has_word(type, "unsigned");
		if (words[i].size != LONG)
			return words[i].size;
		return memmem(type.data, type.size, "long long", 9) ? 8 : long_size;
	}
	take_prefix(&type, "const ");
	return size_in_name(type, is_signed);
}

struct declaration {
	struct bytes type, name;
	uint32_t length; /* of an array; 0 unless it is given as a number */
	bool is_array;
};

/* TYPE NAME, TYPE NAME[LENGTH], or __data_loc TYPE[] NAME. */
static bool read_declaration(struct bytes text, struct trace_field *field, struct declaration *out)
{
	size_t start;

	field->is_word = bytes_start_with(text, "__word ", strlen("__word "));
	field->is_relative = take_prefix(&text, "__rel_loc ");
	field->is_dynamic = field->is_relative || take_prefix(&text, "__data_loc ");
	if (text.size && text.data[text.size - 1] == ']') {
		struct bytes length = text;

		text = take_until(&length, '[');
		out->is_array = true;
		if (length.size)
			read_number((struct bytes){ length.data, length.size - 1 }, "",
				    &out->length);
	}
	for (start = text.size; start && is_word_char(text.data[start - 1]);)
		start--;
	out->name = bytes_from(text, start);
	text.size = start;
	out->type = take_until(&text, '[');
	return out->name.size && out->type.size;
}

static void classify(struct trace_field *field, const struct declaration *declared,
		     uint8_t long_size)
{
	bool is_pointer = memchr(declared->type.data, '*', declared->type.size), is_signed;
	uint32_t size;

	if (!declared->is_array && !field->is_dynamic && is_integer_size(field->size)) {
		field->kind = is_pointer       ? TRACE_ADDRESS :
			      field->is_signed ? TRACE_SIGNED :
						 TRACE_UNSIGNED;
		return;
	}
	size = trace_type_size(declared->type, long_size, &is_signed);
	if (size)
		field->is_signed = is_signed || (size == 1 && field->is_signed);
	else if (declared->length)
		size = field->size / declared->length;
	field->element_size = is_integer_size(size) ? (uint8_t)size : 0;
	field->kind = field->is_word || (has_word(declared->type, "char") && !is_pointer &&
					 !has_word(declared->type, "unsigned")) ?
			      TRACE_TEXT :
			      TRACE_ARRAY;
}

static bool read_field(struct bytes line, struct trace_field *field, struct declaration *declared)
{
	uint32_t is_signed = 0;

	if (line.size > MAX_LINE_OF_FIELD || !take_prefix(&line, "field:") ||
	    !read_declaration(take_until(&line, ';'), field, declared) ||
	    !read_number(take_until(&line, ';'), "offset:", &field->offset) ||
	    !read_number(take_until(&line, ';'), "size:", &field->size))
		return false;
	field->is_signed = read_number(take_until(&line, ';'), "signed:", &is_signed) && is_signed;
	return field->offset + field->size <= TRACE_RECORD_MAX &&
	       (!field->is_dynamic || (field->size == 4 && !declared->is_array));
}

/* The kernel keeps many addresses in an unsigned long, and casts them to print them. */
static bool is_printed_as_pointer(const struct trace_field *field, struct bytes print)
{
	static const char cast[] = "(void *)REC->";
	size_t length = strlen(field->name);
	const uint8_t *at;

	while (print.size && (at = memmem(print.data, print.size, cast, strlen(cast)))) {
		print = bytes_from(print, (size_t)(at - print.data) + strlen(cast));
		if (bytes_start_with(print, field->name, length) &&
		    (print.size == length || !is_word_char(print.data[length])))
			return true;
	}
	return text_starts_with(field->name, "__probe_");
}

struct pp_error *trace_format_parse(struct bytes text, bool big_endian, uint8_t long_size,
				    struct arena *arena, struct trace_format *out)
{
	auto_vector VECTOR(struct trace_field) fields = { 0 };

	*out = (struct trace_format){ 0 };
	/* The print line is the last, and its text may hold line breaks. */
	for (text = trim(text); text.size; text = trim(text)) {
		struct trace_field field = { .big_endian = big_endian };
		struct declaration declared = { 0 };

		if (take_prefix(&text, "print fmt:")) {
			out->print = text;
			break;
		}
		if (!read_field(trace_next_line(&text), &field, &declared) ||
		    fields.count == MAX_FIELDS)
			continue;
		classify(&field, &declared, long_size);
		field.name =
			arena_strndup(arena, (const char *)declared.name.data, declared.name.size);
		field.type =
			arena_strndup(arena, (const char *)declared.type.data, declared.type.size);
		TRY(field.name && field.type ? vector_push(&fields, field) : error_no_memory());
	}
	vector_for_each(field, &fields) {
		if (field->kind == TRACE_UNSIGNED && field->size == long_size &&
		    is_printed_as_pointer(field, out->print))
			field->kind = TRACE_ADDRESS;
	}
	if (!fields.count)
		return NULL;
	out->fields = arena_copy(arena, fields.items, fields.count * sizeof(*fields.items));
	out->field_count = out->fields ? fields.count : 0;
	return out->fields ? NULL : error_no_memory();
}

const struct trace_field *trace_field_find(const struct trace_format *format, const char *name)
{
	for (size_t i = 0; i < format->field_count; i++) {
		if (text_equal(format->fields[i].name, name))
			return &format->fields[i];
	}
	return NULL;
}

bool trace_field_is_own(const struct trace_field *field)
{
	return !text_starts_with(field->name, "common_") && !text_equal(field->name, "__text");
}

bool trace_field_points_to_text(const struct trace_field *field)
{
	return field->kind == TRACE_ADDRESS &&
	       (text_equal(field->type, "const char *") || text_equal(field->type, "char *"));
}

bool trace_field_contents(const struct trace_field *field, struct bytes raw, struct bytes *out)
{
	/* A last field of no size takes the rest. */
	*out = field->size ? bytes_slice(raw, field->offset, field->size) :
			     bytes_from(raw, field->offset);
	if (out->data && field->is_dynamic) {
		uint32_t place = load_u32(out->data, field->big_endian);

		*out = bytes_slice(raw,
				   (place & 0xffff) + (field->is_relative ? field->offset + 4 : 0),
				   place >> 16);
	}
	return out->data;
}

struct trace_value trace_field_read(const struct trace_field *field, struct bytes raw)
{
	struct trace_value value = { TRACE_ABSENT };
	struct bytes contents;

	if (!field || !trace_field_contents(field, raw, &contents))
		return value;
	value.kind = field->kind;
	if (trace_is_number(field->kind)) {
		value.number = trace_load(contents.data, contents.size, field->big_endian,
					  field->kind == TRACE_SIGNED);
		return value;
	}
	/* Even an empty string has its terminator. A probe that could not read one stores none. */
	if (field->kind == TRACE_TEXT && field->is_dynamic && !contents.size)
		return (struct trace_value){ TRACE_ABSENT };
	if (field->kind == TRACE_TEXT)
		contents.size = strnlen((const char *)contents.data, contents.size);
	value.bytes = contents;
	return field->is_word ? trace_word_find(contents, field->name) : value;
}

size_t trace_field_length(const struct trace_field *field, struct bytes array)
{
	return array.size / (field->element_size ?: 1);
}

uint64_t trace_field_element(const struct trace_field *field, struct bytes array, size_t index)
{
	size_t size = field->element_size ?: 1;

	return trace_load(array.data + index * size, size, field->big_endian, field->is_signed);
}

void trace_put_decimal(struct buffer *out, uint64_t number, bool is_signed)
{
	if (is_signed && (int64_t)number < 0) {
		buffer_putc(out, '-');
		number = -number;
	}
	buffer_put_decimal(out, number, 0, ' ');
}

void trace_value_put(struct buffer *out, const struct trace_field *field, struct trace_value value)
{
	switch (value.kind) {
	case TRACE_ABSENT:
		buffer_putc(out, '?');
		break;
	case TRACE_UNSIGNED:
	case TRACE_SIGNED:
		trace_put_decimal(out, value.number, value.kind == TRACE_SIGNED);
		break;
	case TRACE_ADDRESS:
		buffer_puts(out, "0x");
		buffer_put_hex(out, value.number, 0, '0');
		break;
	case TRACE_TEXT:
		buffer_put(out, value.bytes.data, value.bytes.size);
		break;
	case TRACE_ARRAY:
		buffer_putc(out, '{');
		for (size_t i = 0; i < trace_field_length(field, value.bytes); i++) {
			buffer_puts(out, i ? "," : "");
			trace_put_decimal(out, trace_field_element(field, value.bytes, i),
					  field->is_signed);
		}
		buffer_putc(out, '}');
	}
}

void trace_format_put_fields(const struct trace_format *format, struct bytes raw,
			     struct buffer *out)
{
	size_t start = out->size;

	for (size_t i = 0; i < format->field_count; i++) {
		const struct trace_field *field = &format->fields[i];

		if (!trace_field_is_own(field))
			continue;
		buffer_printf(out, "%s%s=", out->size > start ? " " : "", field->name);
		trace_value_put(out, field, trace_field_read(field, raw));
	}
}
