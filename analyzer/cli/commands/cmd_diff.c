/* postperf diff: how each function's cost changed from one set of recordings to another. */
#include <math.h>

#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/views/html/page.h"

enum format {
	FORMAT_TABLE,
	FORMAT_MARKDOWN,
	FORMAT_JUNIT,
	FORMAT_HTML,
	FORMAT_FLAMEGRAPH,
	FORMAT_FOLDED,
};

struct settings {
	const char *format, *percentage, *computation, *work_event;
	string_vector paths[DIFF_SIDES], work, own_work[DIFF_SIDES], keys, comms;
	bool with_children, with_inlines, ignores_images, is_relative;
	bool hides_noise, hides_new_rows, shows_periods;
	bool no_infer, no_rewind, no_demangle;
	double fail_above, least_percent;
	struct inputs sides[DIFF_SIDES];
};

/* All that is open. */
struct recordings {
	struct inputs inputs[DIFF_SIDES];
	string_vector paths[DIFF_SIDES];
	struct diff_options options;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
#define SIDE_OPTIONS(side, suffix, letter) \
	{ "per-" suffix, 0, OPTION_LIST, AT(own_work[side]), "N", "--per for " letter " alone" }, \
	{ "symfs-" suffix, 0, OPTION_TEXT, AT(sides[side].symfs), "DIR", "--symfs for " letter " alone" }, \
	{ "images-" suffix, 0, OPTION_REPEATED, AT(sides[side].images), "PATH", "more --images for " letter }, \
	{ "vmlinux-" suffix, 0, OPTION_TEXT, AT(sides[side].vmlinux), "FILE", "--vmlinux for " letter " alone" }, \
	{ "kallsyms-" suffix, 0, OPTION_TEXT, AT(sides[side].kallsyms), "FILE", "--kallsyms for " letter " alone" }, \
	{ "buildid-dir-" suffix, 0, OPTION_TEXT, AT(sides[side].buildid_dir), "DIR", "--buildid-dir for " letter " alone" }, \
	{ "proc-modules-" suffix, 0, OPTION_TEXT, AT(sides[side].proc_modules), "FILE", "--proc-modules for " letter " alone" }, \
	{ "proc-sections-" suffix, 0, OPTION_TEXT, AT(sides[side].proc_sections), "FILE", "--proc-sections for " letter " alone" }, \
	{ "arch-" suffix, 0, OPTION_TEXT, AT(sides[side].arch), "NAME", "the architecture, if " letter " does not say" }, \
	{ "kaslr-offset-" suffix, 0, OPTION_U64, AT(sides[side].kaslr_offset), "N", "the slide of " letter "'s kernel" }

static const struct option_spec options[] = {
	{ "fail-above", 0, OPTION_DOUBLE, AT(fail_above), "PERCENT", "exit with 3 if the total or a function grew by\nmore than this much of A's total, beyond noise;\nor with 1 if that cannot be judged" },
	{ "old", 0, OPTION_REPEATED, AT(paths[0]), "PATH", "a recording of A, or a directory of them; repeatable" },
	{ "new", 0, OPTION_REPEATED, AT(paths[1]), "PATH", "the same for B" },
	{ "per", 0, OPTION_LIST, AT(work), "N", "divide by the units of work that a run did: one\nnumber, A's and B's, or one for each recording" },
	{ "per-event", 0, OPTION_TEXT, AT(work_event), "EVENT", "divide each run by how often it had this event" },
	{ "relative", 0, OPTION_FLAG, AT(is_relative), NULL, "compare shares, and not costs" },
	{ "format", 0, OPTION_TEXT, AT(format), "NAME", "table, markdown, junit, html, flamegraph or folded" },
	{ "children", 0, OPTION_FLAG, AT(with_children), NULL, "a function's cost includes its callees" },
	{ "inline", 0, OPTION_FLAG, AT(with_inlines), NULL, "compare the functions of the source" },
	{ "by-name", 0, OPTION_FLAG, AT(ignores_images), NULL, "match functions whatever their image is called" },
	{ "sort", 's', OPTION_LIST, AT(keys), "KEYS", "what tells rows apart, as in report (dso,symbol)" },
	{ "compute", 'c', OPTION_TEXT, AT(computation), "HOW", "perf's columns: delta, delta-abs, ratio or wdiff:A,B" },
	{ "period", 'p', OPTION_FLAG, AT(shows_periods), NULL, "also show each side's sum of periods" },
	{ "baseline-only", 'b', OPTION_FLAG, AT(hides_new_rows), NULL, "leave out rows that A does not have" },
	{ "hide-noise", 0, OPTION_FLAG, AT(hides_noise), NULL, "leave out changes within noise" },
	{ "percent-limit", 0, OPTION_DOUBLE, AT(least_percent), "PERCENT", "leave out smaller changes, or narrower frames" },
	{ "comms", 'C', OPTION_LIST, AT(comms), "LIST", "only these commands" },
	{ "percentage", 0, OPTION_TEXT, AT(percentage), "OF", "absolute, or relative to what the filters keep" },
	{ "no-infer", 0, OPTION_FLAG, AT(no_infer), NULL, "never work out addresses from the samples" },
	{ "no-rewind", 0, OPTION_FLAG, AT(no_rewind), NULL, "leave PEBS samples as recorded" },
	{ "no-demangle", 0, OPTION_FLAG, AT(no_demangle), NULL, "keep C++ and Rust names mangled" },
	SIDE_OPTIONS(0, "a", "A"),
	SIDE_OPTIONS(1, "b", "B"),
	{ 0 },
};
/* clang-format on */

static struct pp_error *choose_inputs(const struct inputs *both, const struct settings *settings,
				      const struct inputs *own, struct inputs *out)
{
	*out = *both;
	out->symfs = own->symfs ?: both->symfs;
	out->vmlinux = own->vmlinux ?: both->vmlinux;
	out->kallsyms = own->kallsyms ?: both->kallsyms;
	out->buildid_dir = own->buildid_dir ?: both->buildid_dir;
	out->proc_modules = own->proc_modules ?: both->proc_modules;
	out->proc_sections = own->proc_sections ?: both->proc_sections;
	out->arch = own->arch;
	out->kaslr_offset = own->kaslr_offset;
	out->no_infer = settings->no_infer;
	out->no_rewind = settings->no_rewind;
	out->no_demangle = settings->no_demangle;
	out->images = (string_vector){ 0 };
	vector_for_each(path, &own->images)
		TRY(vector_push(&out->images, *path));
	vector_for_each(path, &both->images)
		TRY(vector_push(&out->images, *path));
	return NULL;
}

static struct pp_error *advise_operands(struct pp_error *error)
{
	struct pp_error *own;

