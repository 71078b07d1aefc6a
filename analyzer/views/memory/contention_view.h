/* Contended cache lines as the text of `perf c2c report --stdio`, or as JSON. */
#pragma once

#include "analyzer/memory/contention.h"
#include "formats/io/output.h"

struct contention_style {
	bool has_only_totals;
	unsigned int node_detail; /* 0 lists nodes, 1 adds their shares, and 2 their CPUs */
};

must_check struct pp_error *put_contention_text(struct output *output,
						const struct capture *capture,
						const struct contention *contention,
						const struct contention_style *style);
must_check struct pp_error *put_contention_json(struct output *output,
						const struct contention *contention,
						const struct contention_style *style);

/* The parts of the text. */
void put_banner(struct buffer *out, const char *title);
void put_contention_totals(struct buffer *out, const struct contention *contention);
void put_contention_details(struct buffer *out, const struct capture *capture,
			    const struct contention *contention);

static inline uint64_t mean_latency(struct latency_sum sum)
{
	return sum.loads ? (sum.cycles + sum.loads / 2) / sum.loads : 0;
}
