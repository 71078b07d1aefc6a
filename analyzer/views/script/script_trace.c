/* The trace field: a tracepoint's own text, with kernel addresses named from the target's files. */
#include "analyzer/views/script/script_text.h"
#include "formats/tracepoint/trace_printer.h"

struct trace_text {
	struct trace_printer *printer;
	struct kernel_space *kernel;
	uint64_t time; /* of the sample being printed */
	struct pp_error *error; /* from naming an address */
};

static const char *name_address(void *context, uint64_t runtime_addr, uint64_t *start)
{
	struct trace_text *trace = context;
	struct place place;

	if (trace->error)
		return NULL;
	trace->error = kernel_space_resolve_data(trace->kernel, runtime_addr, trace->time, &place);
	if (trace->error || !place.symbol)
		return NULL;
	*start = runtime_addr - place.offset;
	return place.symbol->name;
}

static struct pp_error *trace_text_create(struct analysis *analysis, struct trace_text **out)
{
	auto_free struct trace_text *trace = calloc(1, sizeof(*trace));

	if (!trace)
		return error_no_memory();
	trace->kernel = analysis->kernel;
	TRY(trace_printer_create(&analysis->capture->tracepoints,
				 &(struct trace_namer){ name_address, trace }, &trace->printer));
	*out = take(trace);
	return NULL;
}

void trace_text_destroy(struct trace_text *trace)
{
	if (!trace)
		return;
	trace_printer_destroy(trace->printer);
	error_free(trace->error);
	free(trace);
}

struct pp_error *script_put_trace(struct buffer *out, const struct script_line *line)
{
	const struct sample *sample = line->sample;
	struct script_worker *worker = line->worker;
	struct bytes raw = line->rare->raw;

	/* A counter that is read with a sample has no data of its own. */
	if (!raw.size || sample->event != sample->raw->event)
		return NULL;
	if (!worker->trace)
		TRY(trace_text_create(line->format->analysis, &worker->trace));
	worker->trace->time = sample->moment.clock;
	worker->scratch.size = 0;
	TRY(trace_printer_put(worker->trace->printer, sample->event->attr.config, raw,
			      &worker->scratch));
	TRY(take(worker->trace->error));
	buffer_put_safe(out, buffer_string(&worker->scratch));
	return buffer_check(&worker->scratch);
}
