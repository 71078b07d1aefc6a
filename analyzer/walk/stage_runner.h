/* Puts the batches of the merge through the stages. For one thread at a time. */
#pragma once

#include "analyzer/session/analysis.h"
#include "analyzer/walk/merge.h"
#include "analyzer/walk/stage.h"

#define DROPPED_RECORD 0 /* the type that one gets which the consumer is not to see */

struct derived_sample {
	size_t records_before; /* in its batch */
	struct perf_sample raw;
	const struct perf_event *event;
	uint64_t period;
	struct moment moment;
	struct bytes detail;
};

/* What the stages made of one batch. */
struct stage_output {
	VECTOR(struct derived_sample) samples;
	struct arena arena;
	struct merged_record *current; /* NULL after the last */
	size_t records_fed;
};

struct running_stage {
	struct stage stage;
	void *state;
};

/* Zeroed, then stage_runner_init(). */
struct stage_runner {
	const struct capture *capture;
	VECTOR(struct running_stage) stages;
	uint64_t record_types; /* that any of them sees */
	bool has_finished;
};

/* With @only, the analysis's own stages do not run. */
must_check struct pp_error *stage_runner_init(struct stage_runner *runner,
					      const struct analysis *analysis,
					      const struct stage *only);
void stage_runner_deinit(struct stage_runner *runner);

/* Refills @out from the next @batch. An empty batch is the end of the capture. */
must_check struct pp_error *stage_runner_feed(struct stage_runner *runner,
					      struct merged_batch *batch, struct stage_output *out);
