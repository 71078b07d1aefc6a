/* postperf script: every sample, in time order. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/views/report/header_text.h"
#include "analyzer/views/script/sample_json.h"
#include "analyzer/views/script/script_text.h"

struct settings {
	string_vector fields;
	bool in_nanoseconds, hides_chains, shows_header, header_only, shows_source_paths;
	enum tristate inlines;
	bool shows_mmaps, shows_tasks, shows_switches, shows_lost;
	unsigned int max_stack;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "fields", 'F', OPTION_REPEATED, AT(fields), "LIST",
	  "what to print; +FIELD and -FIELD adjust the default:", script_field_name },
	{ "ns", 0, OPTION_FLAG, AT(in_nanoseconds), NULL, "print times to the nanosecond" },
	{ "hide-call-graph", 'G', OPTION_FLAG, AT(hides_chains), NULL, "print no call chains" },
	{ "max-stack", 0, OPTION_UINT, AT(max_stack), "N", "print at most N frames a sample" },
	{ "inline", 0, OPTION_TRISTATE, AT(inlines), NULL, "add inlined functions to call chains (no)" },
	{ "full-source-path", 0, OPTION_FLAG, AT(shows_source_paths), NULL, "print source files with their directories" },
	{ "header", 0, OPTION_FLAG, AT(shows_header), NULL, "start with what the capture says of its machine" },
	{ "header-only", 0, OPTION_FLAG, AT(header_only), NULL, "print that alone" },
	{ "show-mmap-events", 0, OPTION_FLAG, AT(shows_mmaps), NULL, "print each map as it is made" },
	{ "show-task-events", 0, OPTION_FLAG, AT(shows_tasks), NULL, "print forks, execs, renames and exits" },
	{ "show-switch-events", 0, OPTION_FLAG, AT(shows_switches), NULL, "print context switches" },
	{ "show-lost-events", 0, OPTION_FLAG, AT(shows_lost), NULL, "print where records were lost" },
	{ "script", 's', OPTION_UNSUPPORTED, 0, "FILE", "pipe 'postperf export --format jsonl' into your program" },
	{ "gen-script", 'g', OPTION_UNSUPPORTED, 0, "LANG", "pipe 'postperf export --format jsonl' into your program" },
	{ "dump-raw-trace", 'D', OPTION_UNSUPPORTED, 0, NULL, "see 'postperf report --stats' and the --show-*-events options" },
	{ "Latency", 'L', OPTION_UNSUPPORTED },
	{ "show-info", 'I', OPTION_UNSUPPORTED, 0, NULL, "see --header" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *choose_formats(struct invocation *call, const struct settings *settings,
				       struct script_format *format, unsigned int *all_fields)
{
	const struct capture *capture = format->analysis->capture;
	struct pp_error *error = script_fields_check(&capture->events, &settings->fields);
	size_t name_width = 0;

	if (error)
		return error->code == PP_EUSAGE ? error : error_wrap(error, "%s", capture->name);
	format->events =
		arena_array(&call->arena, capture->events.all.count, sizeof(*format->events));
	if (!format->events)
		return error_no_memory();
	vector_for_each(event, &capture->events.all)
		name_width =
			MAX(name_width,
			    event_is_dummy(*event) ? 0 : MIN(safe_text_width((*event)->name), 255));
	vector_for_each(event, &capture->events.all) {
		struct event_format *chosen = &format->events[(*event)->index];
		auto_buffer struct buffer name = { 0 };

		/* A counter that is read with a sample has the chain of its leader. */
		chosen->shows_chain = !settings->hides_chains &&
				      (event_has_chains(*event) ||
				       ((*event)->leader->attr.sample_type & SAMPLE_READ &&
					event_has_chains((*event)->leader)));
		TRY(script_fields_for(*event, &settings->fields, chosen->shows_chain,
				      &chosen->fields));
		*all_fields |= chosen->fields.flags;
		buffer_put_safe_padded(&name, (*event)->name, (int)name_width);
		buffer_puts(&name, ": ");
		chosen->name =
			(struct bytes){ arena_copy(&call->arena, name.data, name.size), name.size };
		if (name.failed || !chosen->name.data)
			return error_no_memory();
	}
	return NULL;
}

