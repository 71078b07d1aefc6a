/* The user's part of a sample's stack, from wherever the recording keeps it. */
#pragma once

#include "analyzer/walk/resolver.h"

/*
 * @chain comes as the user's part of the recorded chain. It is replaced if that was deferred, or if
 * a stack dump, the link register or call-stack branch records say more. Also settles
 * work->space, which inside execve is still the old program's.
 */
must_check struct pp_error *user_stack_of(struct sample_work *work, struct bytes *chain);

/* Starts fetching the part of a stack dump that most unwinding reads. */
static inline void user_stack_prefetch(const struct perf_sample *raw)
{
	struct bytes stack = sample_rare_fields(raw)->user_stack;

	prefetch_all(stack.data, MIN(stack.size, 2048));
}

void user_stacks_destroy(struct user_stacks *stacks);
