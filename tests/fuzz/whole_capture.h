/* For the targets whose input is a capture: reads it in one format, and then each of its fields. */
#pragma once

#include "formats/perf/capture.h"
#include "tests/support/recipe.h"

static inline void read_whole_capture(const struct capture_format *format, struct bytes input)
{
	const struct capture_format *const formats[] = { format, NULL };
	auto_buffer struct buffer fields = { 0 };
	struct blob contents = { input, .is_borrowed = true };
	struct capture_files files = { 0 };
	struct perf_sample sample;
	struct capture *capture;
	struct record record;

	must(capture_files_add(&files, "data", &contents));
	if (!succeeded(capture_open("fuzz", &files, &(struct capture_options){ .formats = formats },
				    &capture)))
		return;
	vector_for_each(chunk, &capture->chunks) {
		for (struct bytes rest = chunk->records;
		     record_next(&rest, capture->big_endian, &record); fields.size = 0) {
			const struct tracepoint *tracepoint;

			if (record.type != RECORD_SAMPLE)
				continue;
			/* Whatever the input, the reader's own records are sound. */
			if (!sample_decode_any(&capture->events, &record, &sample))
				abort();
			tracepoint = capture_tracepoint(capture, sample.event);
			if (tracepoint)
				trace_format_put_fields(&tracepoint->format, sample.rare.raw,
							&fields);
		}
	}
	capture_close(capture);
}
