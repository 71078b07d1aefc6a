/* postperf stat report: the counts that perf stat record saved. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/views/counts/counts_view.h"

#define TRAITS (TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_JSON)

struct settings {
	bool groupings[COUNT_AS_RECORDED];
	bool is_unscaled;
	const char *separator;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "no-aggr", 'A', OPTION_FLAG, AT(groupings[COUNT_BY_CPU]), NULL, "a count for each CPU" },
	{ "per-core", 0, OPTION_FLAG, AT(groupings[COUNT_BY_CORE]), NULL, "for each core" },
	{ "per-die", 0, OPTION_FLAG, AT(groupings[COUNT_BY_DIE]), NULL, "for each die" },
	{ "per-socket", 0, OPTION_FLAG, AT(groupings[COUNT_BY_SOCKET]), NULL, "for each socket" },
	{ "per-node", 0, OPTION_FLAG, AT(groupings[COUNT_BY_NODE]), NULL, "for each NUMA node" },
	{ "per-thread", 0, OPTION_FLAG, AT(groupings[COUNT_BY_THREAD]), NULL, "for each thread" },
	{ "total", 0, OPTION_FLAG, AT(groupings[COUNT_IN_TOTAL]), NULL, "one count for each event, however it was recorded" },
	{ "no-scale", 0, OPTION_FLAG, AT(is_unscaled), NULL, "do not scale up a counter that ran part of the time" },
	{ "field-separator", 'x', OPTION_TEXT, AT(separator), "TEXT", "put this between columns" },
	{ "no-big-num", 0, OPTION_IGNORED },
	{ "per-cache", 0, OPTION_UNSUPPORTED, 0, NULL, "see --per-core and --per-die" },
	{ "per-cluster", 0, OPTION_UNSUPPORTED, 0, NULL, "see --per-core and --per-die" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *run(struct invocation *call, void *chosen)
{
	const struct settings *settings = chosen;
	struct count_options wanted = { COUNT_AS_RECORDED, settings->is_unscaled, &call->warnings };
	const char *separator = settings->separator;
	auto_analysis struct analysis *analysis = NULL;

	for (enum count_grouping i = 0; i < COUNT_AS_RECORDED; i++) {
		if (settings->groupings[i] && wanted.grouping != COUNT_AS_RECORDED)
			return error_new(PP_EUSAGE,
					 "give only one of -A, --total and the --per options");
		wanted.grouping = settings->groupings[i] ? i : wanted.grouping;
	}
	if (separator && (call->json || !*separator))
		return error_new(PP_EUSAGE, "-x takes some text, and does not go with --json");
	TRY(open_analysis(call, &analysis));
	if (call->json)
		return put_counts_json(&call->output, analysis->capture, &wanted);
	return put_counts_text(&call->output, analysis->capture, &wanted,
			       separator && text_equal(separator, "\\t") ? "\t" : separator);
}

static const struct command report = {
	.name = "stat report",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Prints the counts that perf stat record saved, as perf stat report does. They are\n"
		"summed as they were when recording, unless an option says otherwise.\n\n"
		"  postperf stat report -i perf.data -A",
	.traits = TRAITS,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};

const struct command cmd_stat = {
	.name = "stat",
	.summary = "the counts that perf stat record saved, as perf stat report",
	.usage = "report [OPTION]... [CAPTURE]",
	.subcommands = (const struct command *const[]){ &report, NULL },
};