	if (!error || !text_ends_with(error->message, NAME_THE_CAPTURE))
		return error;
	own = error_new(error->code, "%.*sname both captures, as in 'postperf diff OLD NEW'",
			(int)(strlen(error->message) - strlen(NAME_THE_CAPTURE)), error->message);
	error_free(error);
	return own;
}

static struct pp_error *read_run(struct invocation *call, const struct settings *settings,
				 struct recordings *all, size_t side, size_t index)
{
	struct diff_run *run = &all->options.sides[side].runs[index];
	const char *path = all->paths[side].items[index];
	struct profile_options wanted = diff_profile_options(&all->options, run);

	output_keep_as_private_as(&call->output, path);
	TRY(advise_operands(
		analysis_open(path, &all->inputs[side], &call->warnings, &run->analysis)));
	if (settings->work_event)
		TRY(diff_run_count_work(run, settings->work_event, &call->filters));
	TRY(offer_intervals(call, run->analysis, &run->filter));
	TRY(filter_init_joined(&run->filter, &call->filters, run->analysis->capture));
	TRY(profile_build(run->analysis, &wanted, &run->profile));
	analysis_warn(run->analysis);
	return NULL;
}

static void recordings_deinit(struct recordings *all)
{
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		for (size_t i = 0; i < all->options.sides[side].count; i++)
			diff_run_deinit(&all->options.sides[side].runs[i]);
		vector_deinit(&all->inputs[side].images);
		vector_deinit(&all->paths[side]);
	}
}

static struct pp_error *list_runs(struct invocation *call, const struct settings *settings,
				  struct recordings *all)
{
	static const char *const as_in_perf[] = { "perf.data.old", "perf.data" };
	const char *const *operands = call->operands.count ? call->operands.items : as_in_perf;
	size_t unnamed = (size_t)!settings->paths[0].count + !settings->paths[1].count;

	if (call->operands.count != unnamed && (call->operands.count || unnamed < DIFF_SIDES))
		return error_new(
			PP_EUSAGE,
			"diff compares two captures: postperf diff A B; for several runs a side, name their directories, or put --old or --new before each");
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		struct diff_side *runs = &all->options.sides[side];
		string_vector *paths = &all->paths[side];

		if (!settings->paths[side].count)
			TRY(diff_list_runs(*operands++, &call->arena, &call->warnings, paths));
		vector_for_each(path, &settings->paths[side])
			TRY(diff_list_runs(*path, &call->arena, &call->warnings, paths));
		runs->runs = arena_array(&call->arena, paths->count, sizeof(*runs->runs));
		if (!runs->runs)
			return error_no_memory();
		runs->count = paths->count;
	}
	return NULL;
}

