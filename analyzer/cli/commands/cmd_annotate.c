/* postperf annotate: functions' instructions, with their samples if there is a capture. */
#include <unistd.h>

#include "analyzer/annotate/annotator.h"
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/locate/bare_target.h"
#include "analyzer/views/listing/listing_text.h"
#include "analyzer/views/tui/browser.h"

/* Bytes of code listed at a time: enough to share among threads, or to read DWARF once for many. */
#define BATCH_SIZE (32 << 10)
#define BATCH_SIZE_WITH_SOURCE (512 << 10)
#define JSON_LINE_DEPTH 4

struct settings {
	string_vector symbols, modules, programs;
	struct annotate_options annotate;
	struct listing_style style;
	const char *percent_type, *syntax;
	double percent_limit;
	bool shows_samples, shows_period, shows_offsets, shows_addresses, shows_jumps;
	bool skips_missing, browses;
	enum tristate source;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "symbol", 's', OPTION_REPEATED, AT(symbols), "NAME", "a function to list, as an operand is" },
	{ "module", 'm', OPTION_REPEATED, AT(modules), "FILE|NAME", "a module to list from; repeatable" },
	{ "exec", 'x', OPTION_REPEATED, AT(programs), "FILE", "a program or library to list from; repeatable" },
	{ "percent-limit", 0, OPTION_DOUBLE, AT(percent_limit), "PERCENT", "leave out functions with less of the capture" },
	{ "skip-missing", 0, OPTION_FLAG, AT(skips_missing), NULL, "only warn of a named function that cannot be listed" },
	{ "show-nr-samples", 'n', OPTION_FLAG, AT(shows_samples), NULL, "print counts of samples instead of percentages" },
	{ "show-total-period", 0, OPTION_FLAG, AT(shows_period), NULL, "print periods instead of percentages" },
	{ "percent-type", 0, OPTION_TEXT, AT(percent_type), "TYPE", "local-period (the default), local-hits,\nglobal-period or global-hits" },
	{ "source", 0, OPTION_TRISTATE, AT(source), NULL, "show source lines and inlined functions (yes)" },
	{ "print-line", 'l', OPTION_FLAG, AT(style.shows_hot_lines), NULL, "sum the samples by source line" },
	{ "full-paths", 'P', OPTION_FLAG, AT(style.shows_full_paths), NULL, "print source files with their directories" },
	{ "source-dir", 0, OPTION_TEXT, AT(annotate.source_dir), "DIR", "a source tree to take the text of lines from" },
	{ "prefix", 0, OPTION_TEXT, AT(annotate.prefix), "DIR", "or: put this before the recorded source paths" },
	{ "prefix-strip", 0, OPTION_UINT, AT(annotate.prefix_strip), "N", "after dropping N of their directories" },
	{ "asm-raw", 0, OPTION_FLAG, AT(style.shows_bytes), NULL, "show each instruction's bytes" },
	{ "disassembler-style", 'M', OPTION_TEXT, AT(syntax), "SYNTAX", "att (the default) or intel, for x86" },
	{ "offsets", 0, OPTION_FLAG, AT(shows_offsets), NULL, "show each instruction's offset" },
	{ "addresses", 0, OPTION_FLAG, AT(shows_addresses), NULL, "show each instruction's address" },
	{ "jump-lines", 0, OPTION_FLAG, AT(shows_jumps), NULL, "draw the jumps in the margin" },
	{ "ascii", 0, OPTION_FLAG, AT(style.is_ascii), NULL, "draw arrows and lines in ASCII" },
	{ "tui", 0, OPTION_FLAG, AT(browses), NULL, "browse in the terminal" },
	{ "group", 0, OPTION_IGNORED },
	{ "demangle-kernel", 0, OPTION_IGNORED },
	{ "skip-empty", 0, OPTION_IGNORED },
	{ "dump-raw-trace", 'D', OPTION_UNSUPPORTED },
	{ 0 },
};
/* clang-format on */

struct job {
	struct invocation *call;
	struct settings *settings;
	struct annotator *annotator;
	struct json json;
	VECTOR(struct listing) batch;
	size_t listed;
};

static struct pp_error *parse_percent_type(const char *text, struct percent_type *out)
{
	static const char *const names[] = { "local-period", "local-hits", "global-period",
					     "global-hits" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_equal(text, names[i])) {
			*out = (struct percent_type){ .is_global = i >= 2, .by_samples = i % 2 };
			return NULL;
		}
	}
	return error_new(
		PP_EUSAGE,
		"--percent-type: '%s' is not local-period, local-hits, global-period or global-hits",
		text);
}

static struct pp_error *settle(struct invocation *call, struct settings *settings)
{
	struct listing_style *style = &settings->style;

