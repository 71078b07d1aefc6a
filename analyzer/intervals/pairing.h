/* The stage that pairs events. pairs.c and switches.c are its two halves. */
#pragma once

#include "analyzer/intervals/id_table.h"
#include "analyzer/intervals/intervals.h"
#include "analyzer/intervals/task_states.h"
#include "formats/tracepoint/quick_field.h"

/* It outlives the walks that run its stage. */
struct pairing_job {
	const struct interval_plan *plan;
	struct interval_options options;
	bool keeps_records; /* else an origin has no stack and no fields */
	bool hides_records; /* from the walk's consumer */
	interval_sink *sink;
	void *context;
};

struct stage pairing_stage(struct pairing_job *job);

/* The state of one pass. */
struct pairing {
	const struct pairing_job *job;
	const struct interval_plan *plan;
	struct stage_output *out;
	struct interval_losses losses;
	uint64_t estimated_ends;
	bool has_filter; /* that leaves anything out */

	struct hash_table open_pairs; /* by key */
	struct open_pair *spare_pairs;
	struct hash_table returning_probes; /* by address */
	struct buffer key;

	struct id_table threads; /* by the kernel's own id */
	struct hash_table renumbered_threads; /* by the id in the recorder's namespace */
	struct id_table cpus;
	/* Every switch gives these two. Setting their few members is much faster than clearing
	 * them. */
	struct interval runnable, turn;
	VECTOR(struct sched_thread *) all_threads;
	struct sleep_states states;
	uint64_t switches, missed_switches;
	struct arena arena;
};

static inline bool pairing_wants(const struct pairing *pairing, enum interval_kind kind)
{
	return pairing->job->options.kinds & BIT(kind);
}

/* Hands @interval to the sink, unless it spans a loss or the filter leaves it out. */
must_check struct pp_error *pairing_emit(struct pairing *pairing, const struct interval *interval,
					 const struct timed_record *origin);
/* Counts @begun as left open, unless the filter leaves it out. */
void pairing_give_up(struct pairing *pairing, const struct interval *begun,
		     const struct timed_record *origin);
/* Keeps as much of @record as the job needs. */
must_check struct pp_error *pairing_keep(const struct pairing *pairing, struct kept_record *kept,
					 const struct timed_record *record);
/* Makes @out a record of the same task and time that has no stack. */
void record_without_stack(const struct timed_record *record, struct timed_record *out);
/* Cuts @text to fit. */
void interval_set_text(struct interval *interval, struct bytes text);

static always_inlined struct trace_value record_field(const struct timed_record *record,
						      const struct trace_field *field)
{
	return trace_field_read_quickly(field, sample_rare_fields(&record->raw)->raw);
}

must_check struct pp_error *pairs_feed(struct pairing *pairing, const struct event_plan *event,
				       const struct timed_record *record);
/* Counts what is still open. */
void pairs_finish(struct pairing *pairing);
void pairs_deinit(struct pairing *pairing);

must_check struct pp_error *switches_feed_sample(struct pairing *pairing,
						 const struct event_plan *event,
						 const struct timed_record *record);
must_check struct pp_error *switches_feed_record(struct pairing *pairing,
						 const struct timed_record *record);
void switches_finish(struct pairing *pairing);
void switches_deinit(struct pairing *pairing);