/* @words has one number for all the runs, or one for each. */
static struct pp_error *set_side_work(const struct diff_side *side, const char *const *words,
				      size_t count)
{
	if (count != 1 && count != side->count)
		return error_new(
			PP_EUSAGE,
			"--per takes one number, A's and B's, or one for each recording; --per-a and --per-b go together");
	for (size_t i = 0; i < side->count; i++) {
		const char *word = words[count == 1 ? 0 : i];
		char *end;

		side->runs[i].work = strtod(word, &end);
		if (*end || !(side->runs[i].work >= 1e-6 && side->runs[i].work <= 1e18))
			return error_new(PP_EUSAGE, "--per takes a number above zero, not '%s'",
					 word);
	}
	return NULL;
}

static struct pp_error *set_work(const struct settings *settings, const struct diff_side *sides)
{
	const string_vector *both = &settings->work, *own = settings->own_work;

	if (!both->count && !own[0].count && !own[1].count)
		return NULL;
	if (settings->work_event)
		return error_new(PP_EUSAGE, "--per and --per-event exclude each other; give one");
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		const struct diff_side *runs = &sides[side];

		if (own[side].count)
			TRY(set_side_work(runs, own[side].items, own[side].count));
		else if (both->count == sides[0].count + sides[1].count)
			TRY(set_side_work(runs, both->items + side * sides[0].count, runs->count));
		else if (both->count == 1 || both->count == DIFF_SIDES)
			TRY(set_side_work(runs, both->items + side % both->count, 1));
		else
			TRY(set_side_work(runs, NULL, 0));
	}
	return NULL;
}

static struct pp_error *add_key(struct diff_options *out, const char *name)
{
	const struct sort_key *key;

	TRY(sort_key_find(name, &key));
	if (key_needs_branches(key))
		return error_new(PP_EUSAGE, "--sort %s: diff compares samples, and not branches",
				 key->name);
	for (size_t i = 0; i < out->key_count; i++) {
		if (out->keys[i] == key)
			return NULL;
	}
	if (out->key_count == DIFF_MOST_KEYS)
		return error_new(PP_EUSAGE, "--sort takes at most %d keys", DIFF_MOST_KEYS);
	out->keys[out->key_count++] = key;
	return NULL;
}

/* A list that starts with + adds to the default. */
static struct pp_error *choose_keys(const string_vector *names, struct diff_options *out)
{
	if (!names->count || **names->items == '+')
		TRY(add_key(out, "dso") ?: add_key(out, "symbol"));
	vector_for_each(name, names)
		TRY(add_key(out, *name + (**name == '+')));
	return NULL;
}

static bool read_weights(const char *text, double *weights)
{
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		char *end;

		weights[side] = strtod(text, &end);
		if (end == text || *end != (side ? 0 : ',') || !(fabs(weights[side]) <= 1e18))
			return false;
		text = end + 1;
	}
	return true;
}

static struct pp_error *choose_computation(const char *word, struct diff_view *view)
{
	if (!word)
		return NULL;
	if (text_equal(word, "delta"))
		view->computation = COMPUTE_DELTA;
	else if (text_equal(word, "delta-abs"))
		view->computation = COMPUTE_DELTA_ABS;
	else if (text_equal(word, "ratio"))
		view->computation = COMPUTE_RATIO;
	else if (text_starts_with(word, "wdiff:") &&
		 read_weights(word + strlen("wdiff:"), view->weights))
		view->computation = COMPUTE_WDIFF;
	else
		return error_new(
			PP_EUSAGE,
			"-c is --compute, as in perf diff, and takes delta, delta-abs, ratio or wdiff:WEIGHT_A,WEIGHT_B, not '%s'; to choose commands, use --comms",
			word);
	return NULL;
}

