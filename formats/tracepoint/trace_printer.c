#include "formats/tracepoint/trace_printer.h"

#include "formats/base/text.h"
#include "formats/base/threads/lock.h"
#include "formats/tracepoint/print_line.h"

struct compiled_format {
	struct print_line line;
	/* Of trace_printk()'s event: its format, and the arguments that were packed for it. */
	const struct trace_field *format, *arguments;
	bool is_message; /* its whole text was finished elsewhere */
};

struct trace_printer {
	const struct tracepoints *tracepoints;
	struct printf_kernel kernel;
	VECTOR(struct kernel_string) strings;
	pthread_mutex_t lock; /* to compile, and so of @arena */
	struct arena arena;
	const struct compiled_format *formats[]; /* in the order of tracepoints->all */
};

/* The kernel escapes line breaks, tabs and quotes in these, but not backslashes. */
static void unescape_listed_string(char *text)
{
	char *to = text;

	for (; *text; text++) {
		if (text[0] == '\\' && text[1] && strchr("nt\"", text[1])) {
			text++;
			*to++ = (char)(*text == 'n' ? '\n' : *text == 't' ? '\t' : '"');
		} else {
			*to++ = *text;
		}
	}
	*to = 0;
}

static int compare_strings(const void *left, const void *right)
{
	const struct kernel_string *a = left, *b = right;

	return COMPARE(a->addr, b->addr) ?: strcmp(a->text, b->text);
}

static struct pp_error *read_kernel_strings(struct trace_printer *printer)
{
	for (struct bytes rest = printer->tracepoints->kernel_strings; rest.size;) {
		struct bytes line = trace_next_line(&rest);
		char *text = arena_strndup(&printer->arena, (const char *)line.data, line.size);
		uint64_t addr;

		if (!text)
			return error_no_memory();
		addr = strtoull(text, &text, 16);
		if (!addr || !text_starts_with(text, " : \"") || !text_ends_with(text + 4, "\""))
			continue;
		text += 4;
		text[strlen(text) - 1] = 0;
		unescape_listed_string(text);
		TRY(vector_push(&printer->strings, (struct kernel_string){ addr, text }));
	}
	vector_sort(&printer->strings, compare_strings);
	printer->kernel.strings = printer->strings.items;
	printer->kernel.string_count = printer->strings.count;
	return NULL;
}

/* No capture states HZ, but the writeback events divide by it to give an age in seconds. */
static unsigned int find_hz(const struct tracepoints *tracepoints)
{
	static const char age[] = "(jiffies - REC->dirtied_when) / ";

	vector_for_each(tracepoint, &tracepoints->all) {
		struct bytes print = tracepoint->format.print;
		const uint8_t *at, *end;
		unsigned int hz = 0;

		if (!print.size || !text_starts_with(tracepoint->name, "writeback:"))
			continue;
		at = memmem(print.data, print.size, age, strlen(age));
		if (!at)
			continue;
		end = print.data + print.size;
		for (at += strlen(age); at < end && is_digit(*at) && hz < 10000; at++)
			hz = hz * 10 + *at - '0';
		return hz;
	}
	return 0;
}

struct pp_error *trace_printer_create(const struct tracepoints *tracepoints,
				      const struct trace_target *target, struct trace_printer **out)
{
	struct trace_printer *printer =
		calloc(1, sizeof(*printer) + tracepoints->all.count * sizeof(void *));
	struct pp_error *error;

	if (!printer)
		return error_no_memory();
	printer->tracepoints = tracepoints;
	printer->kernel = (struct printf_kernel){ tracepoints->big_endian,
						  tracepoints->long_size == 4 ? 4 : 8,
						  find_hz(tracepoints), *target };
	pthread_mutex_init(&printer->lock, NULL);
	error = read_kernel_strings(printer);
	if (error)
		trace_printer_destroy(printer);
	else
		*out = printer;
	return error;
}

void trace_printer_destroy(struct trace_printer *printer)
{
	if (!printer)
		return;
	vector_deinit(&printer->strings);
	arena_deinit(&printer->arena);
	pthread_mutex_destroy(&printer->lock);
	free(printer);
}

static struct pp_error *compile(struct trace_printer *printer, const struct tracepoint *tracepoint,
				const struct compiled_format **slot)
{
	hold_lock(&printer->lock);
	struct compiled_format *compiled;

	if (*slot)
		return NULL;
	compiled = arena_new(&printer->arena, struct compiled_format);
	if (!compiled)
		return error_no_memory();
	TRY(print_line_compile(tracepoint, &printer->kernel, &printer->arena, &compiled->line));
	if (text_equal(tracepoint->name, "ftrace:bprint")) {
		compiled->arguments = trace_field_find(&tracepoint->format, "buf");
		if (compiled->arguments)
			compiled->format = trace_field_find(&tracepoint->format, "fmt");
	}
	compiled->is_message = text_starts_with(tracepoint->name, "ftrace:") ||
			       trace_field_find(&tracepoint->format, "__text");
	__atomic_store_n(slot, compiled, __ATOMIC_RELEASE);
	return NULL;
}

