#include "formats/tracepoint/trace_printer.h"

#include <event-parse.h>

#include "formats/base/text.h"
#include "formats/base/threads/lock.h"
#include "formats/tracepoint/trace_format.h"

/* The library reads past a field that is shorter than its conversion expects, or is unterminated.
 */
#define RECORD_PADDING 256
#define MAX_ELEMENT_SIZE 8

struct prepared_format {
	struct trace_format format;
	bool is_prepared;
	struct tep_event *event; /* NULL if the library may not print it */
	/* The helpers that print as many bytes as the record tells them to. */
	VECTOR(const struct tep_print_arg *) dumps;
	bool out_of_memory;
};

struct trace_printer {
	const struct tracepoints *tracepoints;
	struct trace_namer namer;
	struct tep_handle *library;
	struct trace_seq text;
	struct prepared_format *formats; /* in the order of tracepoints->all */
	struct buffer scratch;
};

static char *resolve_function(void *context, unsigned long long *addr, char **module)
{
	const struct trace_namer *namer = context;
	uint64_t start = 0;
	const char *name = namer->name ? namer->name(namer->context, *addr, &start) : NULL;

	*module = NULL;
	if (name)
		*addr = start;
	return (char *)name;
}

/* These are what %s prints for a pointer to one of the kernel's constant strings. */
static struct pp_error *register_kernel_strings(struct trace_printer *printer)
{
	const struct tracepoints *tracepoints = printer->tracepoints;
	struct buffer *copy = &printer->scratch;

	for (struct bytes rest = tracepoints->kernel_strings; rest.size;) {
		struct bytes line = trace_next_line(&rest);
		unsigned long long addr;
		char *text;

		copy->size = 0;
		buffer_put(copy, line.data, line.size);
		addr = strtoull(buffer_string(copy), &text, 16);
		TRY(buffer_check(copy));
		/* The library looks at the last three characters, however few there are. */
		if (!text_starts_with(text, " : \"") || strlen(text) < strlen(" : \"..\""))
			continue;
		text += strlen(" : ");
		/* It also reads such a pointer in the host's byte order. */
		if (tep_register_print_string(printer->library, text, addr) ||
		    (tracepoints->big_endian != HOST_BIG_ENDIAN &&
		     tep_register_print_string(printer->library, text,
					       __builtin_bswap64(addr) >>
						       (64 - 8 * tracepoints->long_size))))
			return error_no_memory();
	}
	return NULL;
}

static struct pp_error *set_up_library(struct trace_printer *printer)
{
	const struct tracepoints *tracepoints = printer->tracepoints;

