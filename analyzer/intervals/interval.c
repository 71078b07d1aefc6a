#include "analyzer/intervals/interval.h"

/* clang-format off */
static const struct {
	const char *name, *meaning;
	const char *recording; /* options of perf record */
} kinds[INTERVAL_KIND_COUNT] = {
	{ "blocked", "asleep, until something woke the task",
	  "-a -g -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new" },
	{ "runnable", "ready to run, and waiting for a CPU",
	  "-a -g -e sched:sched_switch,sched:sched_waking,sched:sched_wakeup_new" },
	{ "syscall", "system calls, from entry to exit",
	  "-g -e raw_syscalls:sys_enter,raw_syscalls:sys_exit" },
	{ "block", "block requests, from issue to completion",
	  "-a -g -e block:block_rq_issue,block:block_rq_complete" },
	{ "lock", "waits for a kernel lock that another task held",
	  "-a -g -e lock:contention_begin,lock:contention_end" },
	{ "irq", "interrupt handlers", "-a -e irq:irq_handler_entry,irq:irq_handler_exit" },
	{ "softirq", "soft interrupts", "-a -e irq:softirq_entry,irq:softirq_exit" },
	{ "work", "items of work queues",
	  "-a -e workqueue:workqueue_execute_start,workqueue:workqueue_execute_end" },
	{ "function", "probed functions, from entry to return",
	  "-a -g -e probe:NAME,probe:NAME__return" },
	{ "custom", "from the --begin event to the --end event", NULL },
};
/* clang-format on */

const char *interval_kind_name(size_t kind)
{
	return kind < INTERVAL_KIND_COUNT ? kinds[kind].name : NULL;
}

const char *interval_kind_meaning(enum interval_kind kind)
{
	return kinds[kind].meaning;
}

struct pp_error *interval_kinds_parse(const string_vector *names, uint64_t *out)
{
	vector_for_each(name, names) {
		uint64_t named = text_equal(*name, "off-cpu") ? OFF_CPU_KINDS : 0;
		auto_buffer struct buffer known = { 0 };

		for (size_t kind = 0; kind < INTERVAL_KIND_COUNT; kind++) {
			named |= text_equal(*name, kinds[kind].name) ? BIT(kind) : 0;
			buffer_printf(&known, "%s%s", kind ? ", " : "", kinds[kind].name);
		}
		if (!named)
			return error_new(PP_EUSAGE,
					 "there is no kind of interval '%s'; the kinds are %s",
					 *name, buffer_string(&known));
		*out |= named;
	}
	return NULL;
}

struct pp_error *interval_kinds_missing(const struct capture *capture, uint64_t missing)
{
	auto_buffer struct buffer lines = { 0 };

	if (missing == BIT(INTERVAL_CUSTOM))
		return error_new(PP_EUSAGE, "intervals of the kind custom need --begin and --end");
	if (missing & OFF_CPU_KINDS)
		buffer_printf(
			&lines,
			"; for blocked and runnable, run 'perf record %s' or without root 'perf record -g --switch-events -e cpu-clock -e context-switches/period=1/'",
			kinds[INTERVAL_BLOCKED].recording);
	for (size_t kind = INTERVAL_SYSCALL; kind < INTERVAL_CUSTOM; kind++) {
		if (missing & BIT(kind))
			buffer_printf(&lines, "; for %s, run 'perf record %s'", kinds[kind].name,
				      kinds[kind].recording);
	}
	return error_new(PP_ENOTFOUND, "%s: has no events that begin and end such intervals%s",
			 capture->name, buffer_string(&lines));
}
