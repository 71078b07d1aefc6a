/* The raw data of a tracepoint's sample. */
#include "analyzer/walk/sample.h"

struct trace_record sample_trace_record(const struct sample *sample)
{
	return (struct trace_record){ sample_rare_fields(sample->raw)->raw, sample->moment.clock,
				      sample_mode(sample->raw) == MODE_USER };
}

const struct tracepoint *sample_tracepoint(const struct analysis *analysis,
					   const struct sample *sample)
{
	/* A counter that is read with a sample has no data of its own. */
	if (sample->event != sample->raw->event || !sample_rare_fields(sample->raw)->raw.size)
		return NULL;
	return capture_tracepoint(analysis->capture, sample->event);
}

struct pp_error *sample_put_trace(const struct analysis *analysis, const struct sample *sample,
				  struct buffer *out)
{
	const struct tracepoint *tracepoint = sample_tracepoint(analysis, sample);
	struct trace_record record = sample_trace_record(sample);

	if (!tracepoint)
		return NULL;
	TRY(trace_printer_put(analysis->trace_printer, tracepoint, &record, out));
	return trace_names_check(analysis->trace_names);
}
