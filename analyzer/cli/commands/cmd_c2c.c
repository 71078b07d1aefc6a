/* postperf c2c report: the cache lines that CPUs take from one another. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/views/memory/contention_view.h"

#define TRAITS (TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS | TAKES_JSON)

struct settings {
	const char *measure, *graph;
	string_vector keys;
	enum tristate sources;
	struct contention_options wanted;
	struct contention_style style;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "display", 'd', OPTION_TEXT, AT(measure), "WHAT", "rank by tot, lcl or rmt HITMs, or by peer snoops\n(tot, or peer if the capture has only those)" },
	{ "coalesce", 'c', OPTION_LIST, AT(keys), "KEYS", "a row for each offset and pid, tid, iaddr or dso (iaddr)" },
	{ "node-info", 'N', OPTION_COUNT, AT(style.node_detail), NULL, "add each node's shares; twice, its CPUs" },
	{ "show-all", 0, OPTION_FLAG, AT(wanted.keeps_all), NULL, "list every line and access, contended or not" },
	{ "double-cl", 0, OPTION_FLAG, AT(wanted.pairs_lines), NULL, "take two neighbouring lines as one" },
	{ "source", 0, OPTION_TRISTATE, AT(sources), NULL, "add a column of source lines (yes)" },
	{ "stats", 0, OPTION_FLAG, AT(style.has_only_totals), NULL, "print the totals alone" },
	{ "full-symbols", 0, OPTION_IGNORED },
	{ "call-graph", 'g', OPTION_OPTIONAL_TEXT, AT(graph), "STYLE" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *read_settings(struct settings *settings)
{
	static const char *const measures[] = { "tot", "lcl", "rmt", "peer", NULL };
	static const char *const keys[] = { "pid", "tid", "iaddr", "dso", "offset", NULL };
	struct contention_options *wanted = &settings->wanted;
	unsigned int word = BY_WHAT_WAS_SEEN;

	if (settings->graph && !text_equal(settings->graph, "none"))
		return error_new(
			PP_EUSAGE,
			"c2c report has no call graphs; 'postperf mem report -s dcacheline,snoop,sym' has them for each line");
	TRY(choose_word("--display", settings->measure, measures, &word));
	wanted->measure = word;
	wanted->with_sources = settings->sources != TRISTATE_NO;
	wanted->site_keys = settings->keys.count ? 0 : SITE_BY_CODE;
	vector_for_each(key, &settings->keys) {
		TRY(choose_word("--coalesce", *key, keys, &word));
		wanted->site_keys |= 1U << word;
	}
	return NULL;
}

static void explain_no_lines(struct invocation *call, const struct capture *capture,
			     const struct contention *contention)
{
	if (contention->shown_count)
		return;
	if (contention->shared_line_count)
		note(&call->warnings,
		     "%s: no line is contended by that measure; try another --display, or --show-all",
		     capture->name);
	else
		note(&call->warnings,
		     "%s: no sampled load took a line from another CPU's cache; 'postperf mem report' shows where they were served",
		     capture->name);
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	cleanup(contention_deinit) struct contention contention = { 0 };
	struct settings *settings = chosen;

	TRY(read_settings(settings));
	TRY(open_analysis(call, &analysis));
	TRY(check_has_accesses(analysis->capture, "perf c2c record"));
	TRY(filter_init(&filter, &call->filters, analysis->capture));
	settings->wanted.filter = &filter;
	TRY(contention_build(analysis, &settings->wanted, &contention));
	analysis_warn(analysis);
	data_namer_warn(&contention.namer);
	explain_no_lines(call, analysis->capture, &contention);
	if (call->json)
		return put_contention_json(&call->output, &contention, &settings->style);
	return put_contention_text(&call->output, analysis->capture, &contention, &settings->style);
}

static const struct command report = {
	.name = "c2c report",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Lists the cache lines that CPUs took from one another, with the offsets, variables and\n"
		"code that touched each, as perf c2c report --stdio does.\n\n"
		"  postperf c2c report -i perf.data --symfs target-root/",
	.traits = TRAITS,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};

const struct command cmd_c2c = {
	.name = "c2c",
	.summary = "the contended cache lines, as perf c2c report",
	.usage = "report [OPTION]... [CAPTURE]",
	.subcommands = (const struct command *const[]){ &report, NULL },
};
