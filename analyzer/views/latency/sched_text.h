/* The scheduler's intervals, in the layouts of perf sched latency and perf sched timehist. */
#pragma once

#include "analyzer/latency/sched_summary.h"
#include "formats/io/output.h"

must_check struct pp_error *put_sched_latency(struct output *output,
					      const struct sched_summary *summary);
must_check struct pp_error *put_timehist_summary(struct output *output,
						 const struct sched_summary *summary);

struct timehist_style {
	bool shows_state, shows_wakeups, shows_migrations, shows_next, shows_cpus;
	size_t max_stack; /* 0 for no callers */
};

must_check struct pp_error *put_timehist(struct output *output, struct interval_plan *plan,
					 const struct filter *filter,
					 const struct timehist_style *style);
