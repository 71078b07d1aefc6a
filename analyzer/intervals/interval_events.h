/* Intervals as events whose period is the duration: latency:KIND, off-cpu and wall-clock. */
#pragma once

#include "analyzer/intervals/intervals.h"

/*
 * Adds to the capture those events that @options name. Call it before filter_init() on @filter,
 * which must last as long as the walks. Tasks that @filter leaves out count towards no total.
 */
must_check struct pp_error *interval_events_add(struct analysis *analysis,
						const struct filter_options *options,
						const struct custom_pair *custom,
						const struct filter *filter);

/* Adds a note that lists the events which could be asked for, if there are any. */
must_check struct pp_error *interval_events_mention(struct analysis *analysis);

/* Whether interval_events_add() made @event, and the recorder did not. */
bool interval_event_is_derived(const struct perf_event *event);

/* The kinds that an event of this name sums; 0 if it is no such event. */
uint64_t interval_event_kinds(const char *name);
