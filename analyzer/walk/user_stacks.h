/* The user's part of a sample's stack, from wherever the recording keeps it. */
#pragma once

#include "analyzer/walk/resolver.h"
#include "formats/perf/chain.h"

/*
 * @chain comes as the user's part of the recorded chain. It is replaced if that was deferred, or if
 * a stack dump, the link register or call-stack branch records say more. Also settles
 * work->space, which inside execve is still the old program's.
 */
must_check struct pp_error *user_stack_of(struct sample_work *work, struct bytes *chain);

/* The maps that a sample's user frames have if it was taken inside execve; or NULL. */
static inline const struct address_space *old_program(const struct sample_work *work)
{
	return sample_mode(work->sample.raw) == MODE_KERNEL ? work->state.space_before_exec : NULL;
}

static inline bool may_need_mending(const struct sample_work *work)
{
	return (!work->resolver->mends_only_with_registers || work->sample.raw->has_rare_fields) &&
	       !attr_has(&work->sample.raw->event->attr, ATTR_EXCLUDE_CALLCHAIN_USER);
}

/* Whether user_stack_of() is sure to change nothing. */
static inline bool user_stack_is_as_recorded(const struct sample_work *work, struct bytes chain)
{
	const struct perf_sample *raw = work->sample.raw;

	return !raw->has_rare_fields &&
	       (!chain.size || (load_u64(chain.data, raw->big_endian) != CONTEXT_USER_DEFERRED &&
				!may_need_mending(work) && !old_program(work)));
}

/* Starts fetching the part of a stack dump that most unwinding reads. */
static inline void user_stack_prefetch(const struct perf_sample *raw)
{
	struct bytes stack = sample_rare_fields(raw)->user_stack;

	prefetch_all(stack.data, MIN(stack.size, 2048));
}

void user_stacks_destroy(struct user_stacks *stacks);
