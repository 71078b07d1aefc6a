/* postperf report: where the samples are, largest first. */
#include "analyzer/cli/memory_mode.h"
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/report_columns.h"
#include "analyzer/cli/views.h"
#include "analyzer/views/report/header_text.h"
#include "analyzer/views/report/report_stats.h"
#include "analyzer/views/report/report_text.h"
#include "analyzer/views/report/task_text.h"
#include "analyzer/views/script/raw_dump.h"
#include "analyzer/views/tui/browser.h"

#define DEFAULT_THRESHOLD 0.5

struct settings {
	struct memory_settings memory; /* first, as mem report needs */
	struct column_choice columns;
	struct report_key_options keys;
	string_vector widths;
	enum tristate children, inlines, group, branches;
	const char *graph, *percentage, *symbol_part, *syntax;
	bool is_inverted, header_only, shows_stats, shows_source_paths, browses;
	bool is_hierarchy, needs_parent, shows_topology, shows_tasks, shows_maps, shows_threads;
	bool shows_blocks, shows_history, dumps, in_file_order;
	struct report_style style;
	struct annotate_options annotate;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "sort", 's', OPTION_LIST, AT(columns.keys), "KEYS",
	  "the columns (comm,dso,symbol; for tracepoints, trace):\n"
	  "trace, FIELD, EVENT.FIELD, a figure of -F,\n" REPORT_KEY_NAMES ",\n"
	  "or these, of which some need -b:", sort_key_name },
	{ "fields", 'F', OPTION_LIST, AT(columns.fields), "LIST",
	  "the columns in this order: keys, and overhead,\n"
	  "overhead_children, overhead_sys, overhead_us,\n"
	  "overhead_guest_sys, overhead_guest_us, sample, period" },
	{ "hierarchy", 'H', OPTION_FLAG, AT(is_hierarchy), NULL, "nest the lines, with a key at each level" },
	{ "column-widths", 'w', OPTION_LIST, AT(widths), "LIST", "each column's width; 0 fits the text" },
	{ "symbol-filter", 0, OPTION_TEXT, AT(symbol_part), "TEXT", "only the functions whose names have this" },
	{ "parent", 'p', OPTION_TEXT, AT(keys.parent_pattern), "REGEX", "add a column for the caller that fits" },
	{ "exclude-other", 'x', OPTION_FLAG, AT(needs_parent), NULL, "leave out the samples with no such caller" },
	{ "time-quantum", 0, OPTION_TEXT, AT(keys.time_quantum), "TIME", "the step of the key time (100ms)" },
	{ "ns", 0, OPTION_FLAG, AT(keys.in_nanoseconds), NULL, "print that key in nanoseconds" },
	{ "show-cpu-utilization", 0, OPTION_FLAG, AT(style.shows_modes), NULL, "add the kernel's share and the user's" },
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
	{ "max-stack", 0, OPTION_UINT, AT(keys.max_stack), "N", "use at most N frames a sample" },
	{ "inline", 0, OPTION_TRISTATE, AT(inlines), NULL, "show inlined functions, in lines and graphs (no)" },
	{ "full-source-path", 0, OPTION_FLAG, AT(shows_source_paths), NULL, "print source files with their directories" },
	{ "group", 0, OPTION_TRISTATE, AT(group), NULL, "put events side by side (those recorded as a group)" },
	{ "branch-stack", 'b', OPTION_TRISTATE, AT(branches), NULL, "count branch records (yes, if recorded)" },
	{ "branch-history", 0, OPTION_FLAG, AT(shows_history), NULL, "put the last branches into the call graphs" },
	{ "total-cycles", 0, OPTION_FLAG, AT(shows_blocks), NULL, "list the blocks between branches by their cycles" },
	{ "mem-mode", 0, OPTION_FLAG, AT(memory.is_on), NULL,
	  "weigh accesses to memory by latency; their keys are:", memory_key_name },
	{ "field-separator", 't', OPTION_TEXT, AT(style.separator), "TEXT", "put this between columns" },
	{ "header", 0, OPTION_FLAG, AT(style.has_header), NULL, "start with what the capture says of its machine" },
	{ "header-only", 0, OPTION_FLAG, AT(header_only), NULL, "print that alone" },
	{ "show-info", 'I', OPTION_FLAG, AT(shows_topology), NULL, "add CPUs, caches and memory nodes to the header" },
	{ "tasks", 0, OPTION_FLAG, AT(shows_tasks), NULL, "list the threads as a tree" },
	{ "mmaps", 0, OPTION_FLAG, AT(shows_maps), NULL, "the same with their maps" },
	{ "threads", 'T', OPTION_FLAG, AT(shows_threads), NULL, "end with each thread's counts, from perf record -s" },
	{ "stats", 0, OPTION_FLAG, AT(shows_stats), NULL, "count the records of each type" },
	{ "dump-raw-trace", 'D', OPTION_FLAG, AT(dumps), NULL, "print every record, in bytes and decoded" },
	{ "disable-order", 0, OPTION_FLAG, AT(in_file_order), NULL, "with -D: as they lie in the file" },
	{ "tui", 0, OPTION_FLAG, AT(browses), NULL, "browse in the terminal" },
	{ "disassembler-style", 'M', OPTION_TEXT, AT(syntax), "SYNTAX", "att or intel, for the browser's x86 listings" },
	{ "source-dir", 0, OPTION_TEXT, AT(annotate.source_dir), "DIR", "a source tree, for the browser's listings" },
	{ "prefix", 0, OPTION_TEXT, AT(annotate.prefix), "DIR", "or: put this before the recorded source paths" },
	{ "prefix-strip", 0, OPTION_UINT, AT(annotate.prefix_strip), "N", "after dropping N of their directories" },
	{ "skip-empty", 0, OPTION_IGNORED },
	{ "demangle-kernel", 0, OPTION_IGNORED },
	{ "modules", 'm', OPTION_IGNORED },
	{ "gtk", 0, OPTION_UNSUPPORTED, 0, NULL, "see --tui and 'postperf html'" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *check_combination(const struct settings *settings)
{
	const struct column_choice *columns = &settings->columns;

	if (settings->is_hierarchy && columns->fields.count && *columns->fields.items[0] != '+')
		return error_new(
			PP_EUSAGE,
			"--hierarchy nests by --sort; to add a figure, give it as -F +sample");
	if (settings->memory.is_on &&
	    (settings->branches == TRISTATE_YES || settings->shows_blocks))
		return error_new(
			PP_EUSAGE,
			"branches have no latencies; give -b and --total-cycles to a plain report");
	if (settings->shows_history &&
	    (settings->shows_blocks || settings->branches == TRISTATE_YES))
		return error_new(
			PP_EUSAGE,
			"--branch-history counts samples, and -b and --total-cycles count branches; give one of them");
	if (settings->browses && (settings->is_hierarchy || columns->fields.count ||
				  settings->shows_blocks || settings->shows_threads))
		return error_new(
			PP_EUSAGE,
			"the browser has no -H, -F, -T or --total-cycles; use --stdio for those, or --sort");
	return NULL;
}

static struct pp_error *read_widths(const string_vector *words, struct report_style *style)
{
	for (size_t i = 0; i < MIN(words->count, ARRAY_SIZE(style->widths)); i++) {
		uint64_t width;

		if (!text_to_u64(words->items[i], 10, &width) || width > WIDEST_REPORT_COLUMN)
			return error_new(PP_EUSAGE,
					 "-w takes widths up to %d, as in 10,0,40; not '%s'",
					 WIDEST_REPORT_COLUMN, words->items[i]);
		style->widths[i] = (unsigned int)width;
	}
	return NULL;
}

static struct pp_error *choose_graph(struct settings *settings, bool has_chains,
				     struct report_options *report)
{
	bool has_order = settings->is_inverted;

	report->with_children =
		has_chains && !settings->shows_history &&
		(settings->children ? settings->children == TRISTATE_YES : !settings->memory.is_on);
	report->graph = (struct graph_options){
		.is_wanted = has_chains,
		.from_callers = settings->is_inverted,
		.key = settings->shows_history ? GRAPH_BY_ADDRESS : GRAPH_BY_FUNCTION,
		.threshold = settings->style.percent_limit > 0 ? settings->style.percent_limit :
								 DEFAULT_THRESHOLD,
	};
	if (settings->graph)
		TRY(graph_style_parse(*settings->graph ? settings->graph : "caller", &report->graph,
				      &settings->style.graph, &has_order));
	if (!has_order)
		report->graph.from_callers = report->with_children;
	report->with_children &= !report->is_hierarchy; /* a sum must be that of its parts */
	settings->keys.takes_outermost_parent = report->graph.from_callers;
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
	if (settings->shows_blocks)
		settings->branches = TRISTATE_YES;
	if ((settings->branches == TRISTATE_YES || settings->shows_history) && !has_branches)
		return error_new(
			PP_EMISMATCH,
			"%s: has no branch records; record with perf record -b, or see a plain report",
			capture->name);
	if (settings->percentage && !text_equal(settings->percentage, "relative") &&
	    !text_equal(settings->percentage, "absolute"))
		return error_new(PP_EUSAGE, "--percentage takes absolute or relative, not '%s'",
				 settings->percentage);
	if (settings->style.separator && !*settings->style.separator)
		return error_new(PP_EUSAGE, "-t needs a separator that is not empty");
	if (settings->shows_history) {
		static const char *const keys[] = { "srcline", "symbol", "dso", NULL };

		settings->columns.default_keys = keys;
		settings->branches = TRISTATE_NO;
		has_chains = true;
	}
	*report = (struct report_options){
		.with_branch_history = settings->shows_history,
		.of_branches = settings->branches == TRISTATE_YES ||
			       (!settings->branches && has_taken_branches && !settings->browses &&
				!settings->memory.is_on),
		.with_inlines = settings->inlines == TRISTATE_YES,
		.is_hierarchy = settings->is_hierarchy,
		.by_mode = settings->style.shows_modes,
		.symbol_part = settings->symbol_part,
		.with_full_paths = settings->shows_source_paths,
		.is_relative = settings->percentage && text_equal(settings->percentage, "relative"),
		.grouping = settings->group == TRISTATE_NO		   ? GROUP_NONE :
			    settings->group == TRISTATE_YES && !has_groups ? GROUP_ALL :
									     GROUP_AS_RECORDED,
	};
	return choose_graph(settings, has_chains && !report->of_branches, report);
}

static struct pp_error *put_header_alone(struct invocation *call, const struct capture *capture,
					 const struct topology *topology)
{
	struct json json;

	if (!call->json) {
		put_full_header(&call->output.text, capture, topology);
		return NULL;
	}
	json = json_begin_document(&call->output.text, 3);
	put_capture_header_json(&json, capture, topology);
	json_end_object(&json);
	return NULL;
}

static bool counts_cycles(const struct profile *profile)
{
	vector_for_each(branch, &profile->branches) {
		if (branch->cycles && branch->block_start)
			return true;
	}
	return !profile->branches.count;
}

static bool has_entries(const struct report *report)
{
	vector_for_each(table, &report->tables) {
		if (table->entries.count)
			return true;
	}
	return false;
}

static struct pp_error *print_report(struct invocation *call, struct settings *settings,
				     const struct profile *profile,
				     const struct report_options *wanted)
{
	const struct capture *capture = profile->analysis->capture;
	auto_vector thread_counts threads = { 0 };
	auto_report struct report *report = NULL;
	struct report_style style = settings->style;

	if (settings->shows_blocks && !counts_cycles(profile))
		return error_new(
			PP_EMISMATCH,
			"%s: its branch records do not time whole blocks; --total-cycles needs perf record -b on a CPU that counts cycles, and -b alone counts the branches",
			capture->name);
	if (settings->shows_threads)
		TRY(thread_counts_read(capture, &threads));
	if (settings->shows_threads && !threads.count)
		note(&call->warnings,
		     "%s: has no counts by thread for -T; record with perf record -s, or see --sort tid",
		     capture->name);
	TRY(report_build(profile, wanted, &report));
	if (settings->symbol_part && report->tables.count && !has_entries(report))
		note(&call->warnings,
		     "no sampled function has '%s' in its name; --symbol-filter takes plain text",
		     settings->symbol_part);
	else if (settings->needs_parent && report->tables.count && !has_entries(report))
		note(&call->warnings,
		     "no stack has a function that fits '%s'; give another expression to -p",
		     settings->keys.parent_pattern ?: DEFAULT_PARENT_PATTERN);
	style.threads = settings->shows_threads ? &threads : NULL;
	style.blocks_of = settings->shows_blocks ? profile : NULL;
	style.filters = &call->filters;
	style.is_quiet = call->quiet;
	style.graph.color = call->output.color;
	return (call->json ? put_report_json : put_report_text)(&call->output, capture, report,
								&style);
}

static struct pp_error *report_samples(struct invocation *call, struct settings *settings,
				       struct analysis *analysis)
{
	static const char *const keys_of_blocks[] = { "srcline_from", NULL };
	auto_filter struct filter filter = { 0 };
	cleanup(arena_deinit) struct arena keys = { 0 };
	cleanup(interval_namer_deinit) struct interval_namer namer = { 0 };
	cleanup(report_keys_deinit) struct report_keys own = { analysis->capture };
	cleanup(data_namer_deinit) struct data_namer data = { 0 };
	auto_profile struct profile *profile = NULL;
	struct profile_options summing;
	struct report_options wanted;

	TRY(memory_mode_apply(&settings->memory, call, analysis, &settings->columns,
			      &settings->style));
	TRY(offer_intervals(call, analysis, &filter));
	TRY(choose_report(settings, analysis->capture, &wanted));
	if (settings->browses && wanted.grouping != GROUP_ALL)
		TRY(filter_init_joined(&filter, &call->filters, analysis->capture));
	else
		TRY(filter_init(&filter, &call->filters, analysis->capture));
	interval_namer_init(&namer, analysis);
	own.options = settings->keys;
	settings->columns.adds_parent = settings->keys.parent_pattern || settings->needs_parent;
	TRY(choose_columns(
		settings->shows_blocks ? &(struct column_choice){ .default_keys = keys_of_blocks } :
					 &settings->columns,
		&(struct key_source){ analysis, filter_events(&filter, analysis->capture), &keys,
				      analysis->stages.count ? &namer : NULL, &own, &data },
		&wanted));
	wanted.needed_parent = settings->needs_parent && own.parent.name ? &own.parent : NULL;
	summing = report_profile_options(&wanted);
	summing.by_stack |= namer.needs_chains || own.parent.name;
	summing.filter = &filter;
	summing.max_stack = settings->keys.max_stack;
	if (settings->browses)
		browser_profile_options(&summing);
	else if (!report_needs_sources(&wanted))
		analysis_expect_names_only(analysis);
	TRY(profile_build(analysis, &summing, &profile));
	analysis_warn(analysis);
	data_namer_warn(&data);
	settings->annotate.no_demangle = call->inputs.no_demangle;
	if (settings->browses)
		return browse_report(&call->output, profile, &wanted, &settings->style,
				     &settings->annotate);
	return print_report(call, settings, profile, &wanted);
}

static struct pp_error *dump(struct invocation *call, const struct settings *settings,
			     struct analysis *analysis)
{
	struct script_format format = { .analysis = analysis, .output = &call->output };
	auto_filter struct filter filter = { 0 };

	if (call->json)
		return error_new(PP_EUSAGE,
				 "-D has no JSON; for the samples, see 'postperf script --json'");
	TRY(filter_init(&filter, &call->filters, analysis->capture));
	TRY(raw_dump_write(&format, &(struct walk){ &filter }, settings->in_file_order));
	return put_report_stats(&call->output.text, false, analysis);
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	auto_analysis struct analysis *analysis = NULL;
	auto_topology struct topology topology = { 0 };
	struct settings *settings = chosen;

	TRY(check_combination(settings));
	TRY(read_disassembler_style(settings->syntax, &settings->annotate.in_intel_syntax));
	TRY(read_widths(&settings->widths, &settings->style));
	if (settings->browses)
		TRY(check_browsable(call));
	TRY(open_analysis(call, &analysis));
	if (settings->shows_topology) {
		TRY(topology_read(&analysis->capture->features, analysis->capture->big_endian,
				  &topology));
		settings->style.topology = &topology;
		settings->style.has_header = !settings->browses;
	}
	if (topology.damaged)
		warn(&call->warnings, "%s: its %s feature is damaged, so -I shows only a part",
		     analysis->capture->name, topology.damaged);
	if (settings->header_only)
		return put_header_alone(call, analysis->capture, settings->style.topology);
	if (settings->style.has_header && !call->json)
		put_full_header(&call->output.text, analysis->capture, settings->style.topology);
	if (settings->dumps)
		return dump(call, settings, analysis);
	if (settings->shows_stats)
		return put_report_stats(&call->output.text, call->json, analysis);
	if (settings->shows_tasks || settings->shows_maps)
		return put_tasks(&call->output, call->json, analysis, settings->shows_maps);
	return report_samples(call, settings, analysis);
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
