/* Turns decoded samples into tasks and frames. One resolver for each thread. */
#pragma once

#include "analyzer/session/filter.h"
#include "analyzer/walk/sample.h"
#include "analyzer/walk/stack_cache.h"

#define TASK_CACHE_SIZE 256

/* A sample with all that the resolver needs to know of it. */
struct sample_work {
	struct sample sample; /* first, so that a consumer's pointer leads back here */
	struct cached_stack *entries[2]; /* which hold the sample's parts */
	bool is_excluded; /* by a filter on tasks or places; it then has no frames */
	bool has_chain;
	bool follows_from_chain; /* its frames depend only on that, its address and its maps */
	struct resolver *resolver;
	const struct address_space *space;
	struct task_state state;
	struct stack_query queries[2];
	uint8_t stored_ip[8];
};

static inline struct cached_stack *inner_entry(const struct sample_work *work)
{
	return work->entries[0] ?: work->entries[1];
}

struct cached_task {
	const struct task *task; /* NULL in an unused slot */
	int32_t pid, tid; /* the task's, to spare a trip to memory */
	struct task_state state;
	bool is_excluded;
};

/* Zeroed, then resolver_init(). */
struct resolver {
	struct analysis *analysis;
	const struct filter *filter;
	bool wants_chains;
	struct stack_cache cache;
	struct cached_task tasks[TASK_CACHE_SIZE];
	struct buffer chain; /* a chain that is put together here */
	struct buffer corrected_chain; /* see chain_top.h */
	struct known_call *known_calls; /* likewise */
	struct user_stacks *user_stacks;
	bool mends_only_with_registers; /* false until the first user stack has come */
	struct pebs *pebs;
	struct arena moved_samples; /* of this batch, whose mode rewinding changed */
	bool has_moved_samples;
	struct usage_counter usage;
};

void resolver_init(struct resolver *resolver, struct analysis *analysis,
		   const struct filter *filter, bool wants_chains);
/* Adds what it counted to the analysis's totals. */
must_check struct pp_error *resolver_finish(struct resolver *resolver);
void resolver_deinit(struct resolver *resolver);

/*
 * Fills in @samples, which come with their raw, event, period and moment. Taking several at once
 * lets their trips to memory overlap. They are valid until the next call.
 */
must_check struct pp_error *resolve_samples(struct resolver *resolver, struct sample_work *samples,
					    size_t count);
must_check struct pp_error *refresh_task(struct resolver *resolver, const struct perf_sample *raw,
					 struct moment moment, struct cached_task *slot);

static inline must_check struct pp_error *resolve_task(struct resolver *resolver,
						       const struct perf_sample *raw,
						       struct moment moment,
						       const struct cached_task **out)
{
	struct cached_task *slot = &resolver->tasks[(uint32_t)raw->tid % TASK_CACHE_SIZE];

	*out = slot;
	if (likely(slot->task && slot->tid == raw->tid && slot->pid == raw->pid &&
		   !moment_before(moment, slot->state.from) &&
		   moment_before(moment, slot->state.until)))
		return NULL;
	return refresh_task(resolver, raw, moment, slot);
}
