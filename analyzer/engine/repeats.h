/*
 * In a flat profile, nearly every sample repeats an earlier one's task and address. Such repeats
 * are counted in one cache line each, without being resolved, and added to their sums later.
 */
#pragma once

#include "analyzer/engine/resolver.h"
#include "analyzer/engine/weight.h"

/* All that a sample's sum depends on, besides its time. */
struct repeat_key {
	uint64_t ip;
	const void *task; /* or its comm, if threads are not told apart */
	const struct address_space *space; /* NULL in the kernel */
};

struct repeat {
	struct repeat_key key;
	struct cached_stack *stack; /* NULL in an unused slot */
	struct weight *sum;
	uint64_t period;
	uint32_t samples;
	uint16_t event, misc;
	bool was_exact, holds_always;
};

/* One for each thread. Zeroed, it is off. */
struct repeats {
	struct repeat *slots;
	size_t mask;
	bool by_thread;
	struct walk_totals *totals;
};

must_check struct pp_error *repeats_init(struct repeats *repeats, struct walk_totals *totals,
					 uint64_t expected_samples, bool by_thread);
void repeats_deinit(struct repeats *repeats);

static inline struct repeat_key repeat_key_of(const struct repeats *repeats,
					      const struct perf_sample *raw,
					      const struct task *task,
					      const struct address_space *space)
{
	return (struct repeat_key){ raw->ip, repeats->by_thread ? (const void *)task : task->comm,
				    sample_mode(raw) == MODE_KERNEL ? NULL : space };
}

static inline struct repeat *repeat_slot(const struct repeats *repeats,
					 const struct repeat_key *key,
					 const struct perf_sample *raw)
{
	uint64_t task = (uint64_t)((uintptr_t)key->task + (uintptr_t)key->space) << 16;

	return &repeats->slots[hash_u64(key->ip + task + raw->event->index) & repeats->mask];
}

/* False unless @raw is a repeat of what @slot holds, and has now been counted. */
static inline bool repeat_count(struct repeat *slot, const struct repeat_key *key,
				const struct perf_sample *raw, uint64_t clock)
{
	if (slot->key.ip != key->ip || slot->key.task != key->task ||
	    slot->key.space != key->space || slot->event != raw->event->index ||
	    slot->misc != raw->misc || slot->samples == UINT32_MAX ||
	    !(slot->holds_always || time_span_holds(slot->stack->valid, clock)))
		return false;
	slot->samples++;
	slot->period += raw->period;
	return true;
}

/* @sample has no chain, and went into @sum. */
void repeats_remember(struct repeats *repeats, const struct sample *sample, struct weight *sum);

/* Adds all that was counted to where it belongs. Comes before each flush of the stack cache. */
void repeats_drain(struct repeats *repeats);
