/* postperf report: where the samples are, largest first. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/intervals/interval_keys.h"
#include "analyzer/profile/field_keys.h"
#include "analyzer/views/report/header_text.h"
#include "analyzer/views/report/report_stats.h"
#include "analyzer/views/report/report_text.h"
#include "analyzer/views/tui/browser.h"

#define DEFAULT_THRESHOLD 0.5

struct settings {
	string_vector keys;
	enum tristate children, inlines, group, branches;
	const char *graph, *percentage;
	bool is_inverted, header_only, shows_stats, shows_source_paths, browses;
	unsigned int max_stack;
	struct report_style style;
	struct annotate_options annotate;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "sort", 's', OPTION_LIST, AT(keys), "KEYS",
	  "the columns (comm,dso,symbol; for tracepoints, trace):\n"
	  "trace, FIELD, EVENT.FIELD, or these, of which some need -b:", sort_key_name },
	{ "children", 0, OPTION_TRISTATE, AT(children), NULL, "add the cost of callees (yes, with call chains)" },
	{ "call-graph", 'g', OPTION_OPTIONAL_TEXT, AT(graph), "STYLE",
	  "graph|fractal|flat|folded|none, a threshold, a limit,\n"
	  "caller|callee, function|address|srcline,\n"
	  "percent|period|count (graph,0.5,caller)" },
	{ "inverted", 'G', OPTION_FLAG, AT(is_inverted), NULL, "the same as -g caller" },
	{ "show-nr-samples", 'n', OPTION_FLAG, AT(style.shows_samples), NULL, "add a column of sample counts" },
	{ "show-total-period", 0, OPTION_FLAG, AT(style.shows_period), NULL, "add a column of periods" },
	{ "percent-limit", 0, OPTION_DOUBLE, AT(style.percent_limit), "N", "leave out lines and branches below N percent" },
	{ "percentage", 0, OPTION_TEXT, AT(percentage), "OF", "absolute, or relative to what the filters keep" },
	{ "hide-unresolved", 'U', OPTION_FLAG, AT(style.hides_unnamed), NULL, "leave out lines with no name" },
	{ "max-stack", 0, OPTION_UINT, AT(max_stack), "N", "use at most N frames a sample" },
	{ "inline", 0, OPTION_TRISTATE, AT(inlines), NULL, "add inlined functions to call chains (no)" },
	{ "full-source-path", 0, OPTION_FLAG, AT(shows_source_paths), NULL, "print source files with their directories" },
	{ "group", 0, OPTION_TRISTATE, AT(group), NULL, "put events side by side (those recorded as a group)" },
	{ "branch-stack", 'b', OPTION_TRISTATE, AT(branches), NULL, "count branch records (yes, if recorded)" },
	{ "field-separator", 't', OPTION_TEXT, AT(style.separator), "TEXT", "put this between columns" },
	{ "header", 0, OPTION_FLAG, AT(style.has_header), NULL, "start with what the capture says of its machine" },
	{ "header-only", 0, OPTION_FLAG, AT(header_only), NULL, "print that alone" },
	{ "stats", 0, OPTION_FLAG, AT(shows_stats), NULL, "count the records of each type" },
	{ "tui", 0, OPTION_FLAG, AT(browses), NULL, "browse in the terminal" },
	{ "source-dir", 0, OPTION_TEXT, AT(annotate.source_dir), "DIR", "a source tree, for the browser's listings" },
	{ "prefix", 0, OPTION_TEXT, AT(annotate.prefix), "DIR", "or: put this before the recorded source paths" },
	{ "prefix-strip", 0, OPTION_UINT, AT(annotate.prefix_strip), "N", "after dropping N of their directories" },
	{ "skip-empty", 0, OPTION_IGNORED },
	{ "fields", 'F', OPTION_UNSUPPORTED, 0, "LIST", "see --sort, -n and --show-total-period" },
	{ "parent", 'p', OPTION_UNSUPPORTED, 0, "REGEX", "see -g caller" },
	{ "exclude-other", 'x', OPTION_UNSUPPORTED },
	{ "threads", 'T', OPTION_UNSUPPORTED, 0, NULL, "see --sort tid" },
	{ "column-widths", 'w', OPTION_UNSUPPORTED, 0, "LIST", "columns are as wide as their text" },
	{ "modules", 'm', OPTION_IGNORED },
	{ "hierarchy", 'H', OPTION_UNSUPPORTED, 0, NULL, "see --sort" },
	{ "dump-raw-trace", 'D', OPTION_UNSUPPORTED, 0, NULL, "see --stats, and 'postperf script'" },
	{ "show-info", 'I', OPTION_UNSUPPORTED, 0, NULL, "see --header" },
	{ "gtk", 0, OPTION_UNSUPPORTED, 0, NULL, "see --tui and 'postperf html'" },
	{ 0 },
};
/* clang-format on */

