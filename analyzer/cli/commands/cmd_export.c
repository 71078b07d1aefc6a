/* postperf export: the samples in the formats of other tools. */
#include <inttypes.h>

#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/export/stack_export.h"
#include "analyzer/views/report/header_text.h"
#include "analyzer/views/script/sample_json.h"
#include "formats/profile/firefox.h"
#include "formats/profile/flame_svg.h"
#include "formats/profile/folded.h"
#include "formats/profile/perfetto.h"
#include "formats/profile/pprof.h"

enum format {
	FORMAT_FOLDED,
	FORMAT_FLAMEGRAPH,
	FORMAT_PPROF,
	FORMAT_FIREFOX,
	FORMAT_PERFETTO,
	FORMAT_JSONL,
};

struct settings {
	const char *format, *root, *title;
	enum tristate inlines, lines;
	bool is_inverted, has_suffixes;
	unsigned int max_stack;
	double least_percent;
};

struct job {
	struct invocation *call;
	const struct settings *settings;
	unsigned int format, root;
	struct analysis *analysis;
	const struct filter *filter;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "format", 0, OPTION_TEXT, AT(format), "NAME", "folded, flamegraph, pprof, firefox, perfetto or jsonl" },
	{ "inline", 0, OPTION_TRISTATE, AT(inlines), NULL, "add inlined functions (yes for pprof, firefox and perfetto)" },
	{ "lines", 0, OPTION_TRISTATE, AT(lines), NULL, "pprof, firefox, jsonl: add source lines (no for jsonl)" },
	{ "max-stack", 0, OPTION_UINT, AT(max_stack), "N", "keep the innermost N frames of each stack" },
	{ "root", 0, OPTION_TEXT, AT(root), "BY", "folded, flamegraph: start stacks with\ncomm, pid, tid or none (comm)" },
	{ "inverted", 0, OPTION_FLAG, AT(is_inverted), NULL, "folded, flamegraph: the sampled function first" },
	{ "suffixes", 0, OPTION_FLAG, AT(has_suffixes), NULL, "folded: mark kernel, JIT and inlined frames" },
	{ "title", 0, OPTION_TEXT, AT(title), "TEXT", "flamegraph: its heading" },
	{ "percent-limit", 0, OPTION_DOUBLE, AT(least_percent), "PERCENT", "flamegraph: leave out narrower frames (0.01)" },
	{ 0 },
};
/* clang-format on */

/* An option that the format would ignore is refused, so that nobody relies on it. */
static struct pp_error *check_options_apply(const struct job *job)
{
	const uint64_t flame = BIT(FORMAT_FLAMEGRAPH), trees = BIT(FORMAT_FOLDED) | flame;
	const struct settings *settings = job->settings;
	const struct {
		const char *name;
		bool is_given;
		uint64_t formats;
	} uses[] = {
		{ "weight", job->call->filters.weight, ~BIT(FORMAT_JSONL) },
		{ "lines", settings->lines == TRISTATE_YES, ~(trees | BIT(FORMAT_PERFETTO)) },
		{ "root", settings->root, trees },
		{ "inverted", settings->is_inverted, trees },
		{ "suffixes", settings->has_suffixes, BIT(FORMAT_FOLDED) },
		{ "title", settings->title, flame },
		{ "percent-limit", settings->least_percent >= 0, flame },
	};

	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		if (uses[i].is_given && !(uses[i].formats & BIT(job->format)))
			return error_new(PP_EUSAGE,
					 "--%s has no meaning for --format %s; leave it out",
					 uses[i].name, settings->format);
	}
	return NULL;
}

static struct pp_error *read_settings(struct job *job)
{
	static const char *const formats[] = { "folded",   "flamegraph", "pprof", "firefox",
					       "perfetto", "jsonl",	 NULL };
	static const char *const roots[] = { "none", "comm", "pid", "tid", NULL };
	const struct settings *settings = job->settings;

	if (!settings->format)
		return error_new(
			PP_EUSAGE,
			"export needs --format folded, flamegraph, pprof, firefox, perfetto or jsonl");
	TRY(choose_word("--format", settings->format, formats, &job->format));
	TRY(choose_word("--root", settings->root, roots, &job->root));
	TRY(check_options_apply(job));
	if (job->format == FORMAT_PERFETTO)
		return check_not_terminal(&job->call->output, "trace.pftrace");
	return job->format == FORMAT_PPROF ?
		       check_not_terminal(&job->call->output, "profile.pb.gz") :
		       NULL;
}

static bool weighs_period(const struct job *job, bool periods_differ)
{
	const char *weight = job->call->filters.weight;

	return weight ? !text_equal(weight, "samples") : periods_differ;
}

static struct pp_error *write_flame_graph(const struct job *job, const struct call_tree *tree,
					  const struct profile *profile,
					  const struct stack_tree_options *shape)
{
	const struct perf_event *event = shape->event;
	const struct settings *settings = job->settings;
	struct flame_svg_options svg = {
		.title = settings->title ?:
				 event	 ? event->name :
					   "No samples",
		.unit = shape->measures[0] == MEASURE_SAMPLES ? "samples" :
			weight_field(&job->call->filters)     ? job->call->filters.weight :
			event && event_counts_time(event)     ? "ns" :
								"events",
		.script = flame_svg_script(),
		.least_percent = settings->least_percent,
		.hangs_down = settings->is_inverted,
	};
	auto_buffer struct buffer subtitle = { 0 };

	buffer_printf(&subtitle, "%" PRIu64 " samples",
		      event ? profile->events[event->index].kept.samples : 0);
	put_machine_facts(&subtitle, &job->analysis->capture->features);
	svg.subtitle = buffer_string(&subtitle);
	return buffer_check(&subtitle) ?: flame_svg_write(tree, &svg, &job->call->output);
}

