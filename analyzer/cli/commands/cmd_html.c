/* postperf html: one page with a capture's flame graph, functions, code, modules and findings. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/views/html/page.h"

#define AT(member) offsetof(struct page_options, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "title", 0, OPTION_TEXT, AT(title), "TEXT", "the page's heading (the target's name)" },
	{ "functions", 0, OPTION_UINT, AT(most_functions), "N", "include the code of the N busiest functions (400)" },
	{ "inline", 0, OPTION_FLAG, AT(shows_inlines), NULL, "add inlined functions to the stacks" },
	{ "max-stack", 0, OPTION_UINT, AT(max_stack), "N", "keep the innermost N frames of each stack" },
	{ "source", 0, OPTION_FLAG, AT(shows_source), NULL, "show source lines in the code (yes)" },
	{ "source-dir", 0, OPTION_TEXT, AT(annotate.source_dir), "DIR", "a source tree to take the text of lines from" },
	{ "prefix", 0, OPTION_TEXT, AT(annotate.prefix), "DIR", "or: put this before the recorded source paths" },
	{ "prefix-strip", 0, OPTION_UINT, AT(annotate.prefix_strip), "N", "after dropping N of their directories" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *run(struct invocation *call, void *chosen)
{
	struct page_options *settings = chosen;
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	auto_profile struct profile *profile = NULL;
	const struct profile_options wanted = { .filter = &filter,
						.by_stack = true,
						.with_branches = true,
						.max_stack = settings->max_stack };

	if (settings->annotate.prefix_strip && !settings->annotate.prefix)
		return error_new(PP_EUSAGE, "--prefix-strip needs --prefix");
	settings->annotate.no_demangle = call->inputs.no_demangle;
	settings->custom = &call->custom_pair;
	TRY(check_not_terminal(&call->output, "profile.html"));
	TRY(open_analysis(call, &analysis));
	TRY(interval_events_add(analysis, &call->filters, &call->custom_pair, &filter));
	TRY(filter_init_joined(&filter, &call->filters, analysis->capture));
	TRY(profile_build(analysis, &wanted, &profile));
	analysis_warn(analysis);
	if (settings->shows_inlines)
		TRY(frames_find_sources(&analysis->frames, SOURCE_WITH_INLINES, &call->warnings));
	return page_write(settings, profile, &filter, &call->output);
}

const struct command cmd_html = {
	.name = "html",
	.summary = "one page with a flame graph, functions and their code",
	.usage = "-o FILE [OPTION]... [CAPTURE]",
	.description =
		"Writes a page that needs no other file and no network: a flame graph, the functions\n"
		"with their callers and callees, the hot code, waits, modules and doctor's findings.\n"
		"Its reader can narrow every view by task, process, CPU, image and time.\n\n"
		"  postperf html -i perf.data --symfs target-root/ -o profile.html",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS |
		  TAKES_WEIGHT | TAKES_PAIRS,
	.options = options,
	.settings_size = sizeof(struct page_options),
	.defaults = &(const struct page_options){ .most_functions = PAGE_FUNCTIONS,
						  .shows_source = true },
	.run = run,
};
