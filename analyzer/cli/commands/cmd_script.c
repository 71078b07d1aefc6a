/* postperf script: every sample, in time order. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/session/event_fields.h"
#include "analyzer/views/counts/counts_view.h"
#include "analyzer/views/report/header_text.h"
#include "analyzer/views/script/raw_dump.h"
#include "analyzer/views/script/sample_json.h"
#include "analyzer/views/script/script_text.h"

struct settings {
	string_vector fields;
	bool in_nanoseconds, hides_chains, shows_header, header_only, shows_source_paths;
	enum tristate inlines;
	bool shows_mmaps, shows_tasks, shows_switches, shows_lost;
	bool shows_namespaces, shows_cgroups, shows_bpf, shows_pokes, shows_rounds, shows_on_off;
	bool shows_topology, since_first, since_last, dumps, dumps_unsorted;
	const char *switch_on, *switch_off;
	struct source_tree sources;
	unsigned int max_stack, max_blocks;
};

#define AT(member) offsetof(struct settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "fields", 'F', OPTION_REPEATED, AT(fields), "LIST",
	  "what to print; +FIELD and -FIELD adjust the default:", script_field_name },
	{ "ns", 0, OPTION_FLAG, AT(in_nanoseconds), NULL, "print times to the nanosecond" },
	{ "reltime", 0, OPTION_FLAG, AT(since_first), NULL, "count times from the first line" },
	{ "deltatime", 0, OPTION_FLAG, AT(since_last), NULL, "count each time from the line before" },
	{ "hide-call-graph", 'G', OPTION_FLAG, AT(hides_chains), NULL, "print no call chains" },
	{ "max-stack", 0, OPTION_UINT, AT(max_stack), "N", "print at most N frames a sample" },
	{ "max-blocks", 0, OPTION_UINT, AT(max_blocks), "N", "brstackinsn: only the last N blocks of code" },
	{ "inline", 0, OPTION_TRISTATE, AT(inlines), NULL, "add inlined functions to call chains (no)" },
	{ "full-source-path", 0, OPTION_FLAG, AT(shows_source_paths), NULL, "print source files with their directories" },
	{ "source-dir", 0, OPTION_TEXT, AT(sources.directory), "DIR", "srccode: a source tree to take the lines from" },
	{ "prefix", 0, OPTION_TEXT, AT(sources.prefix), "DIR", "or: put this before the recorded source paths" },
	{ "prefix-strip", 0, OPTION_UINT, AT(sources.prefix_strip), "N", "after dropping N of their directories" },
	{ "header", 0, OPTION_FLAG, AT(shows_header), NULL, "start with what the capture says of its machine" },
	{ "header-only", 0, OPTION_FLAG, AT(header_only), NULL, "print that alone" },
	{ "show-info", 'I', OPTION_FLAG, AT(shows_topology), NULL, "add CPUs, caches and memory nodes to the header" },
	{ "show-mmap-events", 0, OPTION_FLAG, AT(shows_mmaps), NULL, "print each map as it is made" },
	{ "show-task-events", 0, OPTION_FLAG, AT(shows_tasks), NULL, "print forks, execs, renames and exits" },
	{ "show-switch-events", 0, OPTION_FLAG, AT(shows_switches), NULL, "print context switches" },
	{ "show-lost-events", 0, OPTION_FLAG, AT(shows_lost), NULL, "print where records were lost" },
	{ "show-namespace-events", 0, OPTION_FLAG, AT(shows_namespaces), NULL, "print the namespaces of tasks" },
	{ "show-cgroup-events", 0, OPTION_FLAG, AT(shows_cgroups), NULL, "print each cgroup as it is made" },
	{ "show-bpf-events", 0, OPTION_FLAG, AT(shows_bpf), NULL, "print BPF programs and other code made at run time" },
	{ "show-text-poke-events", 0, OPTION_FLAG, AT(shows_pokes), NULL, "print changes to the kernel's code" },
	{ "show-round-events", 0, OPTION_FLAG, AT(shows_rounds), NULL, "print in the file's order, with the end of each round" },
	{ "switch-on", 0, OPTION_TEXT, AT(switch_on), "EVENT", "print only the samples after one of this event" },
	{ "switch-off", 0, OPTION_TEXT, AT(switch_off), "EVENT", "and stop at one of this event" },
	{ "show-on-off-events", 0, OPTION_FLAG, AT(shows_on_off), NULL, "print those two as well" },
	{ "dump-raw-trace", 'D', OPTION_FLAG, AT(dumps), NULL, "print every record, in bytes and decoded" },
	{ "dump-unsorted-raw-trace", 0, OPTION_FLAG, AT(dumps_unsorted), NULL, "the same in the file's order" },
	{ "all-cpus", 'a', OPTION_IGNORED },
	{ "demangle-kernel", 0, OPTION_IGNORED },
	{ "merge-callchains", 0, OPTION_IGNORED },
	{ "list", 'l', OPTION_UNSUPPORTED, 0, NULL, "'postperf script report' takes flamegraph, stackcollapse and gecko" },
	{ "script", 's', OPTION_UNSUPPORTED, 0, "FILE", "pipe 'postperf export --format jsonl' into your program" },
	{ "gen-script", 'g', OPTION_UNSUPPORTED, 0, "LANG", "pipe 'postperf export --format jsonl' into your program" },
	{ "Latency", 'L', OPTION_UNSUPPORTED, 0, NULL, "-F +misc gives the mode, and --filter can test a tracepoint's common_flags" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *choose_formats(struct invocation *call, const struct settings *settings,
				       struct script_format *format)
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
		format->all_fields |= chosen->fields.flags;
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
	       (settings->shows_lost ? BIT(RECORD_LOST) | BIT(RECORD_LOST_SAMPLES) : 0) |
	       (settings->shows_namespaces ? BIT(RECORD_NAMESPACES) : 0) |
	       (settings->shows_cgroups ? BIT(RECORD_CGROUP) : 0) |
	       (settings->shows_bpf ? BIT(RECORD_KSYMBOL) | BIT(RECORD_BPF_EVENT) : 0) |
	       (settings->shows_pokes ? BIT(RECORD_TEXT_POKE) : 0);
}

static struct pp_error *emit(void *context, struct bytes text)
{
	return output_write(((struct script_format *)context)->output, text.data, text.size);
}

static struct pp_error *check_settings(const struct invocation *call,
				       const struct settings *settings)
{
	if (settings->since_first && settings->since_last)
		return error_new(PP_EUSAGE, "give --reltime or --deltatime, not both");
	if (settings->sources.prefix_strip && !settings->sources.prefix)
		return error_new(PP_EUSAGE, "--prefix-strip needs --prefix");
	if (call->json && (shown_records(settings) || settings->shows_rounds || settings->dumps ||
			   settings->dumps_unsorted || settings->shows_header ||
			   settings->shows_topology || settings->header_only))
		return error_new(
			PP_EUSAGE,
			"--json prints samples only; leave out --header, -D and the --show options");
	return NULL;
}

static struct pp_error *find_switch(const struct capture *capture, const struct filter *filter,
				    const char *name, const struct perf_event **out)
{
	if (!name)
		return NULL;
	vector_for_each(event, &capture->events.all) {
		if (!event_is_called(*event, name))
			continue;
		if (*out)
			return error_new(
				PP_EUSAGE,
				"'%s' fits several events, and a switch takes one; 'postperf evlist' lists their names",
				name);
		*out = *event;
	}
	if (!*out)
		return error_new(
			PP_EUSAGE,
			"%s has no event '%s' to switch on or off at; 'postperf evlist' lists its events",
			capture->name, name);
	if (filter->events && !filter->events[(*out)->index])
		return error_new(PP_EUSAGE,
				 "-e leaves out '%s', so it would never switch; add it to -e",
				 name);
	return NULL;
}

/* Refuses the fields that need more of a recording than a field of its samples. */
static struct pp_error *check_recording(const struct script_format *format)
{
	const struct capture *capture = format->analysis->capture;

