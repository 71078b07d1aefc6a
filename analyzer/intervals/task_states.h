/* The states in which tasks leave the CPU, and which of them mean that there is nothing to do. */
#pragma once

#include "analyzer/intervals/id_table.h"
#include "formats/perf/capture.h"

#define KTHREADD 2 /* the parent of all kernel threads */

struct sleep_state {
	char name[16]; /* as the kernel prints it; empty if it was not recorded */
	bool is_runnable, is_dead;
	bool may_be_idle; /* if the task is a kernel thread */
	bool is_idle; /* the state that kernel threads have for just that */
};

/* All that the records of switches tell. */
extern const struct sleep_state unknown_sleep, preempted, exited;

/* A zeroed set is empty. */
struct sleep_states {
	struct id_table by_value;
	struct trace_printer *printer;
	struct arena arena;
};

/* The state of the sched_switch @sample, whose prev_state is @value. */
must_check struct pp_error *sleep_state_of(struct sleep_states *states,
					   const struct capture *capture,
					   const struct perf_sample *sample,
					   struct trace_value value,
					   const struct sleep_state **out);
void sleep_states_deinit(struct sleep_states *states);

/* For a capture that does not say who made each task. */
bool names_kernel_thread(const char *comm);
