/*
 * When events were lost. A record says so only afterwards, by which time other CPUs have ended
 * intervals that span the loss. So a capture with losses is read once more, beforehand.
 */
#pragma once

#include "analyzer/intervals/plan.h"

/* Fills in the gaps of @plan, the first time. */
must_check struct pp_error *interval_plan_find_gaps(struct interval_plan *plan);

static inline bool interval_plan_has_gap(const struct interval_plan *plan, uint64_t begin,
					 uint64_t end)
{
	size_t before = plan->gap_count && end ?
				count_at_most(plan->gaps, plan->gap_count, sizeof(*plan->gaps),
					      offsetof(struct interval_gap, from), end - 1) :
				0;

	return before && plan->gaps[before - 1].until > begin;
}
