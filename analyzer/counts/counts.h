/* The counts of perf stat record, a round at a time: summed, scaled and set against each other. */
#pragma once

#include "formats/perf/capture.h"
#include "formats/perf/stat_records.h"

enum count_grouping {
	COUNT_BY_CPU,
	COUNT_IN_TOTAL,
	COUNT_BY_SOCKET,
	COUNT_BY_DIE,
	COUNT_BY_CORE,
	COUNT_BY_THREAD,
	COUNT_BY_NODE,
	COUNT_AS_RECORDED,
};

struct count_options {
	enum count_grouping grouping;
	bool is_unscaled;
	struct warnings *warnings;
};

/* Where something was counted. What the grouping does not tell apart is -1. */
struct count_place {
	int32_t node, socket, die, core, cpu, tid;
	const char *comm; /* with a tid */
};

struct counted_event {
	const struct perf_event *event;
	const char *unit; /* "" for none */
	double scale; /* from a count to the unit */
	cpu_vector cpus; /* empty unless it has a map of its own */
	const struct counted_event *base; /* what its metric sets it against, or NULL */
	bool is_supported;
	bool numbers_cpus; /* else its readings give their index in the map */
	bool is_repeat; /* of an earlier event with no id: perf adds one for each metric that uses
			   it */
};

/* What one counter added in a round. */
struct count_cell {
	const struct counted_event *event;
	int32_t cpu, tid;
	struct count_place place;
	struct counter_reading added;
};

enum metric_form {
	METRIC_RATE,
	METRIC_RATIO,
	METRIC_PERCENT,
	METRIC_FINE_PERCENT,
};

struct count_metric {
	const char *unit; /* NULL if there is none */
	enum metric_form form;
	double value;
};

struct count_row {
	const struct counted_event *event;
	struct count_place place;
	size_t cpus;
	struct counter_reading sum;
	uint64_t count; /* scaled up to the whole time that the counter was enabled */
	struct count_metric metric;
};

static inline bool row_was_counted(const struct count_row *row)
{
	return row->sum.running && row->sum.enabled;
}

struct count_round {
	enum count_grouping grouping;
	size_t number; /* from 0 */
	bool is_interval;
	uint64_t time, duration; /* its end, since the start; and its length */
	VECTOR(struct count_cell) cells; /* by event, thread and CPU */
	VECTOR(struct count_row) rows; /* in perf's order */
};

typedef struct pp_error *count_visitor(void *context, const struct count_round *round);

bool capture_has_counts(const struct capture *capture);

/* Fails if there is no round, or if the capture does not allow the grouping. */
must_check struct pp_error *counts_walk(const struct capture *capture,
					const struct count_options *options, count_visitor *visit,
					void *context);