	printer->formats = calloc(tracepoints->all.count + 1, sizeof(*printer->formats));
	printer->library = tep_alloc();
	if (!printer->formats || !printer->library ||
	    tep_set_function_resolver(printer->library, resolve_function, &printer->namer))
		return error_no_memory();
	tep_set_file_bigendian(printer->library,
			       tracepoints->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(printer->library, tracepoints->long_size);
	return register_kernel_strings(printer);
}

struct pp_error *trace_printer_create(const struct tracepoints *tracepoints,
				      const struct trace_namer *namer, struct trace_printer **out)
{
	struct trace_printer *printer = calloc(1, sizeof(*printer));
	struct pp_error *error;

	if (!printer)
		return error_no_memory();
	printer->tracepoints = tracepoints;
	if (namer)
		printer->namer = *namer;
	trace_seq_init(&printer->text);
	error = set_up_library(printer);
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
	for (size_t i = 0; printer->formats && i < printer->tracepoints->all.count; i++) {
		trace_format_deinit(&printer->formats[i].format);
		vector_deinit(&printer->formats[i].dumps);
	}
	free(printer->formats);
	tep_free(printer->library);
	trace_seq_destroy(&printer->text);
	buffer_deinit(&printer->scratch);
	free(printer);
}

static const struct tep_print_arg *without_casts(const struct tep_print_arg *arg)
{
	while (arg && arg->type == TEP_PRINT_TYPE)
		arg = arg->typecast.item;
	return arg;
}

/* UINT64_MAX unless @arg is a plain number. */
static uint64_t constant_of(const struct tep_print_arg *arg)
{
	return arg && arg->type == TEP_PRINT_ATOM ? strtoull(arg->atom.atom, NULL, 0) : UINT64_MAX;
}

static const struct tep_format_field *field_of(struct tep_event *event,
					       const struct tep_print_arg *arg)
{
	if (arg && arg->type == TEP_PRINT_DYNAMIC_ARRAY)
		return arg->dynarray.field;
	return arg && arg->type == TEP_PRINT_FIELD ? tep_find_any_field(event, arg->field.name) :
						     NULL;
}

static bool operation_is_safe(struct tep_event *event, const struct tep_print_arg_op *operation)
{
	uint64_t right = constant_of(operation->right);

	if (text_equal(operation->op, "/") || text_equal(operation->op, "%"))
		return right && right != UINT64_MAX;
	if (text_equal(operation->op, "?"))
		return operation->right && operation->right->type == TEP_PRINT_OP;
	if (text_equal(operation->op, "["))
		return right < RECORD_PADDING / MAX_ELEMENT_SIZE &&
		       field_of(event, without_casts(operation->left));
	return true;
}

/* The library's own reading of the arguments: it divides and indexes without looking. */
static bool argument_is_safe(struct prepared_format *prepared, const struct tep_print_arg *arg)
{
	if (!arg)
		return false;
	switch (arg->type) {
	case TEP_PRINT_OP:
		return operation_is_safe(prepared->event, &arg->op) &&
		       argument_is_safe(prepared, arg->op.left) &&
		       argument_is_safe(prepared, arg->op.right);
	case TEP_PRINT_TYPE:
		return argument_is_safe(prepared, arg->typecast.item);
	case TEP_PRINT_FLAGS:
		return argument_is_safe(prepared, arg->flags.field);
	case TEP_PRINT_SYMBOL:
		return argument_is_safe(prepared, arg->symbol.field);
	case TEP_PRINT_INT_ARRAY:
		prepared->out_of_memory |= !succeeded(vector_push(&prepared->dumps, arg));
		return field_of(prepared->event, arg->int_array.field) &&
		       argument_is_safe(prepared, arg->int_array.count) &&
		       constant_of(arg->int_array.el_size) - 1 < MAX_ELEMENT_SIZE;
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		prepared->out_of_memory |= !succeeded(vector_push(&prepared->dumps, arg));
		return field_of(prepared->event, arg->hex.field) &&
		       argument_is_safe(prepared, arg->hex.size);
	default:
		return arg->type != TEP_PRINT_FUNC && arg->type != TEP_PRINT_BSTRING;
	}
}

static struct tep_event *library_parse(struct tep_handle *library, const struct buffer *text)
{
	/* The library's parser keeps its place in globals. */
	static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;
	hold_lock(&parser_lock);
	struct tep_event *event = NULL;