static struct pp_error *export_tree(const struct job *job)
{
	const struct settings *settings = job->settings;
	const struct profile_options wanted = { .filter = job->filter,
						.by_thread = job->root >= ROOT_PID,
						.by_stack = true,
						.in_any_order = true,
						.max_stack = settings->max_stack };
	struct stack_tree_options shape = {
		.root = job->root,
		.naming = job->format == FORMAT_FOLDED && !settings->has_suffixes ?
				  NAMING_BARE :
				  NAMING_WITH_IMAGE,
		.is_inverted = settings->is_inverted,
		.measures = { MEASURE_SAMPLES },
	};
	auto_profile struct profile *profile = NULL;
	auto_call_tree struct call_tree tree = { 0 };

	TRY(profile_build(job->analysis, &wanted, &profile));
	if (settings->inlines == TRISTATE_YES)
		TRY(frames_find_sources(&job->analysis->frames, SOURCE_WITH_INLINES,
					&job->call->warnings));
	shape.event = profile_next_event(profile, NULL);
	if (shape.event && profile_next_event(profile, shape.event))
		note(&job->call->warnings,
		     "%s: has several events, and only %s was exported; choose with -e",
		     job->analysis->capture->name, shape.event->name);
	if (weighs_period(job, shape.event && profile_periods_differ(profile, shape.event)))
		shape.measures[0] = MEASURE_PERIOD;
	TRY(stack_tree_add(&tree, profile, &shape));
	call_tree_finish(&tree);
	if (job->format == FORMAT_FLAMEGRAPH)
		return write_flame_graph(job, &tree, profile, &shape);
	return folded_write(&tree,
			    &(struct folded_options){ .has_suffixes = settings->has_suffixes },
			    &job->call->output);
}

static struct pp_error *export_set(const struct job *job)
{
	const struct settings *settings = job->settings;
	const struct stack_export_options wanted = {
		.filter = job->filter,
		.max_stack = settings->max_stack,
		.keeps_each_sample = job->format != FORMAT_PPROF,
		.with_turns = job->format == FORMAT_PERFETTO,
		.custom_pair = &job->call->custom_pair,
		.with_lines = settings->lines != TRISTATE_NO || settings->inlines == TRISTATE_YES,
		.with_inlines = settings->inlines != TRISTATE_NO,
	};
	auto_stack_set struct stack_set set = { 0 };

	TRY(stack_export(job->analysis, &wanted, &set));
	if (job->format == FORMAT_FIREFOX)
		return firefox_write(&set, weighs_period(job, set.periods_differ),
				     &job->call->output);
	if (job->format == FORMAT_PERFETTO)
		return perfetto_write(&set, &job->call->output);
	return pprof_write(&set, weighs_period(job, set.periods_differ), &job->call->output);
}

static struct pp_error *export_samples(const struct job *job)
{
	const struct sample_json_options wanted = {
		.filter = job->filter,
		.max_stack = job->settings->max_stack,
		.with_lines = job->settings->lines == TRISTATE_YES,
		.with_inlines = job->settings->inlines == TRISTATE_YES,
	};

	return sample_json_write(job->analysis, &wanted, &job->call->output);
}

static struct pp_error *run(struct invocation *call, void *settings)
{
	static struct pp_error *(*const exporters[])(const struct job *) = {
		[FORMAT_FOLDED] = export_tree,	[FORMAT_FLAMEGRAPH] = export_tree,
		[FORMAT_PPROF] = export_set,	[FORMAT_FIREFOX] = export_set,
		[FORMAT_PERFETTO] = export_set, [FORMAT_JSONL] = export_samples,
	};
	auto_analysis struct analysis *analysis = NULL;
	struct filter_options filters = call->filters;
	auto_filter struct filter filter = { 0 };
	struct job job = { call, settings, .root = ROOT_COMM, .filter = &filter };

	TRY(read_settings(&job));
	/* Every format has the samples beside the periods, and --weight only picks between them. */
	if (!weight_field(&filters))
		filters.weight = NULL;
	TRY(open_analysis(call, &analysis));
	/* A timeline has the intervals anyway. */
	if (call->filters.events.count ||
	    (job.format != FORMAT_FIREFOX && job.format != FORMAT_PERFETTO))
		TRY(offer_intervals(call, analysis, &filter));
	if (job.format == FORMAT_JSONL)
		TRY(filter_init(&filter, &filters, analysis->capture));
	else
		TRY(filter_init_joined(&filter, &filters, analysis->capture));
	job.analysis = analysis;
	TRY(exporters[job.format](&job));
	analysis_warn(analysis);
	return NULL;
}

const struct command cmd_export = {
	.name = "export",
	.summary = "the samples for flame graphs, pprof, Firefox, Perfetto or a database",
	.usage = "--format NAME [OPTION]... [CAPTURE]",
	.description =
		"Writes the samples in the format of another tool, with names from the target's files.\n\n"
		"  postperf export --format flamegraph --symfs target-root/ -o flame.svg",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS |
		  TAKES_WEIGHT | TAKES_PAIRS,
	.options = options,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .least_percent = -1 },
	.run = run,
};