	if ((format->all_fields & FIELD_TOD) && !capture->features.wall_time)
		return error_new(
			PP_EMISMATCH,
			"%s: it does not tie its clock to the time of day, which -F tod needs; record with -k CLOCK_MONOTONIC, or see --reltime",
			capture->name);
	vector_for_each(event, &capture->events.all) {
		uint64_t kinds = (*event)->attr.branch_sample_type;

		if ((format->events[(*event)->index].fields.flags & FIELDS_OF_PATH) && kinds &&
		    !(kinds & BRANCH_ANY))
			return error_new(
				PP_EMISMATCH,
				"%s: it records only some kinds of branch, so the instructions between them are not known; record with -b, or see -F brstacksym",
				capture->name);
	}
	return NULL;
}

/* Finds what the chosen fields need. */
static struct pp_error *equip(struct script_format *format, struct sampled_code *code,
			      struct sampled_source *source)
{
	TRY(check_recording(format));
	if (format->all_fields & (FIELD_IREGS | FIELD_UREGS))
		TRY(analysis_arch(format->analysis, &format->arch));
	if (format->all_fields & FIELD_SRCCODE)
		format->source = source;
	if (!(format->all_fields & (FIELDS_OF_INSN | FIELDS_OF_PATH)))
		return NULL;
	format->code = code;
	return sampled_code_init(code, format->analysis);
}