static uint64_t shown_records(const struct settings *settings)
{
	return (settings->shows_mmaps ? BIT(RECORD_MMAP) | BIT(RECORD_MMAP2) : 0) |
	       (settings->shows_tasks ? BIT(RECORD_COMM) | BIT(RECORD_FORK) | BIT(RECORD_EXIT) :
					0) |
	       (settings->shows_switches ? BIT(RECORD_SWITCH) | BIT(RECORD_SWITCH_CPU_WIDE) : 0) |
	       (settings->shows_lost ? BIT(RECORD_LOST) | BIT(RECORD_LOST_SAMPLES) : 0);
}

static struct pp_error *emit(void *context, struct bytes text)
{
	return output_write(((struct script_format *)context)->output, text.data, text.size);
}

/* Of the fields, only srcline changes what an object holds. */
static struct pp_error *run_json(struct invocation *call, const struct settings *settings)
{
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	struct script_format format = { 0 };
	unsigned int fields = 0;

	if (shown_records(settings) || settings->shows_header || settings->header_only)
		return error_new(
			PP_EUSAGE,
			"--json prints samples only; leave out --header and the --show options");
	TRY(open_analysis(call, &analysis));
	format.analysis = analysis;
	TRY(interval_events_add(analysis, &call->filters, &call->custom_pair, &filter));
	TRY(filter_init(&filter, &call->filters, analysis->capture));
	TRY(choose_formats(call, settings, &format, &fields));
	TRY(sample_json_write(analysis,
			      &(struct sample_json_options){
				      &filter, settings->max_stack, settings->hides_chains,
				      fields & FIELD_SRCLINE, settings->inlines == TRISTATE_YES },
			      &call->output));
	analysis_warn(analysis);
	return NULL;
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	const struct settings *settings = chosen;
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	struct script_format format = {
		.output = &call->output,
		.in_nanoseconds = settings->in_nanoseconds,
		.shows_inlines = settings->inlines == TRISTATE_YES,
		.shows_source_paths = settings->shows_source_paths,
		.max_stack = settings->max_stack ?: SIZE_MAX,
	};
	struct walk walk = {
		.filter = &filter,
		.context = &format,
		.worker_size = sizeof(struct script_worker),
		.finish_worker = script_finish_worker,
	};
	const struct walk_printer printer = {
		.print_sample = script_put_sample,
		.print_record = script_put_record,
		.record_types = shown_records(settings),
		.emit = emit,
		.allows_passing_frames = true,
	};
	unsigned int fields = 0;

	if (call->json)
		return run_json(call, settings);
	TRY(open_analysis(call, &analysis));
	format.analysis = analysis;
	if (settings->shows_header || settings->header_only)
		put_capture_header(&call->output.text, analysis->capture);
	if (settings->header_only)
		return NULL;
	TRY(interval_events_add(analysis, &call->filters, &call->custom_pair, &filter));
	TRY(filter_init(&filter, &call->filters, analysis->capture));
	TRY(choose_formats(call, settings, &format, &fields));
	walk.wants_chains = !settings->hides_chains && (fields & FIELD_IP);
	if (format.shows_inlines || (fields & FIELD_SRCLINE))
		TRY(analysis_find_sources(analysis, &filter, walk.wants_chains,
					  format.shows_inlines ? SOURCE_WITH_INLINES :
								 SOURCE_LINE_ONLY));
	TRY(walk_printing(analysis, &walk, &printer));
	analysis_warn(analysis);
	return NULL;
}

const struct command cmd_script = {
	.name = "script",
	.summary = "every sample in time order, with its call chain",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Prints the samples as perf script does, with names from the target's files.\n\n"
		"  postperf script -i perf.data --symfs target-root/ -F +srcline",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS |
		  TAKES_PAIRS | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