	if (settings->annotate.prefix_strip && !settings->annotate.prefix)
		return error_new(PP_EUSAGE, "--prefix-strip needs --prefix");
	if (settings->browses)
		TRY(check_browsable(call));
	TRY(read_disassembler_style(settings->syntax, &settings->annotate.in_intel_syntax));
	if (settings->percent_type)
		TRY(parse_percent_type(settings->percent_type, &style->percent_type));
	style->counts = settings->shows_period	? COLUMN_PERIOD :
			settings->shows_samples ? COLUMN_SAMPLES :
						  COLUMN_PERCENT;
	style->addresses = settings->shows_addresses ? ADDRESS_ALL_ABSOLUTE :
			   settings->shows_offsets   ? ADDRESS_ALL_OFFSETS :
						       ADDRESS_AT_TARGETS;
	style->margin = settings->shows_jumps ? MARGIN_ALL_JUMPS : MARGIN_NONE;
	/* Lines without their text would crowd a screen; the browser shows them on request. */
	style->shows_source = settings->source ?
				      settings->source == TRISTATE_YES :
				      !settings->browses || settings->annotate.source_dir ||
					      settings->annotate.prefix;
	settings->annotate.no_demangle = call->inputs.no_demangle;
	vector_for_each(name, &call->operands)
		TRY(vector_push(&settings->symbols, *name));
	return NULL;
}

static void empty_batch(struct job *job)
{
	vector_for_each(listing, &job->batch)
		listing_deinit(listing);
	vector_deinit(&job->batch);
}

static bool needs_source(const struct job *job)
{
	return job->settings->style.shows_source || job->settings->style.shows_hot_lines;
}

static struct pp_error *print_batch(struct job *job)
{
	const struct listing_style *style = &job->settings->style;
	struct output *output = &job->call->output;

	if (needs_source(job))
		TRY(annotator_add_source(job->annotator, job->batch.items, job->batch.count));
	vector_for_each(listing, &job->batch) {
		if (job->listed++ && !job->call->json)
			buffer_putc(&output->text, '\n');
		if (job->call->json)
			listing_put_json(&job->json, listing, style->percent_type);
		else
			TRY(listing_put_text(&output->text, listing, style,
					     job->call->output.color));
		TRY(output_drain(output));
	}
	empty_batch(job);
	return NULL;
}

/* Whether the job may go on without the function that @error is about. */
static bool can_skip(const struct job *job, const struct pp_error *error)
{
	return (error->code == PP_ENOTFOUND || error->code == PP_EUNSUPPORTED) &&
	       (!job->settings->symbols.count || job->settings->skips_missing);
}

/* Fills the batch with the listings of those of @count functions that have code. */
static struct pp_error *make_batch(struct job *job, const struct ranked_function *functions,
				   size_t count)
{
	auto_free struct pp_error **errors = calloc(count, sizeof(struct pp_error *));
	struct pp_error *failure = NULL;

	TRY(errors ? vector_reserve(&job->batch, count) : error_no_memory());
	for (size_t i = 0; i < count; i++)
		job->batch.items[i] = (struct listing){ .function = functions[i].function };
	annotator_list_many(job->annotator, job->batch.items, errors, count);
	for (size_t i = 0; i < count; i++) {
		if (!errors[i]) {
			job->batch.items[job->batch.count++] = job->batch.items[i];
			continue;
		}
		listing_deinit(&job->batch.items[i]);
		if (failure)
			error_free(errors[i]);
		else if (can_skip(job, errors[i]))
			failure = annotator_skip(job->annotator, &functions[i], errors[i]);
		else
			failure = errors[i];
	}
	return failure;
}

static struct pp_error *print_functions(struct job *job, const ranked_vector *functions)
{
	uint64_t batch_size = needs_source(job) ? BATCH_SIZE_WITH_SOURCE : BATCH_SIZE;

	if (job->call->json) {
		job->json = json_begin_document(&job->call->output.text, JSON_LINE_DEPTH);
		json_begin_array(&job->json, "functions");
	}
	for (size_t first = 0, end = 0; first < functions->count; first = end) {
		for (uint64_t size = 0; end < functions->count && size < batch_size; end++)
			size += functions->items[end].function.symbol->size;
		TRY(make_batch(job, functions->items + first, end - first));
		TRY(print_batch(job));
		progress_update(&job->call->inputs.progress, "listing", end, functions->count);
	}
	if (job->call->json) {
		json_end_array(&job->json);
		json_end_object(&job->json);
	}
	return NULL;
}

static struct pp_error *choose_functions(struct job *job, ranked_vector *out)
{
	const struct settings *settings = job->settings;

	vector_for_each(name, &settings->symbols) {
		struct pp_error *error = annotator_find(job->annotator, *name, out);

		if (error && !can_skip(job, error))
			return error;
		if (error)
			TRY(annotator_skip(job->annotator, NULL, error));
	}
	if (settings->symbols.count)
		return NULL;
	vector_for_each(ranked, annotator_sampled(job->annotator)) {
		if (ranked->percent >= settings->percent_limit)
			TRY(vector_push(out, *ranked));
	}
	return NULL;
}

