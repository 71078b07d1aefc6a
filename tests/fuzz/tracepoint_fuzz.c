/* A format, a NUL, then a record; and the whole input as a capture's tracing data. */
#include "formats/tracepoint/trace_printer.h"
#include "tests/fuzz/fuzz.h"

static const char *name_odd_pages(void *context, uint64_t runtime_addr, uint64_t time,
				  uint64_t *offset)
{
	(void)context, (void)time;
	*offset = runtime_addr & 0xfff;
	return runtime_addr & 0x1000 ? "function" : NULL;
}

static bool define_by_length(void *context, const char *event, enum trace_name_kind kind,
			     const char *name, struct trace_definition *out)
{
	size_t length = strlen(name);

	(void)context, (void)event;
	*out = (struct trace_definition){ (int64_t)length, length, kind == NAME_TYPEDEF };
	return length % 3;
}

static void print_first(const struct tracepoints *tracepoints, struct bytes raw)
{
	static const struct trace_target target = { name_odd_pages, NULL, define_by_length };
	const struct tracepoint *first = tracepoints->all.items;
	const struct trace_record record = { raw };
	auto_buffer struct buffer text = { 0 };
	struct trace_printer *printer;

	if (!tracepoints->all.count ||
	    !succeeded(trace_printer_create(tracepoints, &target, &printer)))
		return;
	succeeded(trace_printer_put(printer, first, &record, &text));
	trace_format_put_fields(&first->format, raw, &text);
	for (size_t i = 0; i < first->format.field_count; i++)
		succeeded(trace_printer_spell(printer, first, &first->format.fields[i], &record,
					      &text));
	trace_printer_destroy(printer);
	if (strlen(buffer_string(&text)) != text.size)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { data, size };
	struct bytes format = { data, size ? strnlen((const char *)data, size) : 0 };
	struct tracepoints made = { .big_endian = size & 1, .long_size = size & 2 ? 4 : 8 };
	struct tracepoints read = { 0 };

	succeeded(tracepoints_add(&made, "ftrace", format));
	print_first(&made, bytes_from(input, format.size + 1));
	tracepoints_deinit(&made);
	succeeded(tracepoints_read(input, &read));
	print_first(&read, input);
	tracepoints_deinit(&read);
	return 0;
}
