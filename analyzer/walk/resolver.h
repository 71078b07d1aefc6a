/* Turns decoded samples into tasks and frames. One resolver for each thread. */
#pragma once

#include "analyzer/session/filter.h"
#include "analyzer/walk/stack_cache.h"

#define TASK_CACHE_SIZE 256

/* Tasks and frames last as long as the analysis; the rest only while it is visited. */
struct sample {
	const struct perf_sample *raw;
	const struct perf_event *event; /* for a counter read, the counter's, not the leader's */
	uint64_t period;
	struct moment moment;
	uint64_t ip; /* after rewinding */
	enum pebs_outcome rewind;
	const struct task *task;
	const struct frame *leaf;
	/*
	 * The stack, innermost first, in two parts so that tasks share the kernel's. Either may be
	 * NULL, but not both. With no call chain, it is the leaf alone.
	 */
	struct cached_stack *parts[2];
	bool is_excluded; /* by a filter on tasks or places */
	struct resolver *resolver;
	const struct address_space *space;
	/* The resolver's own. */
	struct task_state state;
	struct stack_query queries[2];
	bool has_chain;
	uint8_t stored_ip[8];
};

static inline struct cached_stack *sample_inner_part(const struct sample *sample)
{
	return sample->parts[0] ?: sample->parts[1];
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
	struct user_stacks *user_stacks;
	struct pebs *pebs;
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
must_check struct pp_error *resolve_samples(struct resolver *resolver, struct sample *samples,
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

/* An address of @sample whose mode is not recorded, such as a branch's end: user code if mapped. */
must_check struct pp_error *resolve_code_address(const struct sample *sample, uint64_t addr,
						 const struct frame **out);
/* The same for the address of data. */
must_check struct pp_error *resolve_data_address(const struct sample *sample, uint64_t addr,
						 struct place *out);