/* What the keys of tracepoints are made from, and in. */
struct key_source {
	const struct analysis *analysis;
	struct event_subset events;
	struct arena *arena;
	struct interval_namer *namer; /* NULL unless the events are intervals */
};

static struct pp_error *add_key(struct report_options *report, const struct key_source *source,
				const char *name)
{
	struct sort_key *of_intervals = NULL;
	const struct sort_key *key;

	if (source->namer)
		TRY(interval_key_make(source->namer, name, &of_intervals));
	key = of_intervals;
	if (!key)
		TRY(sort_key_choose(source->analysis, source->events, name, source->arena, &key));
	if (key_needs_branches(key) && !report->of_branches)
		return error_new(
			PP_EUSAGE,
			"--sort %s needs branch records; record with -b, and report with -b",
			key->name);
	for (size_t i = 0; i < report->key_count; i++) {
		if (text_equal(report->keys[i]->name, key->name))
			return NULL;
	}
	if (report->key_count == MOST_SORT_KEYS)
		return error_new(PP_EUSAGE, "--sort takes at most %d keys", MOST_SORT_KEYS);
	report->keys[report->key_count++] = key;
	return NULL;
}

/* A list that starts with + adds to the default. */
static struct pp_error *choose_keys(const struct settings *settings,
				    const struct key_source *source, struct report_options *report)
{
	static const char *const of_samples[] = { "comm", "dso", "symbol", NULL };
	static const char *const of_tracepoints[] = { "trace", NULL };
	static const char *const of_branches[] = { "comm",	"dso_from", "symbol_from",
						   "symbol_to", "cycles",   NULL };

	if (!settings->keys.count || settings->keys.items[0][0] == '+') {
		for (const char *const *name = report->of_branches ? of_branches :
					       events_are_tracepoints(source->events) ?
								     of_tracepoints :
								     of_samples;
		     *name; name++)
			TRY(add_key(report, source, *name));
	}
	vector_for_each(name, &settings->keys)
		TRY(add_key(report, source, *name + (**name == '+')));
	return NULL;
}

static struct pp_error *choose_graph(struct settings *settings, bool has_chains,
				     struct report_options *report)
{
	bool has_order = settings->is_inverted;

	report->with_children = has_chains && settings->children != TRISTATE_NO;
	report->graph = (struct graph_options){
		.is_wanted = has_chains,
		.from_callers = settings->is_inverted,
		.threshold = settings->style.percent_limit > 0 ? settings->style.percent_limit :
								 DEFAULT_THRESHOLD,
	};
	if (settings->graph)
		TRY(graph_style_parse(*settings->graph ? settings->graph : "caller", &report->graph,
				      &settings->style.graph, &has_order));
	if (!has_order)
		report->graph.from_callers = report->with_children;
	return NULL;
}

static struct pp_error *choose_report(struct settings *settings, const struct capture *capture,
				      struct report_options *report)
{
	bool has_chains = false, has_branches = false, has_taken_branches = false,
	     has_groups = false;

