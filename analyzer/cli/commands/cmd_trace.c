/* postperf trace: the system calls of a capture, as perf trace -i prints them. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/perf_commands.h"
#include "analyzer/views/latency/syscall_text.h"

struct settings {
	string_vector pids, tids;
	bool only_summary, with_summary;
	unsigned int max_stack;
	struct trace_style style;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "summary", 's', OPTION_FLAG, AT(only_summary), NULL, "print only each thread's sums" },
	{ "with-summary", 'S', OPTION_FLAG, AT(with_summary), NULL, "print them after the calls" },
	{ "errno-summary", 0, OPTION_FLAG, AT(style.counts_each_error), NULL, "count each error in the sums" },
	{ "event", 'e', OPTION_LIST, AT(style.calls), "CALLS", "only these calls, as in read,open*; or !futex" },
	{ "expr", 0, OPTION_LIST, AT(style.calls), "CALLS", NULL },
	{ "duration", 0, OPTION_DOUBLE, AT(style.least_ms), "MS", "only calls that took at least so long" },
	{ "failure", 0, OPTION_FLAG, AT(style.only_failures), NULL, "only calls that failed" },
	{ "full-time", 'T', OPTION_FLAG, AT(style.has_full_times), NULL, "count time from the boot, not from the first event" },
	{ "max-stack", 0, OPTION_UINT, AT(max_stack), "N", "print at most N callers, if they were recorded" },
	{ "pid", 'p', OPTION_LIST, AT(pids), "LIST", NULL },
	{ "tid", 't', OPTION_LIST, AT(tids), "LIST", NULL },
	{ "pf", 'F', OPTION_UNSUPPORTED, 0, NULL, "see 'postperf script'" },
	{ "all-cpus", 'a', OPTION_UNSUPPORTED, 0, NULL, "it is for recording, which perf does on the target" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *run(struct invocation *call, void *chosen)
{
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	struct settings *settings = chosen;
	struct trace_style *style = &settings->style;

	if (call->capture && text_equal(call->capture, "record"))
		return perf_command_pointer("trace record");
	vector_for_each(pid, &settings->pids)
		TRY(vector_push(&call->filters.pids, *pid));
	vector_for_each(tid, &settings->tids)
		TRY(vector_push(&call->filters.tids, *tid));
	style->has_summary =
		settings->only_summary || settings->with_summary || style->counts_each_error;
	style->lists_calls = settings->with_summary || !style->has_summary;
	style->max_stack = settings->max_stack;
	TRY(open_analysis(call, &analysis));
	TRY(filter_init(&filter, &call->filters, analysis->capture));
	return put_syscall_trace(&call->output, analysis, &filter, style);
}

const struct command cmd_trace = {
	.name = "trace",
	.summary = "each system call, or their sums, as perf trace -i",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Prints the system calls of a capture in perf's layout, with the target's names.\n\n"
		"  postperf trace -i perf.data -s",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS,
	.options = options,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .max_stack = UINT32_MAX },
	.run = run,
};
