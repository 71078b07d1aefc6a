/*
 * In a flat profile, nearly every sample repeats an earlier one's thread and address. Such repeats
 * are counted in one cache line each, without being resolved, and added to their sums later.
 */
#pragma once

#include "analyzer/engine/resolver.h"
#include "analyzer/engine/weight.h"

struct repeat {
	uint64_t ip;
	int32_t pid, tid;
	struct time_span valid; /* empty in an unused slot */
	uint16_t event, misc;
	uint16_t samples;
	bool was_exact;
	uint64_t period;
	struct weight *sum;
	struct cached_stack *stack;
};

/* One for each thread. Zeroed, it is off. */
struct repeats {
	struct repeat *slots;
	size_t mask;
	struct walk_totals *totals;
};

must_check struct pp_error *repeats_init(struct repeats *repeats, struct walk_totals *totals,
					 uint64_t expected_samples);
void repeats_deinit(struct repeats *repeats);

static inline struct repeat *repeat_slot(const struct repeats *repeats,
					 const struct perf_sample *raw)
{
	return &repeats->slots[hash_u64(raw->ip + ((uint64_t)(uint32_t)raw->tid << 40) +
					raw->event->index) &
			       repeats->mask];
}

/* False unless @raw is a repeat, and has now been counted. */
static inline bool repeats_count(struct repeats *repeats, const struct perf_sample *raw,
				 uint64_t clock)
{
	struct repeat *slot = repeat_slot(repeats, raw);

	if (slot->ip != raw->ip || slot->tid != raw->tid || slot->pid != raw->pid ||
	    slot->event != raw->event->index || slot->misc != raw->misc ||
	    !time_span_holds(slot->valid, clock) || slot->samples == UINT16_MAX)
		return false;
	slot->samples++;
	slot->period += raw->period;
	return true;
}

/* @sample has no chain, and went into @sum. */
void repeats_remember(struct repeats *repeats, const struct sample *sample, struct weight *sum);

/* Adds all that was counted to where it belongs. Comes before each flush of the stack cache. */
void repeats_drain(struct repeats *repeats);