static struct pp_error *read_settings(struct invocation *call, const struct settings *settings,
				      unsigned int *format, struct diff_options *out)
{
	static const char *const formats[] = { "table",	     "markdown", "junit", "html",
					       "flamegraph", "folded",	 NULL };
	static const char *const percentages[] = { "absolute", "relative", NULL };
	unsigned int base = 0;

	TRY(choose_word("--format", settings->format, formats, format));
	TRY(choose_word("--percentage", settings->percentage, percentages, &base));
	if (call->json && *format != FORMAT_TABLE)
		return error_new(PP_EUSAGE, "--json and --format %s exclude each other; give one",
				 settings->format);
	if (*format == FORMAT_HTML)
		TRY(check_not_terminal(&call->output, "diff.html"));
	if (*format == FORMAT_JUNIT && settings->fail_above < 0)
		note(&call->warnings, "no test can fail without --fail-above");
	vector_for_each(comm, &settings->comms) {
		TRY(vector_push(&call->filters.comms, *comm));
		if (!(*comm)[strspn(*comm, "0123456789-")])
			note(&call->warnings,
			     "-C names commands, as in perf diff; to choose CPUs, use --cpu");
	}
	*out = (struct diff_options){ .with_children = settings->with_children,
				      .with_inlines = settings->with_inlines,
				      .ignores_images = settings->ignores_images,
				      .is_relative = settings->is_relative,
				      .base = settings->percentage ? BASE_ALL + base : BASE_DEFAULT,
				      .limit = settings->fail_above };
	return choose_keys(&settings->keys, out);
}

static struct pp_error *write_page(const struct diff_view *view, struct invocation *call)
{
	const struct page_options page = {
		.most_functions = PAGE_FUNCTIONS / DIFF_SIDES,
		.shows_inlines = view->options->with_inlines,
		.shows_source = true,
		.annotate.no_demangle = !view->options->sides->runs->analysis->frames.demangles,
		.custom = &call->custom_pair,
	};

	return page_write_diff(&page, view, &call->output);
}

static struct pp_error *write_diff(const struct diff_view *view, enum format format,
				   struct invocation *call)
{
	switch (format) {
	case FORMAT_MARKDOWN:
		return diff_put_markdown(view, &call->output);
	case FORMAT_JUNIT:
		return diff_put_junit(view, &call->output);
	case FORMAT_HTML:
		return write_page(view, call);
	case FORMAT_FLAMEGRAPH:
		return diff_put_flame_graph(view, flame_svg_script(), &call->output);
	case FORMAT_FOLDED:
		return diff_put_folded(view, &call->output);
	default:
		return (call->json ? diff_put_json : diff_put_table)(view, &call->output);
	}
}

/* A reader that leaves early, as head does, must not turn the verdict into a pass. */
static struct pp_error *unless_stopped(struct pp_error *error)
{
	if (error && error->code == PP_ESTOPPED)
		error_free(take(error));
	return error;
}

static struct pp_error *give_verdict(const struct diff_verdict *verdict, enum format format,
				     struct invocation *call)
{
	/* The other formats have it in them. */
	if (verdict->caveat && format >= FORMAT_FLAMEGRAPH)
		note(&call->warnings, "%s", verdict->caveat);
	if (verdict->outcome == DIFF_FAILED)
		return error_new(PP_ECHECK, "%s", verdict->text);
	if (verdict->outcome != DIFF_CANNOT_JUDGE)
		return NULL;
	/* The job shows this report, which says why. */
	TRY(unless_stopped(output_commit(&call->output)));
	return error_new(PP_EMISMATCH, "the gate cannot judge: %s", verdict->text);
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	const struct settings *settings = chosen;
	cleanup(recordings_deinit) struct recordings all = { 0 };
	auto_diff struct diff diff = { 0 };
	unsigned int format = FORMAT_TABLE;
	struct diff_view view = { &diff,
				  &all.options,
				  settings->least_percent,
				  settings->hides_noise,
				  settings->hides_new_rows,
				  settings->shows_periods,
				  call->output.color };

	TRY(read_settings(call, settings, &format, &all.options));
	TRY(choose_computation(settings->computation, &view));
	TRY(list_runs(call, settings, &all));
	TRY(set_work(settings, all.options.sides));
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		TRY(choose_inputs(&call->inputs, settings, &settings->sides[side],
				  &all.inputs[side]));
		for (size_t i = 0; i < all.paths[side].count; i++)
			TRY(read_run(call, settings, &all, side, i));
	}
	TRY(diff_build(&all.options, &call->warnings, &diff));
	TRY(unless_stopped(write_diff(&view, format, call)));
	return give_verdict(&diff.verdict, format, call);
}

const struct command cmd_diff = {
	.name = "diff",
	.summary = "how each function's cost changed, as a report or a gate",
	.usage = "[OPTION]... A B",
	.description =
		"Compares the cost of the same work in A and in B. Each is a capture, or a directory\n"
		"of runs. The target's files serve both, unless an option ends in -a or -b.\n\n"
		"  postperf diff old.data new.data --symfs-a old/ --symfs-b new/ --fail-above 2",
	.traits = TAKES_IMAGES | TAKES_FILTERS | TAKES_WEIGHT | TAKES_PAIRS | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .fail_above = -1, .least_percent = -1 },
	.run = run,
};
