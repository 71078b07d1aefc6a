/* postperf latency: how long things took, for each kind of interval. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/intervals/interval_events.h"
#include "analyzer/intervals/interval_keys.h"
#include "analyzer/views/latency/latency_views.h"

#define SLOWEST_BY_DEFAULT 10

struct settings {
	string_vector kinds, keys;
	const char *slowest;
	bool has_histograms, lists, keeps_idle;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "kind", 0, OPTION_LIST, AT(kinds), "LIST", "only these kinds:", interval_kind_name },
	{ "sort", 's', OPTION_LIST, AT(keys), "KEYS",
	  "the columns; + adds to a kind's own. report's keys, and:", interval_key_name },
	{ "histogram", 0, OPTION_FLAG, AT(has_histograms), NULL, "draw the durations; with --sort, of each row too" },
	{ "slowest", 0, OPTION_OPTIONAL_TEXT, AT(slowest), "N", "add the slowest of each kind, with stacks and wakers (10)" },
	{ "list", 0, OPTION_FLAG, AT(lists), NULL, "print every interval, in place of the tables" },
	{ "idle", 0, OPTION_FLAG, AT(keeps_idle), NULL, "count kernel threads that sleep with nothing to do" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *read_settings(const struct settings *settings, struct latency_options *out)
{
	uint64_t slowest = settings->slowest ? SLOWEST_BY_DEFAULT : 0;

	if (settings->slowest && *settings->slowest &&
	    (!text_to_u64(settings->slowest, 10, &slowest) || !slowest || slowest > UINT32_MAX))
		return error_new(PP_EUSAGE, "--slowest takes a count from 1 up, not '%s'",
				 settings->slowest);
	if (settings->lists && (slowest || settings->has_histograms || settings->keys.count))
		return error_new(
			PP_EUSAGE,
			"--list prints no tables; leave out --sort, --histogram and --slowest");
	out->keys = settings->keys;
	out->slowest = (size_t)slowest;
	out->keeps_idle = settings->keeps_idle || settings->lists;
	out->lists = settings->lists;
	return interval_kinds_parse(&settings->kinds, &out->kinds);
}

/* -e latency:KIND is --kind KIND. Any other event keeps the intervals that it begins. */
static struct pp_error *take_kinds_from_events(struct invocation *call, uint64_t *kinds)
{
	auto_vector string_vector words = { 0 };

	vector_for_each(list, &call->filters.events)
		TRY(text_split(*list, ',', &call->arena, &words));
	call->filters.events.count = 0;
	vector_for_each(word, &words) {
		*kinds |= interval_event_kinds(*word) & EVERY_INTERVAL_KIND;
		if (!interval_event_kinds(*word))
			TRY(vector_push(&call->filters.events, *word));
	}
	return NULL;
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	const struct settings *settings = chosen;
	const struct latency_style style = { settings->lists, settings->has_histograms,
					     settings->has_histograms && settings->keys.count };
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	auto_latency struct latency *latency = NULL;
	struct latency_options wanted = { .filter = &filter, .custom = &call->custom_pair };

	TRY(read_settings(settings, &wanted));
	TRY(take_kinds_from_events(call, &wanted.kinds));
	if (!wanted.kinds && call->custom_pair.begin)
		wanted.kinds = BIT(INTERVAL_CUSTOM);
	TRY(open_analysis(call, &analysis));
	TRY(filter_init(&filter, &call->filters, analysis->capture));
	TRY(latency_build(analysis, &wanted, &latency));
	return (call->json ? put_latency_json : put_latency_text)(&call->output, latency, &style);
}

const struct command cmd_latency = {
	.name = "latency",
	.summary = "how long tasks waited, and for what",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Pairs the events that begin and end a wait, a system call, a block request or a\n"
		"function, and prints how long each kind took.\n\n"
		"  postperf latency -i perf.data --symfs target-root/ --comms myserver --slowest 5",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS |
		  TAKES_PAIRS | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
