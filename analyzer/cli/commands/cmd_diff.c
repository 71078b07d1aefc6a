/* postperf diff: how each function's share changed from one capture to another. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/views/diff/diff_text.h"
#include "formats/profile/flame_svg.h"
#include "formats/profile/folded.h"

enum format {
	FORMAT_TABLE,
	FORMAT_FLAMEGRAPH,
	FORMAT_FOLDED,
};

struct settings {
	const char *format, *percentage;
	bool with_children, ignores_images, hides_noise;
	bool no_infer, no_rewind, no_demangle;
	double fail_above, least_percent;
	struct inputs sides[DIFF_SIDES];
};

struct side {
	struct inputs inputs;
	struct analysis *analysis;
	struct filter filter;
	struct profile *profile;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
#define SIDE_OPTIONS(side, suffix, letter) \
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
	{ "fail-above", 0, OPTION_DOUBLE, AT(fail_above), "PERCENT", "exit with 3 if a share grew by more points\nthan this, and by more than noise" },
	{ "format", 0, OPTION_TEXT, AT(format), "NAME", "table, flamegraph or folded (table)" },
	{ "children", 0, OPTION_FLAG, AT(with_children), NULL, "a function's share includes its callees" },
	{ "by-name", 0, OPTION_FLAG, AT(ignores_images), NULL, "match functions whatever their image is called" },
	{ "hide-noise", 0, OPTION_FLAG, AT(hides_noise), NULL, "leave out changes within sampling noise" },
	{ "percent-limit", 0, OPTION_DOUBLE, AT(least_percent), "PERCENT", "leave out smaller changes, or narrower frames" },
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

static struct pp_error *read_side(struct invocation *call, const char *path, bool by_stack,
				  struct side *side)
{
	output_keep_as_private_as(&call->output, path);
	TRY(analysis_open(path, &side->inputs, &call->warnings, &side->analysis));
	TRY(filter_init_joined(&side->filter, &call->filters, side->analysis->capture));
	TRY(profile_build(
		side->analysis,
		&(struct profile_options){ .filter = &side->filter, .by_stack = by_stack },
		&side->profile));
	analysis_warn(side->analysis);
	if (!profile_next_event(side->profile, NULL))
		return error_new(
			PP_ENOTFOUND,
			"%s: has no samples to compare; check the filters, or see what 'postperf doctor' says",
			side->analysis->capture->name);
	return NULL;
}

static void sides_deinit(struct side (*sides)[DIFF_SIDES])
{
	for (struct side *side = *sides; side < *sides + DIFF_SIDES; side++) {
		profile_destroy(side->profile);
		filter_deinit(&side->filter);
		analysis_close(side->analysis);
		vector_deinit(&side->inputs.images);
	}
}

static struct pp_error *write_tree(const struct diff_view *view, enum format format,
				   struct output *output)
{
	struct flame_svg_options svg = { .title = "From A to B: red grew, blue shrank",
					 .script = flame_svg_script(),
					 .least_percent = view->least_percent,
					 .is_differential = true };
	auto_call_tree struct call_tree tree = { 0 };
	auto_buffer struct buffer subtitle = { 0 };
	const struct diff_side *sides = view->options->sides;
	bool counts_samples = format == FORMAT_FOLDED &&
			      !profile_periods_differ(sides[0].profile, sides[0].event) &&
			      !profile_periods_differ(sides[1].profile, sides[1].event);

	for (size_t side = 0; side < DIFF_SIDES; side++) {
		bool is_bare = view->options->ignores_images || format == FORMAT_FOLDED;
		struct stack_tree_options shape = {
			.event = view->options->sides[side].event,
			.root = view->options->ignores_images ? ROOT_NONE : ROOT_COMM,
			.naming = is_bare ? NAMING_PORTABLE_BARE : NAMING_PORTABLE,
		};

		shape.measures[side] = counts_samples ? MEASURE_SAMPLES : MEASURE_PERIOD;
		TRY(stack_tree_add(&tree, view->options->sides[side].profile, &shape));
		buffer_puts(&subtitle, side ? "; " : "");
		diff_put_side(&subtitle, view, side);
	}
	call_tree_finish(&tree);
	if (format == FORMAT_FOLDED)
		return folded_write(&tree, &(struct folded_options){ .is_differential = true },
				    output);
	svg.subtitle = buffer_string(&subtitle);
	return buffer_check(&subtitle) ?: flame_svg_write(&tree, &svg, output);
}

/* A reader that leaves early, as head does, must not turn a failed --fail-above into a pass. */
static struct pp_error *write_diff(const struct diff_view *view, enum format format,
				   struct invocation *call)
{
	struct pp_error *error;

	if (format != FORMAT_TABLE)
		error = write_tree(view, format, &call->output);
	else
		error = (call->json ? diff_put_json : diff_put_table)(view, &call->output);
	if (error && error->code == PP_ESTOPPED)
		error_free(take(error));
	return error;
}

static struct pp_error *read_settings(const struct invocation *call,
				      const struct settings *settings, unsigned int *format,
				      struct diff_options *out)
{
	static const char *const formats[] = { "table", "flamegraph", "folded", NULL };
	static const char *const percentages[] = { "absolute", "relative", NULL };
	unsigned int is_relative = 0;

	if (call->operands.count && call->operands.count != DIFF_SIDES)
		return error_new(PP_EUSAGE, "diff compares two captures: postperf diff A B");
	TRY(choose_word("--format", settings->format, formats, format));
	TRY(choose_word("--percentage", settings->percentage, percentages, &is_relative));
	if (call->json && *format != FORMAT_TABLE)
		return error_new(PP_EUSAGE, "--json and --format %s exclude each other; give one",
				 settings->format);
	*out = (struct diff_options){ .with_children = settings->with_children,
				      .ignores_images = settings->ignores_images,
				      .is_relative = is_relative };
	return NULL;
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	static const char *const as_in_perf[] = { "perf.data.old", "perf.data" };
	const char *const *paths = call->operands.count ? call->operands.items : as_in_perf;
	const struct settings *settings = chosen;
	cleanup(sides_deinit) struct side sides[DIFF_SIDES] = { 0 };
	auto_diff struct diff diff = { 0 };
	unsigned int format = FORMAT_TABLE;
	struct diff_options wanted;
	const struct diff_view view = { &diff, &wanted, settings->least_percent,
					settings->hides_noise, call->output.color };

	TRY(read_settings(call, settings, &format, &wanted));
	for (size_t i = 0; i < DIFF_SIDES; i++) {
		TRY(choose_inputs(&call->inputs, settings, &settings->sides[i], &sides[i].inputs));
		TRY(read_side(call, paths[i], wanted.with_children || format != FORMAT_TABLE,
			      &sides[i]));
		wanted.sides[i].profile = sides[i].profile;
	}
	diff_pair_events(wanted.sides, &call->warnings);
	TRY(diff_build(&wanted, &diff));
	TRY(write_diff(&view, format, call));
	return settings->fail_above < 0 ? NULL : diff_check_growth(&diff, settings->fail_above);
}

const struct command cmd_diff = {
	.name = "diff",
	.summary = "how each function's share changed between two captures",
	.usage = "[OPTION]... A B",
	.description =
		"Compares two captures, which may be of different kernels or architectures.\n"
		"The target's files serve both, unless an option ends in -a or -b.\n\n"
		"  postperf diff old.data new.data --symfs-a old/ --symfs-b new/ --fail-above 2",
	.traits = TAKES_IMAGES | TAKES_FILTERS | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .fail_above = -1, .least_percent = -1 },
	.run = run,
};