	if (tep_parse_format(library, &event, text->data, text->size, "system") || !event)
		return NULL;
	return (unsigned int)event->flags & TEP_EVENT_FL_FAILED ? NULL : event;
}

static struct pp_error *prepare(struct trace_printer *printer, const struct tracepoint *tracepoint,
				struct prepared_format *prepared)
{
	prepared->is_prepared = true;
	TRY(trace_format_parse(tracepoint->format, &prepared->format));
	printer->scratch.size = 0;
	if (tracepoint->id > UINT16_MAX ||
	    !trace_format_rewrite(&prepared->format, (uint16_t)tracepoint->id,
				  printer->tracepoints->long_size, &printer->scratch))
		return buffer_check(&printer->scratch);
	prepared->event = library_parse(printer->library, &printer->scratch);
	for (const struct tep_print_arg *arg = prepared->event ? prepared->event->print_fmt.args :
								 NULL;
	     arg && prepared->event; arg = arg->next) {
		if (!argument_is_safe(prepared, arg) || prepared->out_of_memory)
			prepared->event = NULL;
	}
	return prepared->out_of_memory ? error_no_memory() : NULL;
}

struct raw_record {
	struct tep_event *event;
	struct bytes bytes;
	bool big_endian;
};

static uint64_t field_value(const struct raw_record *raw, const struct tep_format_field *field)
{
	struct bytes contents = { 0 };

	if (field && field->size <= 8)
		contents = bytes_slice(raw->bytes, (uint64_t)field->offset, (uint64_t)field->size);
	return contents.size ? load_uint(contents.data, contents.size, raw->big_endian) :
			       UINT64_MAX;
}

/* The most that a count can come to, for the forms that counts take. */
static uint64_t upper_bound(const struct raw_record *raw, const struct tep_print_arg *arg)
{
	uint64_t left, right;

	arg = without_casts(arg);
	if (arg->type == TEP_PRINT_FIELD)
		return field_value(raw, field_of(raw->event, arg));
	if (arg->type == TEP_PRINT_DYNAMIC_ARRAY_LEN)
		return field_value(raw, arg->dynarray.field) >> 16;
	if (arg->type != TEP_PRINT_OP)
		return constant_of(arg);
	if (text_equal(arg->op.op, "?"))
		return upper_bound(raw, arg->op.right);
	left = upper_bound(raw, arg->op.left);
	if (text_equal(arg->op.op, "/"))
		return left / constant_of(arg->op.right);
	right = upper_bound(raw, arg->op.right);
	return text_equal(arg->op.op, ":") ? MAX(left, right) : UINT64_MAX;
}

static bool dump_fits(const struct raw_record *raw, const struct tep_print_arg *dump)
{
	bool is_array = dump->type == TEP_PRINT_INT_ARRAY;
	const struct tep_print_arg *source = is_array ? dump->int_array.field : dump->hex.field;
	const struct tep_format_field *field = field_of(raw->event, source);
	uint64_t count = upper_bound(raw, is_array ? dump->int_array.count : dump->hex.size);
	uint64_t start = (uint64_t)field->offset;

	if (source->type == TEP_PRINT_DYNAMIC_ARRAY)
		start = (field_value(raw, field) & 0xffff) +
			(field->flags & TEP_FIELD_IS_RELATIVE ? start + 4 : 0);
	return count <= TRACE_RECORD_MAX &&
	       bytes_hold(raw->bytes, start,
			  count * (is_array ? constant_of(dump->int_array.el_size) : 1));
}

static bool record_is_safe(const struct prepared_format *prepared, const struct raw_record *raw)
{
	struct bytes contents;

	vector_for_each(field, &prepared->format.fields) {
		if (!trace_field_contents(field, raw->bytes, raw->big_endian, &contents))
			return false;
	}
	vector_for_each(dump, &prepared->dumps) {
		if (!dump_fits(raw, *dump))
			return false;
	}
	return raw->bytes.size >= 2 && raw->bytes.size <= TRACE_RECORD_MAX;
}

static struct pp_error *library_print(struct trace_printer *printer, const struct raw_record *raw,
				      struct buffer *out)
{
	struct tep_record record = { .size = (int)raw->bytes.size };
	struct trace_seq *text = &printer->text;
	struct buffer *copy = &printer->scratch;
	size_t length;

	copy->size = 0;
	buffer_put(copy, raw->bytes.data, raw->bytes.size);
	buffer_fill(copy, 0, RECORD_PADDING);
	TRY(buffer_check(copy));
	/* The library picks the format by this, and only the sample's own has been checked. */
	store_uint((uint8_t *)copy->data, 2, raw->big_endian, (uint64_t)raw->event->id);
	record.data = copy->data;
	trace_seq_reset(text);
	tep_print_event(printer->library, text, &record, "%s", TEP_PRINT_INFO);
	if (text->state != TRACE_SEQ__GOOD)
		return error_no_memory();
	length = strnlen(text->buffer, text->len);
	buffer_put(out, text->buffer, length - (length && text->buffer[length - 1] == '\n'));
	return NULL;
}

struct pp_error *trace_printer_put(struct trace_printer *printer, uint64_t id, struct bytes raw,
				   struct buffer *out)
{
	const struct tracepoints *tracepoints = printer->tracepoints;
	const struct tracepoint *tracepoint = tracepoints_find(tracepoints, id);
	struct prepared_format *prepared;
	struct raw_record record;

	if (!tracepoint)
		return NULL;
	prepared = &printer->formats[tracepoint - tracepoints->all.items];
	if (!prepared->is_prepared)
		TRY(prepare(printer, tracepoint, prepared));
	record = (struct raw_record){ prepared->event, raw, tracepoints->big_endian };
	if (prepared->event && record_is_safe(prepared, &record))
		return library_print(printer, &record, out);
	trace_format_put_fields(&prepared->format, raw, tracepoints->big_endian, out);
	return NULL;
}