static struct pp_error *write_text(const struct settings *settings, const struct filter *filter,
				   struct script_format *format)
{
	const struct walk walk = {
		.filter = filter,
		.wants_chains = !settings->hides_chains && (format->all_fields & FIELD_IP),
		.context = format,
		.worker_size = sizeof(struct script_worker),
		.finish_worker = script_finish_worker,
	};
	const struct walk_printer printer = {
		.print_sample = script_needs_history(format) ? script_put_sample_in_turn :
							       script_put_sample,
		.print_record = script_put_record,
		.record_types = format->shown_records,
		.emit = emit,
		.allows_passing_frames = true,
		.in_one_thread = script_needs_history(format),
		.in_file_order = settings->shows_rounds,
	};
	bool in_file_order = settings->shows_rounds || settings->dumps_unsorted;

	if (in_file_order && format->analysis->stages.count)
		return error_new(
			PP_EUSAGE,
			"intervals are paired in time order, so -e cannot name them when the lines are in the file's order");
	if (format->shows_inlines || (format->all_fields & FIELD_SRCLINE))
		TRY(analysis_find_sources(format->analysis, filter, walk.wants_chains,
					  format->shows_inlines ? SOURCE_WITH_INLINES :
								  SOURCE_LINE_ONLY));
	if (settings->dumps || settings->dumps_unsorted)
		return raw_dump_write(format, &walk, in_file_order);
	TRY(walk_printing(format->analysis, &walk, &printer));
	script_put_rounds(&format->output->text, format, UINT64_MAX);
	return NULL;
}

static struct pp_error *write_json(const struct settings *settings, const struct filter *filter,
				   const struct script_format *format)
{
	const struct sample_json_options wanted = { filter,
						    settings->max_stack,
						    settings->hides_chains,
						    format->all_fields & FIELD_SRCLINE,
						    format->shows_inlines,
						    format };

	return sample_json_write(format->analysis, &wanted, format->output);
}

static struct pp_error *put_header(struct invocation *call, const struct settings *settings,
				   const struct capture *capture)
{
	auto_topology struct topology topology = { 0 };

	if (settings->shows_topology)
		TRY(topology_read(&capture->features, capture->big_endian, &topology));
	if (topology.damaged)
		warn(&call->warnings, "%s: its %s feature is damaged, so -I shows only a part",
		     capture->name, topology.damaged);
	if (settings->shows_header || settings->header_only || settings->shows_topology)
		put_full_header(&call->output.text, capture,
				settings->shows_topology ? &topology : NULL);
	return NULL;
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	const struct settings *settings = chosen;
	auto_analysis struct analysis *analysis = NULL;
	auto_filter struct filter filter = { 0 };
	cleanup(sampled_code_deinit) struct sampled_code code = { 0 };
	cleanup(sampled_source_deinit) struct sampled_source source = { settings->sources,
									&call->warnings };
	struct script_history history = { 0 };
	struct script_format format = {
		.output = &call->output,
		.in_nanoseconds = settings->in_nanoseconds,
		.shows_inlines = settings->inlines == TRISTATE_YES,
		.shows_source_paths = settings->shows_source_paths,
		.max_stack = settings->max_stack ?: SIZE_MAX,
		.max_blocks = settings->max_blocks,
		.shown_records = shown_records(settings),
		.shows_rounds = settings->shows_rounds,
		.time_origin = settings->since_first ? SINCE_FIRST_LINE :
			       settings->since_last  ? SINCE_LAST_LINE :
						       SINCE_BOOT,
		.shows_on_off = settings->shows_on_off,
		.history = &history,
	};

	TRY(check_settings(call, settings));
	TRY(open_analysis(call, &analysis));
	format.analysis = analysis;
	TRY(put_header(call, settings, analysis->capture));
	if (settings->header_only)
		return NULL;
	if (capture_has_counts(analysis->capture) && !call->json && !settings->dumps &&
	    !settings->dumps_unsorted)
		return put_count_readings(&call->output, analysis->capture, &call->warnings);
	TRY(interval_events_add(analysis, &call->filters, &call->custom_pair, &filter));
	TRY(filter_init(&filter, &call->filters, analysis->capture));
	TRY(find_switch(analysis->capture, &filter, settings->switch_on, &format.switch_on));
	TRY(find_switch(analysis->capture, &filter, settings->switch_off, &format.switch_off));
	TRY(choose_formats(call, settings, &format));
	if (!format.shows_inlines && !(format.all_fields & (FIELD_SRCLINE | FIELD_SRCCODE)))
		analysis_expect_names_only(analysis);
	TRY(equip(&format, &code, &source));
	TRY(call->json ? write_json(settings, &filter, &format) :
			 write_text(settings, &filter, &format));
	analysis_warn(analysis);
	sampled_code_warn(&code, analysis);
	if (format.source)
		sampled_source_warn(&source);
	return NULL;
}

const struct command cmd_script = {
	.name = "script",
	.summary = "every sample in time order, with its call chain",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Prints the samples as perf script does, with names from the target's files.\n"
		"'script report flamegraph' is 'export --format flamegraph'.\n\n"
		"  postperf script -i perf.data --symfs target-root/ -F +srcline",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS |
		  TAKES_PAIRS | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