static struct pp_error *find_compiled(struct trace_printer *printer,
				      const struct tracepoint *tracepoint,
				      const struct compiled_format **out)
{
	const struct compiled_format **slot =
		&printer->formats[tracepoint - printer->tracepoints->all.items];

	if (unlikely(!__atomic_load_n(slot, __ATOMIC_ACQUIRE)))
		TRY(compile(printer, tracepoint, slot));
	*out = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
	return NULL;
}

static struct pp_error *trace_printer_line(struct trace_printer *printer,
					   const struct tracepoint *tracepoint,
					   const struct print_line **out)
{
	const struct compiled_format *compiled;

	TRY(find_compiled(printer, tracepoint, &compiled));
	*out = &compiled->line;
	return NULL;
}

static void put_printk(const struct compiled_format *compiled, const struct evaluation *in,
		       struct buffer *out)
{
	struct bytes raw = in->record.raw;
	struct operand pointer = { trace_field_read(compiled->format, raw).number };
	struct bytes format = printf_string(in->kernel, pointer, in->record.time);

	if (pointer.number && format.data)
		printf_put_packed(out, format, bytes_from(raw, compiled->arguments->offset),
				  in->kernel, in->record.time);
	else
		buffer_putc(out, '?');
}

struct pp_error *trace_printer_put(struct trace_printer *printer,
				   const struct tracepoint *tracepoint,
				   const struct trace_record *record, struct buffer *out)
{
	const struct evaluation in = { &printer->kernel, *record };
	const struct compiled_format *compiled;
	size_t start = out->size;

	TRY(find_compiled(printer, tracepoint, &compiled));
	if (!compiled->line.count)
		trace_format_put_fields(&tracepoint->format, record->raw, out);
	for (size_t i = 0; i < compiled->line.count; i++) {
		const struct print_piece *piece = &compiled->line.pieces[i];

		buffer_put(out, piece->literal.data, piece->literal.size);
		if (piece->field && piece->field == compiled->format)
			put_printk(compiled, &in, out);
		else if (piece->value)
			print_line_put_value(&compiled->line, piece, &in, out);
	}
	if (compiled->is_message)
		tabs_to_spaces(out, start);
	if (out->size > start && out->data[out->size - 1] == '\n')
		out->size--;
	return buffer_check(out);
}

/* Whether @literal ends in NAME=, or in NAME=0x. */
static bool labels(struct bytes literal, const char *name, bool *has_0x)
{
	size_t length = strlen(name), end = literal.size;

	*has_0x = end >= 2 && !memcmp(literal.data + end - 2, "0x", 2);
	end -= *has_0x ? 2 : 0;
	if (end <= length || literal.data[end - 1] != '=')
		return false;
	end -= length + 1;
	return !memcmp(literal.data + end, name, length) &&
	       (!end || !is_word_char(literal.data[end - 1]));
}

static bool names_symbol(const struct print_piece *piece)
{
	char kind = piece->conversion.suffix[0];

	return piece->role == PIECE_PROBE_SITE || piece->role == PIECE_PROBE_FUNCTION ||
	       (kind && strchr("SsFfB", kind));
}

struct pp_error *trace_printer_spell(struct trace_printer *printer,
				     const struct tracepoint *tracepoint,
				     const struct trace_field *field,
				     const struct trace_record *record, struct buffer *out)
{
	const struct evaluation in = { &printer->kernel, *record };
	const struct print_line *line;
	size_t start = out->size;

	TRY(trace_printer_line(printer, tracepoint, &line));
	for (size_t i = 0; i < line->count; i++) {
		const struct print_piece *piece = &line->pieces[i];
		char letter = piece->conversion.letter;
		bool has_0x = false;

		if (piece->field != field ||
		    !(labels(piece->literal, field->name, &has_0x) || names_symbol(piece)))
			continue;
		if (letter != 's' && letter != 'p' && !has_0x && !names_symbol(piece))
			break;
		buffer_puts(out, has_0x ? "0x" : "");
		/* One value may take several conversions, as prev_state=%s%s does. */
		do
			print_line_put_value(line, piece++, &in, out);
		while (piece->field == field && !piece->literal.size);
		break;
	}
	if (out->size > start && memchr(out->data + start, '?', out->size - start))
		out->size = start;
	return buffer_check(out);
}

struct trace_value trace_printer_read(const struct trace_printer *printer,
				      const struct trace_field *field,
				      const struct trace_record *record)
{
	struct trace_value value = trace_field_read(field, record->raw);
	struct bytes text;

	if (value.kind != TRACE_ADDRESS || !value.number || !trace_field_points_to_text(field))
		return value;
	text = printf_string(&printer->kernel, (struct operand){ value.number }, record->time);
	return text.data ? (struct trace_value){ TRACE_TEXT, 0, text } : value;
}
