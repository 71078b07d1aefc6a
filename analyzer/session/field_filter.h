/* --filter and --weight: what the fields of a sample say of whether it counts, and for how much. */
#pragma once

#include "analyzer/session/event_fields.h"
#include "analyzer/session/filter_options.h"

struct analysis;
struct field_filter;
struct task;

/* NULL if @options ask for neither. Errors are PP_EUSAGE. */
must_check struct pp_error *field_filter_create(const struct filter_options *options,
						struct event_subset events,
						struct field_filter **out);
void field_filter_destroy(struct field_filter *filter);

/* Whether @sample counts. If so, @period may become its weight. Any thread may ask. */
bool field_filter_admits(const struct field_filter *filter, const struct analysis *analysis,
			 const struct perf_sample *sample, const struct task *task, uint64_t clock,
			 uint64_t *period);
