/* postperf sched: perf's two views of the scheduler. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/views/latency/sched_text.h"

#define TRAITS (TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS)

struct settings {
	string_vector keys, pids, tids, cpus;
	bool keeps_threads_apart, only_summary, with_summary;
	enum tristate callers;
	unsigned int max_stack;
	struct timehist_style style;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec latency_options[] = {
	{ "sort", 's', OPTION_LIST, AT(keys), "KEYS", "avg, max, switch, runtime or pid (in that order)" },
	{ "pids", 'p', OPTION_FLAG, AT(keeps_threads_apart), NULL, "a line for each thread, not for each name" },
	{ "CPU", 0, OPTION_LIST, AT(cpus), "LIST", NULL },
	{ 0 },
};

static const struct option_spec timehist_options[] = {
	{ "summary", 's', OPTION_FLAG, AT(only_summary), NULL, "print only each thread's sums" },
	{ "with-summary", 'S', OPTION_FLAG, AT(with_summary), NULL, "print them after the switches" },
	{ "wakeups", 'w', OPTION_FLAG, AT(style.shows_wakeups), NULL, "add a line for each wake-up" },
	{ "migrations", 'M', OPTION_FLAG, AT(style.shows_migrations), NULL, "add a line for each move to another CPU" },
	{ "next", 'n', OPTION_FLAG, AT(style.shows_next), NULL, "add the task that gets the CPU" },
	{ "state", 0, OPTION_FLAG, AT(style.shows_state), NULL, "add the state in which the task leaves" },
	{ "cpu-visual", 'V', OPTION_FLAG, AT(style.shows_cpus), NULL, "draw a column for each CPU" },
	{ "call-graph", 'g', OPTION_TRISTATE, AT(callers), NULL, "add the callers (yes, if recorded)" },
	{ "max-stack", 0, OPTION_UINT, AT(max_stack), "N", "at most N of them (5)" },
	{ "pid", 'p', OPTION_LIST, AT(pids), "LIST", NULL },
	{ "tid", 't', OPTION_LIST, AT(tids), "LIST", NULL },
	{ "idle-hist", 'I', OPTION_UNSUPPORTED, 0, NULL, "see 'postperf latency --kind blocked -s caller'" },
	{ 0 },
};
/* clang-format on */

/* perf's own spellings of the filters. */
static struct pp_error *open_schedule(struct invocation *call, const struct settings *settings,
				      struct analysis **analysis, struct filter *filter,
				      struct interval_plan **plan)
{
	vector_for_each(pid, &settings->pids)
		TRY(vector_push(&call->filters.pids, *pid));
	vector_for_each(tid, &settings->tids)
		TRY(vector_push(&call->filters.tids, *tid));
	vector_for_each(cpu, &settings->cpus)
		TRY(vector_push(&call->filters.cpus, *cpu));
	if (call->filters.dsos.count || call->filters.symbols.count || call->filters.events.count ||
	    call->filters.conditions.count)
		return error_new(
			PP_EUSAGE,
			"sched has no filter on code, events or fields; 'postperf latency' has them");
	TRY(open_analysis(call, analysis));
	TRY(filter_init(filter, &call->filters, (*analysis)->capture));
	return sched_plan_make(*analysis, plan);
}

static struct pp_error *run_latency(struct invocation *call, void *chosen)
{
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	cleanup(sched_summary_deinit) struct sched_summary summary = { 0 };
	const struct settings *settings = chosen;
	struct interval_plan *plan = NULL;

	TRY(sched_summary_sort(&summary, &settings->keys));
	TRY(open_schedule(call, settings, &analysis, &filter, &plan));
	TRY(sched_summary_build(plan, &filter, false, &summary));
	if (!settings->keeps_threads_apart)
		sched_summary_merge_namesakes(&summary);
	TRY(sched_summary_sort(&summary, &settings->keys));
	return put_sched_latency(&call->output, &summary);
}

static struct pp_error *run_timehist(struct invocation *call, void *chosen)
{
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	cleanup(sched_summary_deinit) struct sched_summary summary = { 0 };
	struct settings *settings = chosen;
	struct interval_plan *plan = NULL;

	TRY(open_schedule(call, settings, &analysis, &filter, &plan));
	settings->style.max_stack = settings->callers == TRISTATE_NO ? 0 : settings->max_stack;
	if (!settings->only_summary)
		TRY(put_timehist(&call->output, plan, &filter, &settings->style));
	if (!settings->only_summary && !settings->with_summary)
		return NULL;
	TRY(sched_summary_build(plan, &filter, true, &summary));
	return put_timehist_summary(&call->output, &summary);
}

static const struct command latency = {
	.name = "sched latency",
	.usage = "[OPTION]... [CAPTURE]",
	.description = "Prints how long each task waited for a CPU, as perf sched latency does.\n\n"
		       "  postperf sched latency -i perf.data -p -s max",
	.traits = TRAITS,
	.options = latency_options,
	.settings_size = sizeof(struct settings),
	.run = run_latency,
};

static const struct command timehist = {
	.name = "sched timehist",
	.usage = "[OPTION]... [CAPTURE]",
	.description = "Prints a line for each switch, as perf sched timehist does.\n\n"
		       "  postperf sched timehist -i perf.data --symfs target-root/ --state -w",
	.traits = TRAITS,
	.options = timehist_options,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .max_stack = 5 },
	.run = run_timehist,
};

const struct command cmd_sched = {
	.name = "sched",
	.summary = "waits for a CPU, or each switch, as perf sched",
	.usage = "latency|timehist [OPTION]... [CAPTURE]",
	.subcommands = (const struct command *const[]){ &latency, &timehist, NULL },
};
