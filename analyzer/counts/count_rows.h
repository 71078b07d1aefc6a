/* Makes a round's rows from its cells, with the metrics that perf derives. */
#pragma once

#include "analyzer/counts/counts.h"

typedef VECTOR(struct counted_event) counted_events;

/* Gives each event its base, and a clock that has no unit its milliseconds. */
must_check struct pp_error *counted_events_relate(counted_events *events);

must_check struct pp_error *count_rows_make(struct count_round *round, const counted_events *events,
					    bool scales);
