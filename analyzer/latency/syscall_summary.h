/* Each thread's system calls: what perf trace -s sums up. */
#pragma once

#include "analyzer/latency/tally.h"
#include "analyzer/session/frames.h"

struct failure_count {
	int64_t result;
	uint64_t count;
};

struct call_tally {
	const char *name;
	struct tally durations;
	uint64_t errors;
	VECTOR(struct failure_count) failures; /* by the error's number */
};

struct thread_calls {
	const struct task *task; /* as it was last called */
	uint64_t events; /* entries and exits */
	VECTOR(struct call_tally) calls; /* the largest total first */
};

/* A zeroed summary is empty. */
struct syscall_summary {
	VECTOR(struct thread_calls *) threads; /* the one with the fewest events first */
	uint64_t events;
	struct hash_table by_tid;
	struct arena arena;
};

/* Takes halves too. Equal names must be one pointer, which outlives @summary. */
must_check struct pp_error *syscall_summary_add(struct syscall_summary *summary,
						const struct interval *interval,
						const struct task *task, const char *name);
/* Puts it in order. */
void syscall_summary_finish(struct syscall_summary *summary);
void syscall_summary_deinit(struct syscall_summary *summary);
