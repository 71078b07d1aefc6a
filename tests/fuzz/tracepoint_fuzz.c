/* A format, a NUL, then a record; and the whole input as a capture's tracing data. */
#include "formats/tracepoint/trace_printer.h"
#include "tests/fuzz/fuzz.h"

/*
 * libtraceevent drops tokens when it gives up on a print line, once for each format. The whole
 * library is named, as its parser recurses deeper than a recorded stack reaches.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent.so\n";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static const char *name_odd_pages(void *context, uint64_t runtime_addr, uint64_t *start)
{
	(void)context;
	*start = runtime_addr & ~UINT64_C(0xfff);
	return runtime_addr & 0x1000 ? "function" : NULL;
}

static void print_first(const struct tracepoints *tracepoints, struct bytes raw)
{
	auto_buffer struct buffer text = { 0 };
	struct trace_printer *printer;

	if (!tracepoints->all.count ||
	    !succeeded(trace_printer_create(
		    tracepoints, &(struct trace_namer){ name_odd_pages, NULL }, &printer)))
		return;
	succeeded(trace_printer_put(printer, tracepoints->all.items[0].id, raw, &text));
	trace_printer_destroy(printer);
	if (strlen(buffer_string(&text)) != text.size)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { data, size };
	struct tracepoint one = { 1,
				  "fuzz:event",
				  { data, size ? strnlen((const char *)data, size) : 0 } };
	struct tracepoints made = { .all = { &one, 1, 1 },
				    .big_endian = size & 1,
				    .long_size = size & 2 ? 4 : 8 };
	struct tracepoints read = { 0 };

	print_first(&made, bytes_from(input, one.format.size + 1));
	succeeded(tracepoints_read(input, &read));
	print_first(&read, input);
	tracepoints_deinit(&read);
	return 0;
}
