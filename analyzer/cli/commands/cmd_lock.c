/* postperf lock contention: who waited for the kernel's locks, as perf prints it. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/views/latency/lock_text.h"

#define TRAITS (TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS)

struct settings {
	const char *order;
	string_vector columns;
	bool by_thread, by_address;
	unsigned int most_rows;
	struct lock_options wanted;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "key", 'k', OPTION_TEXT, AT(order), "FIGURE", "sort by contended, wait_total, wait_max, wait_min\nor avg_wait (wait_total)" },
	{ "field", 'F', OPTION_LIST, AT(columns), "FIGURES", "print these of them" },
	{ "threads", 't', OPTION_FLAG, AT(by_thread), NULL, "sum by thread, not by caller" },
	{ "lock-addr", 'l', OPTION_FLAG, AT(by_address), NULL, "sum by lock, not by caller" },
	{ "type-filter", 'Y', OPTION_LIST, AT(wanted.types), "TYPES", "only these, as in mutex,rwsem:W" },
	{ "lock-filter", 'L', OPTION_LIST, AT(wanted.locks), "LOCKS", "only these, by symbol or address" },
	{ "entries", 'E', OPTION_UINT, AT(most_rows), "N", "print the first N lines" },
	{ "stack-skip", 0, OPTION_UNSUPPORTED, 0, "N", "the caller is the first function that is not a lock's" },
	{ "use-bpf", 'b', OPTION_UNSUPPORTED, 0, NULL, "it is for recording, which perf does on the target" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *read_settings(struct settings *settings, struct lock_style *style)
{
	static const char *const figures[] = { "contended", "wait_total", "wait_max",
					       "wait_min",  "avg_wait",	  NULL };
	unsigned int figure = LOCK_WAIT_TOTAL;

	if (settings->by_thread && settings->by_address)
		return error_new(PP_EUSAGE, "give -t or -l, not both");
	if (settings->columns.count > MOST_LOCK_COLUMNS)
		return error_new(PP_EUSAGE, "--field takes at most %d figures", MOST_LOCK_COLUMNS);
	settings->wanted.grouping = settings->by_thread	 ? LOCKS_BY_THREAD :
				    settings->by_address ? LOCKS_BY_ADDRESS :
							   LOCKS_BY_CALLER;
	/* Here -k is perf's --key. A kernel is given with --vmlinux. */
	TRY(choose_word("--key", settings->order, figures, &figure));
	settings->wanted.order = figure;
	for (size_t i = 0; i < settings->columns.count; i++) {
		TRY(choose_word("--field", settings->columns.items[i], figures, &figure));
		style->columns[i] = figure;
		style->column_count = i + 1;
	}
	style->most_rows = settings->most_rows;
	return NULL;
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	struct lock_style style = {
		{ LOCK_CONTENDED, LOCK_WAIT_TOTAL, LOCK_WAIT_MAX, LOCK_AVG_WAIT }, 4
	};
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	cleanup(lock_summary_deinit) struct lock_summary summary = { 0 };
	struct settings *settings = chosen;

	TRY(read_settings(settings, &style));
	TRY(open_analysis(call, &analysis));
	TRY(filter_init(&filter, &call->filters, analysis->capture));
	settings->wanted.filter = &filter;
	TRY(lock_summary_build(analysis, &settings->wanted, &summary));
	return put_lock_contention(&call->output, &summary, &style);
}

static const struct command contention = {
	.name = "lock contention",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Prints who waited for the kernel's locks, as perf lock contention does. As there,\n"
		"-k is --key, so give a kernel with --vmlinux.\n\n"
		"  postperf lock contention -i perf.data --symfs target-root/",
	.traits = TRAITS,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};

const struct command cmd_lock = {
	.name = "lock",
	.summary = "who waited for the kernel's locks, as perf lock contention",
	.usage = "contention [OPTION]... [CAPTURE]",
	.subcommands = (const struct command *const[]){ &contention, NULL },
};