	vector_for_each(event, &capture->events.all) {
		bool records_branches = (*event)->attr.sample_type & SAMPLE_BRANCH_STACK;

		has_chains |= event_has_chains(*event);
		has_branches |= records_branches;
		has_taken_branches |= records_branches && !event_has_call_stack_branches(*event);
		has_groups |= (*event)->group_size > 1;
	}
	if (settings->branches == TRISTATE_YES && !has_branches)
		return error_new(
			PP_EMISMATCH,
			"%s: has no branch records; leave out -b, or record with perf record -b",
			capture->name);
	if (settings->percentage && !text_equal(settings->percentage, "relative") &&
	    !text_equal(settings->percentage, "absolute"))
		return error_new(PP_EUSAGE, "--percentage takes absolute or relative, not '%s'",
				 settings->percentage);
	if (settings->style.separator && !*settings->style.separator)
		return error_new(PP_EUSAGE, "-t needs a separator that is not empty");
	*report = (struct report_options){
		.of_branches = settings->branches == TRISTATE_YES ||
			       (!settings->branches && has_taken_branches && !settings->browses),
		.with_inlines = settings->inlines == TRISTATE_YES,
		.with_full_paths = settings->shows_source_paths,
		.is_relative = settings->percentage && text_equal(settings->percentage, "relative"),
		.grouping = settings->group == TRISTATE_NO		   ? GROUP_NONE :
			    settings->group == TRISTATE_YES && !has_groups ? GROUP_ALL :
									     GROUP_AS_RECORDED,
	};
	return choose_graph(settings, has_chains && !report->of_branches, report);
}

static struct pp_error *put_header_alone(struct invocation *call, const struct capture *capture)
{
	struct json json;

	if (!call->json) {
		put_capture_header(&call->output.text, capture);
		return NULL;
	}
	json = json_begin_document(&call->output.text, 3);
	put_capture_header_json(&json, capture);
	json_end_object(&json);
	return NULL;
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	cleanup(arena_deinit) struct arena keys = { 0 };
	cleanup(interval_namer_deinit) struct interval_namer namer = { 0 };
	auto_profile struct profile *profile = NULL;
	auto_report struct report *report = NULL;
	struct settings *settings = chosen;
	struct profile_options summing;
	struct report_options wanted;

	if (settings->browses)
		TRY(check_browsable(call));
	TRY(open_analysis(call, &analysis));
	if (settings->header_only)
		return put_header_alone(call, analysis->capture);
	if (settings->style.has_header && !call->json)
		put_capture_header(&call->output.text, analysis->capture);
	if (settings->shows_stats)
		return put_report_stats(&call->output.text, call->json, analysis);
	TRY(offer_intervals(call, analysis, &filter));
	TRY(choose_report(settings, analysis->capture, &wanted));
	if (settings->browses && wanted.grouping != GROUP_ALL)
		TRY(filter_init_joined(&filter, &call->filters, analysis->capture));
	else
		TRY(filter_init(&filter, &call->filters, analysis->capture));
	interval_namer_init(&namer, analysis);
	TRY(choose_keys(settings,
			&(struct key_source){ analysis, filter_events(&filter, analysis->capture),
					      &keys, analysis->stages.count ? &namer : NULL },
			&wanted));
	summing = report_profile_options(&wanted);
	summing.by_stack |= namer.needs_chains;
	summing.filter = &filter;
	summing.max_stack = settings->max_stack;
	if (settings->browses)
		browser_profile_options(&summing);
	TRY(profile_build(analysis, &summing, &profile));
	analysis_warn(analysis);
	settings->annotate.no_demangle = call->inputs.no_demangle;
	if (settings->browses)
		return browse_report(&call->output, profile, &wanted, &settings->style,
				     &settings->annotate);
	TRY(report_build(profile, &wanted, &report));
	settings->style.filters = &call->filters;
	settings->style.is_quiet = call->quiet;
	settings->style.graph.color = call->output.color;
	return (call->json ? put_report_json : put_report_text)(&call->output, analysis->capture,
								report, &settings->style);
}

const struct command cmd_report = {
	.name = "report",
	.summary = "where the samples are, with call graphs",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Sums the samples as perf report --stdio does, with names from the target's files.\n\n"
		"  postperf report -i perf.data --symfs target-root/ --no-children -g none",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS |
		  TAKES_WEIGHT | TAKES_PAIRS | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
