/* Prints the raw data of tracepoint samples as perf script does. One printer for each thread. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/tracepoint/tracepoints.h"

struct trace_printer;

/* Names the kernel addresses that a format prints with %pS and its kin. */
struct trace_namer {
	/* The symbol around @runtime_addr and where it starts, or NULL. The name must last the
	 * call. */
	const char *(*name)(void *context, uint64_t runtime_addr, uint64_t *start);
	void *context;
};

/* @tracepoints outlives the printer. @namer is copied, and may be NULL. */
must_check struct pp_error *trace_printer_create(const struct tracepoints *tracepoints,
						 const struct trace_namer *namer,
						 struct trace_printer **out);
void trace_printer_destroy(struct trace_printer *printer);

/*
 * Appends the text of @raw, a record of the tracepoint @id, or nothing if that has no format.
 * Where the format or the record is unfit for libtraceevent, the fields are listed as NAME=VALUE.
 * The text has no NUL, but is otherwise as untrusted as the capture.
 */
must_check struct pp_error *trace_printer_put(struct trace_printer *printer, uint64_t id,
					      struct bytes raw, struct buffer *out);
