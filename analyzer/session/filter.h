/* Which samples count. */
#pragma once

#include "analyzer/session/field_filter.h"
#include "analyzer/session/frames.h"
#include "formats/perf/capture.h"

struct number_range {
	uint64_t first, last;
};

typedef VECTOR(struct number_range) range_vector;

/* Zeroed, it lets everything through. */
struct filter {
	const struct filter_options *options;
	range_vector times, cpus, pids, tids;
	struct hash_table cgroups; /* by id; empty for all */
	bool *events; /* by index; NULL for all */
	struct field_filter *fields; /* NULL unless samples are chosen or weighed by their fields */
	bool selects_samples, selects_places;
};

/* @options outlive the filter. Errors are PP_EUSAGE. */
must_check struct pp_error *filter_init(struct filter *filter, const struct filter_options *options,
					const struct capture *capture);
/* The same for a view of one event at a time, to which a hybrid CPU's events of a kind are one. */
must_check struct pp_error *filter_init_joined(struct filter *filter,
					       const struct filter_options *options,
					       struct capture *capture);
void filter_deinit(struct filter *filter);

#define auto_filter cleanup(filter_deinit)

static inline struct event_subset filter_events(const struct filter *filter,
						const struct capture *capture)
{
	return (struct event_subset){ capture, filter->events };
}

/* Whether @ranges have a number from @first to @last. No ranges have every number. */
bool ranges_meet(const range_vector *ranges, uint64_t first, uint64_t last);

/* By time, CPU, cgroup and event. What fails this is not part of the recording at all. */
bool filter_has_sample(const struct filter *filter, const struct perf_sample *sample,
		       const struct perf_event *event);
bool filter_has_time(const struct filter *filter, const struct perf_sample *sample);

/* What fails these still counts towards the total that percentages are taken of, as in perf. */
bool filter_has_task(const struct filter *filter, const struct task *task);
bool filter_has_frame(const struct filter *filter, const struct frame *frame);
