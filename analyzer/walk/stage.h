/*
 * A stage sees a capture's records one at a time in time order, keeps state, and derives samples
 * from them. Those are filtered and resolved like recorded ones, so no consumer can tell them
 * apart. Every walk runs each stage of analysis->stages afresh, on all records, whatever its
 * filter.
 */
#pragma once

#include "formats/perf/capture.h"

struct timed_record {
	struct record record;
	struct perf_sample raw; /* of a record that is no sample, only the task, time and CPU */
	struct moment moment;
};

struct stage_output;

struct stage {
	void *context;
	size_t state_size; /* the state starts zeroed */
	uint64_t record_types; /* a bit for each type that it sees besides samples */
	/* @record lasts only for the call. */
	struct pp_error *(*feed)(void *context, void *state, const struct timed_record *record,
				 struct stage_output *out);
	/* Optional. Comes after the last record, unless the walk fails. */
	struct pp_error *(*finish)(void *context, void *state, struct stage_output *out);
	void (*free_state)(void *state); /* optional */
};

/*
 * Adds a sample of @event after the record being fed. It has the fields and the stack of @origin,
 * which is resolved with the maps of @origin's moment. @origin may be an edited copy of a record:
 * set raw.time to the present, for one, to keep the output in order. @detail becomes the sample's,
 * aligned to 8. Both are copied.
 */
must_check struct pp_error *stage_put(struct stage_output *out, const struct timed_record *origin,
				      const struct perf_event *event, uint64_t period,
				      struct bytes detail);

/* Hides the record being fed from the consumer. Other stages still see it. */
void stage_drop(struct stage_output *out);

/* A record that a stage needs later, such as the one that began a wait. Zeroed, it has none. */
struct kept_record {
	struct timed_record copy;
	struct buffer body; /* free it with buffer_deinit() */
};

must_check struct pp_error *kept_record_set(struct kept_record *kept,
					    const struct timed_record *record);