static struct pp_error *annotate(struct job *job, bool hottest_first)
{
	auto_vector ranked_vector functions = { 0 };
	struct pp_error *error;

	TRY(choose_functions(job, &functions));
	if (hottest_first)
		ranked_functions_sort(&functions);
	if (job->settings->browses && functions.count) {
		job->listed = functions.count;
		error = browse_functions(&job->call->output, &job->call->warnings, job->annotator,
					 &functions, !job->call->inputs.no_demangle,
					 &job->settings->style);
	} else {
		error = print_functions(job, &functions);
	}
	empty_batch(job);
	annotator_warn(job->annotator);
	return error;
}

static bool is_module_name(const char *text)
{
	return !strpbrk(text, "/.");
}

static struct pp_error *annotate_capture(struct job *job)
{
	struct invocation *call = job->call;
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	auto_profile struct profile *profile = NULL;
	auto_annotator struct annotator *annotator = NULL;
	struct profile_options wanted = { .filter = &filter,
					  .by_stack = job->settings->browses,
					  .with_branches = true,
					  .in_any_order = true };

	vector_for_each(module, &job->settings->modules) {
		if (!is_module_name(*module))
			TRY(vector_push(&call->inputs.images, *module));
	}
	vector_for_each(program, &job->settings->programs)
		TRY(vector_push(&call->inputs.images, *program));
	TRY(open_analysis(call, &analysis));
	TRY(filter_init_joined(&filter, &call->filters, analysis->capture));
	TRY(profile_build(analysis, &wanted, &profile));
	analysis_warn(analysis);
	TRY(annotator_create(&job->settings->annotate, profile, &call->warnings, &annotator));
	job->annotator = annotator;
	TRY(annotate(job, true));
	if (!job->listed && !job->settings->symbols.count)
		warn(&call->warnings,
		     "%s: no sampled function could be listed; check the filters, and see 'postperf doctor'",
		     analysis->capture->name);
	return NULL;
}

static struct pp_error *add_file(struct job *job, struct locator *locator, const char *path)
{
	struct image *image;

	TRY(locator_open_path(locator, path, &image));
	return annotator_add_image(job->annotator, image, text_basename(path));
}

static struct pp_error *add_named_modules(struct job *job, struct bare_target *images)
{
	vector_for_each(module, &job->settings->modules) {
		struct object *object;

		if (!is_module_name(*module))
			continue;
		TRY(bare_target_object(images, *module, NULL, &object));
		TRY(locator_expect(images->locator, object));
	}
	vector_for_each(object, &images->objects.all) {
		struct image *image;

		TRY(locator_image(images->locator, *object, &image));
		if (!image)
			return error_new(
				PP_ENOTFOUND,
				"%s: no such module among the images; give its file to -m, or its place to --images or --symfs",
				(*object)->name);
		TRY(annotator_add_image(job->annotator, image, (*object)->name));
	}
	return NULL;
}

static struct pp_error *annotate_images(struct job *job)
{
	struct invocation *call = job->call;
	cleanup(bare_target_close) struct bare_target images = { 0 };
	auto_annotator struct annotator *annotator = NULL;

	TRY(bare_target_open(&images, &call->inputs, &call->warnings));
	if (!job->settings->symbols.count)
		return error_new(PP_EUSAGE, "name the functions to list, or a capture with -i");
	TRY(annotator_create(&job->settings->annotate, NULL, &call->warnings, &annotator));
	job->annotator = annotator;
	TRY(add_named_modules(job, &images));
	vector_for_each(module, &job->settings->modules) {
		if (!is_module_name(*module))
			TRY(add_file(job, images.locator, *module));
	}
	vector_for_each(program, &job->settings->programs)
		TRY(add_file(job, images.locator, *program));
	if (call->inputs.vmlinux)
		TRY(add_file(job, images.locator, call->inputs.vmlinux));
	return annotate(job, false);
}

/* A default vmlinux does not keep "annotate SYMBOL" from reading perf.data, as perf would. */
static bool names_vmlinux(const struct invocation *call)
{
	return call->inputs.vmlinux && (!call->vmlinux_is_default || access("perf.data", F_OK));
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	struct settings *settings = chosen;
	struct job job = { call, settings };

	TRY(settle(call, settings));
	if (!call->capture && (settings->modules.count || settings->programs.count ||
			       (names_vmlinux(call) && settings->symbols.count)))
		return annotate_images(&job);
	return annotate_capture(&job);
}

const struct command cmd_annotate = {
	.name = "annotate",
	.summary = "the instructions of functions, with their samples",
	.usage = "[OPTION]... [SYMBOL]...",
	.description =
		"Lists the named functions, or all that have samples, hottest first. With -k, -m or -x\n"
		"and no -i, lists the named functions from those files alone.\n\n"
		"  postperf annotate -i perf.data --symfs target-root/ --jump-lines do_sys_openat2",
	.traits = TAKES_CAPTURE | TAKES_IMAGES | TAKES_FILTERS | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
