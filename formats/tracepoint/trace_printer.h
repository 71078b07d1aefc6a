/*
 * Prints the raw data of tracepoint samples as the kernel would. Each format is compiled when it
 * is first needed. Any number of threads may use one printer.
 */
#pragma once

#include "formats/tracepoint/trace_target.h"
#include "formats/tracepoint/tracepoints.h"

struct print_line;
struct trace_printer;

/* @tracepoints outlives the printer. @target is copied. */
must_check struct pp_error *trace_printer_create(const struct tracepoints *tracepoints,
						 const struct trace_target *target,
						 struct trace_printer **out);
void trace_printer_destroy(struct trace_printer *printer);

/* In the calls below, @tracepoint is one of the printer's. */

/*
 * Appends the text of @record. A value that cannot be known is ?, and if the print line cannot be
 * read the fields are listed. The text has no NUL, but is otherwise as untrusted as the capture.
 */
must_check struct pp_error *trace_printer_put(struct trace_printer *printer,
					      const struct tracepoint *tracepoint,
					      const struct trace_record *record,
					      struct buffer *out);

/* Appends a number as the event's text spells it, if that is not in decimal; else nothing. */
must_check struct pp_error *trace_printer_spell(struct trace_printer *printer,
						const struct tracepoint *tracepoint,
						const struct trace_field *field,
						const struct trace_record *record,
						struct buffer *out);

/* As trace_field_read(), except that a pointer to a string that is known gives the string. */
struct trace_value trace_printer_read(const struct trace_printer *printer,
				      const struct trace_field *field,
				      const struct trace_record *record);
