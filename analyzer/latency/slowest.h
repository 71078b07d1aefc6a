/* Keeps the slowest intervals of a table, with their stacks and those of their wakers. */
#pragma once

#include "analyzer/latency/latency.h"

/* Whether an interval this long could still be among the slowest @most. */
bool slowest_has_room(const struct latency_table *table, size_t most, uint64_t length);
must_check struct pp_error *slowest_add(struct latency_table *table, size_t most,
					const struct latency_item *item,
					const struct interval *interval,
					const struct sample *sample);
/* Puts them in order. If any was woken, walks the capture once more for the wakers' stacks. */
must_check struct pp_error *slowest_finish(struct latency *latency, size_t most,
					   struct analysis *analysis);
void slowest_deinit(struct latency_table *table);
