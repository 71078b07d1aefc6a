/* Each thread's turns on a CPU and its waits for one: what perf sched sums up. */
#pragma once

#include "analyzer/intervals/id_table.h"
#include "analyzer/intervals/intervals.h"
#include "analyzer/latency/tally.h"

struct thread_schedule {
	int32_t pid, tid, parent;
	const char *comm; /* the last that it had */
	uint64_t last_seen;
	struct tally delays, turns;
	uint64_t runtime; /* as the scheduler counted it, or else the sum of its turns */
	uint64_t migrations;
	uint32_t merged; /* how many threads this stands for */
	bool has_ended;
};

struct cpu_schedule {
	uint64_t cpu, idle_time;
	bool was_idle;
};

/* A zeroed summary is empty. */
struct sched_summary {
	VECTOR(struct thread_schedule *) threads; /* by tid */
	VECTOR(struct cpu_schedule *) cpus; /* in order */
	uint64_t first_switch, last_switch;
	struct id_table by_tid, by_cpu;
	struct arena arena;
};

/* PP_ENOTFOUND, which says what to record, unless the capture has switches. */
must_check struct pp_error *sched_plan_make(struct analysis *analysis, struct interval_plan **out);
/* Without @with_turns, only the delays and the runtime are sure to be filled in. */
must_check struct pp_error *sched_summary_build(struct interval_plan *plan,
						const struct filter *filter, bool with_turns,
						struct sched_summary *out);
void sched_summary_deinit(struct sched_summary *summary);

/* Leaves one item for each name. */
void sched_summary_merge_namesakes(struct sched_summary *summary);
/* By perf's keys: avg, max, switch, runtime and pid. Errors are PP_EUSAGE. */
must_check struct pp_error *sched_summary_sort(struct sched_summary *summary,
					       const string_vector *keys);
