/* The tables of intervals, as text and as JSON. */
#pragma once

#include "analyzer/latency/latency.h"
#include "formats/io/output.h"

struct latency_style {
	bool lists; /* every interval, in place of the tables */
	bool has_histograms;
	bool has_row_histograms; /* one for each row too */
};

must_check struct pp_error *put_latency_text(struct output *output, const struct latency *latency,
					     const struct latency_style *style);
must_check struct pp_error *put_latency_json(struct output *output, const struct latency *latency,
					     const struct latency_style *style);

/* Seconds since the boot, with 6 or 9 decimals. */
void put_seconds(struct buffer *out, uint64_t ns, size_t width, size_t decimals);
