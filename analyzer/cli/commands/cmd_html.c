/* postperf html: one page with a capture's flame graph, functions, code, modules and findings. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/cli/views.h"
#include "analyzer/views/html/page_data.h"
#include "formats/profile/markup.h"

#define MOST_PAGE_EVENTS 32
#define INSTRUCTIONS_A_FUNCTION 250 /* on average */

struct settings {
	const char *title;
	unsigned int most_functions, max_stack;
	bool shows_inlines, shows_source;
	struct annotate_options annotate;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "title", 0, OPTION_TEXT, AT(title), "TEXT", "the page's heading (the target's name)" },
	{ "functions", 0, OPTION_UINT, AT(most_functions), "N", "include the code of the N busiest functions (200)" },
	{ "inline", 0, OPTION_FLAG, AT(shows_inlines), NULL, "add inlined functions to the stacks" },
	{ "max-stack", 0, OPTION_UINT, AT(max_stack), "N", "keep the innermost N frames of each stack" },
	{ "source", 0, OPTION_FLAG, AT(shows_source), NULL, "show source lines in the code (yes)" },
	{ "source-dir", 0, OPTION_TEXT, AT(annotate.source_dir), "DIR", "a source tree to take the text of lines from" },
	{ "prefix", 0, OPTION_TEXT, AT(annotate.prefix), "DIR", "or: put this before the recorded source paths" },
	{ "prefix-strip", 0, OPTION_UINT, AT(annotate.prefix_strip), "N", "after dropping N of their directories" },
	{ 0 },
};

static const char style[] =
#include "analyzer/views/html/page.css.inc"
	;

static const char body[] =
#include "analyzer/views/html/body.html.inc"
	;

/* One script. The files only declare things, but for page.js, which starts the page. */
static const char script[] =
#include "analyzer/views/html/code.js.inc"
#include "analyzer/views/html/details.js.inc"
#include "analyzer/views/html/dom.js.inc"
#include "analyzer/views/html/flame.js.inc"
#include "analyzer/views/html/functions.js.inc"
#include "analyzer/views/html/machine.js.inc"
#include "analyzer/views/html/matcher.js.inc"
#include "analyzer/views/html/model.js.inc"
#include "analyzer/views/html/page.js.inc"
	;
/* clang-format on */

static void put_head(struct buffer *out, const char *title)
{
	buffer_puts(out,
		    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
		    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		    "<link rel=\"icon\" href=\"data:,\">\n<title>");
	markup_put_text(out, title);
	buffer_printf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n%s", style, body);
}

static void put_machine(struct json *json, const struct capture *capture)
{
	const struct features *features = &capture->features;

	json_safe_string(json, "release", features->release);
	json_safe_string(json, "arch", features->arch);
	json_uint(json, "cpus", features->cpus_online);
	json_uint(json, "nanoseconds",
		  capture->totals.last_sample_time - capture->totals.first_sample_time);
}

static struct pp_error *put_page(struct page_data *page, const struct hot_code *code,
				 const struct settings *settings)
{
	const struct capture *capture = page->profile->analysis->capture;
	struct buffer *out = &page->output->text;

	put_head(out, settings->title ?: capture->features.hostname ?: "Profile");
	buffer_puts(out, "<script id=\"data\" type=\"application/json\">\n");
	page->json = json_begin_document(out, 0);
	put_machine(&page->json, capture);
	json_bool(&page->json, "hasSourceText",
		  settings->annotate.source_dir || settings->annotate.prefix);
	TRY(page_put_events(page));
	TRY(page_put_listings(page, code));
	TRY(page_put_kernel_map(page));
	TRY(page_put_findings(page));
	json_end_object(&page->json);
	buffer_printf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", script);
	return NULL;
}

static size_t choose_events(const struct profile *profile, const struct perf_event **events)
{
	const struct perf_event *event = profile_next_event(profile, NULL);
	size_t count = 0;

	for (; event && count < MOST_PAGE_EVENTS; event = profile_next_event(profile, event))
		events[count++] = event;
	if (event)
		warn(profile->analysis->warnings,
		     "%s: the page has only the first %d events; choose others with -e",
		     profile->analysis->capture->name, MOST_PAGE_EVENTS);
	return count;
}

static struct pp_error *write_profile(struct invocation *call, const struct settings *settings,
				      const struct profile *profile)
{
	const struct perf_event *events[MOST_PAGE_EVENTS];
	const struct hot_code_options wanted = {
		.events = events,
		.event_count = choose_events(profile, events),
		.most_functions = settings->most_functions,
		.most_instructions =
			(size_t)MAX(settings->most_functions, 200) * INSTRUCTIONS_A_FUNCTION,
		.with_source = settings->shows_source,
	};
	struct page_data page = { .output = &call->output, .profile = profile, .options = &wanted };
	auto_annotator struct annotator *annotator = NULL;
	cleanup(hot_code_deinit) struct hot_code code = { 0 };

	TRY(annotator_create(&settings->annotate, profile, &call->warnings, &annotator));
	TRY(hot_code_build(profile, annotator, &wanted, &code));
	annotator_warn(annotator);
	return put_page(&page, &code, settings);
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	struct settings *settings = chosen;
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
	TRY(check_not_terminal(&call->output, "profile.html"));
	TRY(open_analysis(call, &analysis));
	TRY(offer_intervals(call, analysis, &filter));
	TRY(filter_init_joined(&filter, &call->filters, analysis->capture));
	TRY(profile_build(analysis, &wanted, &profile));
	analysis_warn(analysis);
	if (settings->shows_inlines)
		TRY(frames_find_sources(&analysis->frames, SOURCE_WITH_INLINES, &call->warnings));
	return write_profile(call, settings, profile);
}

const struct command cmd_html = {
	.name = "html",
	.summary = "one page with a flame graph, functions and their code",
	.usage = "-o FILE [OPTION]... [CAPTURE]",
	.description =
		"Writes a page that needs no other file and no network: a flame graph, the functions\n"
		"with their callers and callees, the hot code, the modules and doctor's findings.\n\n"
		"  postperf html -i perf.data --symfs target-root/ -o profile.html",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS |
		  TAKES_WEIGHT | TAKES_PAIRS,
	.options = options,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .most_functions = 200, .shows_source = true },
	.run = run,
};
