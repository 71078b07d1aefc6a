/* postperf probe: definitions of probes for a kernel or program that is not running here. */
#include "analyzer/cli/command.h"
#include "analyzer/probe/name_filter.h"
#include "analyzer/views/probe/probe_text.h"

struct settings {
	struct probe_options options;
	string_vector definitions, additions;
	const char *functions, *lines, *variables, *format, *arch, *filter;
	bool with_globals, with_ranges, is_dry_run;
};

#define FIELD(name) offsetof(struct settings, name)
#define OFFLINE \
	"postperf changes no kernel; write a script for the target with -D SPEC --format shell"

/* clang-format off */
static const struct option_spec options[] = {
	{ "definition", 'D', OPTION_REPEATED, FIELD(definitions), "SPEC", "print the definitions for SPEC; repeatable" },
	{ "add", 'a', OPTION_REPEATED, FIELD(additions), "SPEC", "the same, and say that nothing was added" },
	{ "dry-run", 'n', OPTION_FLAG, FIELD(is_dry_run), NULL, "do not say so; postperf never adds a probe" },
	{ "funcs", 'F', OPTION_OPTIONAL_TEXT, FIELD(functions), "GLOB", "list the functions that can be probed" },
	{ "line", 'L', OPTION_TEXT, FIELD(lines), "RANGE", "show the lines that can be probed" },
	{ "vars", 'V', OPTION_TEXT, FIELD(variables), "SPEC", "show the variables at a point, with their types" },
	{ "externs", 0, OPTION_FLAG, FIELD(with_globals), NULL, "with -V, show the file's global variables too" },
	{ "range", 0, OPTION_FLAG, FIELD(with_ranges), NULL, "with -V, show where each variable has a value" },
	{ "filter", 0, OPTION_TEXT, FIELD(filter), "RULE", "with -F or -V, only these names, as in 'tcp_* & !*6*'" },
	{ "module", 'm', OPTION_REPEATED, FIELD(options.modules), "FILE|NAME", "look in this module; repeatable" },
	{ "exec", 'x', OPTION_TEXT, FIELD(options.program), "FILE", "write uprobes for this program or library" },
	{ "target-path", 0, OPTION_TEXT, FIELD(options.program_path), "NAME", "with -x, the file's path on the target" },
	{ "source", 's', OPTION_TEXT, FIELD(options.source_dir), "DIR", "the source, for -L and ;PATTERN" },
	{ "source-dir", 0, OPTION_TEXT, FIELD(options.source_dir), "DIR", NULL },
	{ "format", 0, OPTION_TEXT, FIELD(format), "FORM", "tracefs (the default), cmdline, bootconfig or shell" },
	{ "inlines", 0, OPTION_FLAG, FIELD(options.inlines), NULL, "probe inlined copies too (the default; --no-inlines)" },
	{ "anchor", 0, OPTION_FLAG, FIELD(options.always_anchor), NULL, "count every site of vmlinux from _stext" },
	{ "arch", 0, OPTION_TEXT, FIELD(arch), "NAME", "the architecture, if a saved kallsyms does not show it" },
	{ "keep-going", 0, OPTION_FLAG, FIELD(options.keep_going), NULL, "only warn of a SPEC that gives no definition" },
	{ "demangle", 0, OPTION_IGNORED },
	{ "demangle-kernel", 0, OPTION_IGNORED },
	{ "del", 'd', OPTION_UNSUPPORTED, 0, "EVENT", OFFLINE },
	{ "list", 'l', OPTION_UNSUPPORTED, 0, NULL, OFFLINE },
	{ 0 },
};
/* clang-format on */

/* What a run holds. */
struct job {
	VECTOR(struct probe_spec) specs;
	struct probe_target *target;
};

static void job_deinit(struct job *job)
{
	probe_target_close(job->target);
	vector_for_each(spec, &job->specs)
		probe_spec_deinit(spec);
	vector_deinit(&job->specs);
}

static struct pp_error *add_spec(struct job *job, struct invocation *call, const char *text,
				 bool is_range)
{
	TRY(vector_push(&job->specs, (struct probe_spec){ 0 }));
	return (is_range ? probe_spec_parse_range : probe_spec_parse)(text, &call->arena,
								      vector_last(&job->specs));
}

/* As in perf, the operands are the words of one specification, or more words of the last. */
static struct pp_error *add_definition_specs(struct job *job, struct invocation *call,
					     const string_vector *texts)
{
	auto_buffer struct buffer last = { 0 };

	for (size_t i = 0; i + 1 < texts->count; i++)
		TRY(add_spec(job, call, texts->items[i], false));
	if (texts->count)
		buffer_puts(&last, *vector_last(texts));
	vector_for_each(word, &call->operands)
		buffer_printf(&last, " %s", *word);
	TRY(buffer_check(&last));
	return add_spec(job, call, buffer_string(&last), false);
}

static struct pp_error *read_specs(struct job *job, struct invocation *call,
				   const struct settings *settings)
{
	bool defines = settings->definitions.count || call->operands.count;

	if (defines + !!settings->functions + !!settings->lines + !!settings->variables != 1)
		return error_new(
			PP_EUSAGE,
			"give one of -D SPEC, -F, -L RANGE and -V SPEC; see 'postperf probe --help'");
	if (settings->filter && !settings->functions && !settings->variables)
		return error_new(PP_EUSAGE,
				 "--filter goes with -F or -V; a SPEC can hold a glob itself");
	if (settings->with_ranges && !settings->variables)
		return error_new(PP_EUSAGE, "--range goes with -V SPEC");
	if (settings->filter)
		TRY(name_filter_check(settings->filter));
	if (settings->format && (!defines || call->json))
		return error_new(PP_EUSAGE, "--format goes with -D, and not with --json");
	if (settings->options.program && settings->options.modules.count)
		return error_new(PP_EUSAGE,
				 "give a program with -x or modules with -m, and not both");
	if (settings->options.program_path && !settings->options.program)
		return error_new(PP_EUSAGE, "--target-path goes with -x FILE");
	if (defines)
		return add_definition_specs(job, call, &settings->definitions);
	if (!settings->functions)
		return add_spec(job, call, settings->lines ?: settings->variables, settings->lines);
	TRY(add_spec(job, call, *settings->functions ? settings->functions : "*", false));
	return job->specs.items->function ?
		       NULL :
		       error_new(PP_EUSAGE, "-F takes a name or a glob, such as 'vfs_*'");
}

static struct pp_error *define(struct job *job, struct invocation *call,
			       const struct probe_format *format)
{
	cleanup(probe_definitions_deinit) struct probe_definitions definitions = { 0 };

	TRY(probe_define(job->target, job->specs.items, job->specs.count, &definitions));
	if (call->json)
		return put_probe_definitions_json(&call->output.text, job->target, &definitions);
	if (!definitions.taken.count)
		return error_new(PP_ENOTFOUND, "none of the points can be probed");
	return format->put(&call->output.text, job->target, &definitions);
}

static struct pp_error *list_functions(struct job *job, struct invocation *call, const char *filter)
{
	auto_vector function_survey functions = { 0 };
	const char *glob = job->specs.items->function;
	size_t hidden;

	TRY(survey_functions(job->target, job->specs.items, filter, &functions));
	if (!functions.count)
		note(&call->warnings,
		     "no symbol matches '%s'; a function that is inlined everywhere has none, but -D finds it",
		     filter ?: glob);
	hidden = put_probe_functions(&call->output.text, call->json, &functions, call->verbosity);
	if (hidden)
		note(&call->warnings, "%zu more cannot be probed; -v lists them with the reasons",
		     hidden);
	return NULL;
}

static struct pp_error *list_lines(struct job *job, struct invocation *call)
{
	auto_vector line_survey lines = { 0 };

	TRY(survey_lines(job->target, job->specs.items, &lines));
	if (!job->target->options->source_dir)
		note(&call->warnings, "to see the text of the lines, give the source with -s");
	else if (!job->target->sources.files_found)
		warn(&call->warnings, "%s: has no %s; give the top of the source to -s",
		     job->target->options->source_dir, lines.items->file);
	put_probe_lines(&call->output.text, call->json, &lines);
	return NULL;
}

static struct pp_error *list_variables(struct job *job, struct invocation *call,
				       const struct settings *settings)
{
	cleanup(variable_survey_deinit) struct variable_survey survey = {
		.filter = settings->filter, .with_ranges = settings->with_ranges
	};

	TRY(survey_variables(job->target, job->specs.items, settings->with_globals, &survey));
	put_probe_variables(&call->output.text, call->json, job->specs.items, &survey);
	return probe_target_check(job->target);
}

static struct pp_error *run(struct invocation *call, void *data)
{
	struct settings *settings = data;
	cleanup(job_deinit) struct job job = { 0 };
	const struct probe_format *format;

	TRY(probe_format_find(settings->format ?: "tracefs", &format));
	call->inputs.arch = settings->arch;
	settings->options.at_boot = format->is_for_boot;
	settings->options.inlines &= !settings->functions; /* only symbols are listed */
	vector_for_each(spec, &settings->additions)
		TRY(vector_push(&settings->definitions, *spec));
	TRY(read_specs(&job, call, settings));
	TRY(probe_target_open(&call->inputs, &settings->options, job.specs.items, job.specs.count,
			      &call->warnings, &job.target));
	if (settings->functions)
		return list_functions(&job, call, settings->filter);
	if (settings->lines)
		return list_lines(&job, call);
	if (settings->variables)
		return list_variables(&job, call, settings);
	TRY(define(&job, call, format));
	/* To perf, a SPEC with no option is one to add. */
	if ((settings->additions.count || !settings->definitions.count) && !settings->is_dry_run &&
	    !settings->format)
		note(&call->warnings,
		     "nothing was added, since postperf changes no kernel; --format shell writes a script that adds this on the target");
	return NULL;
}

const struct command cmd_probe = {
	.name = "probe",
	.summary = "kprobes and uprobes that the target's kernel accepts",
	.usage = "[OPTION]... -D SPEC | -F [GLOB] | -L RANGE | -V SPEC",
	.description =
		"Writes lines for the target's kprobe_events, for every copy of a function, and says\n"
		"why the kernel would refuse the others. A boot image will do for -k: its BTF names the\n"
		"parameters. Lines, local variables and inlined copies need DWARF. With -x, the lines are\n"
		"for uprobe_events; under --symfs, give the path that the file has on the target.\n\n"
		"  SPEC   [GROUP:][EVENT=][MODULE:]FUNC[@FILE][+OFFSET|:LINE|%return|;PATTERN] [ARG]...\n"
		"         or FILE:LINE or FILE;PATTERN in place of the function\n"
		"  ARG    [NAME=]VAR[->MEMBER|.MEMBER|[N]]...[:TYPE][@user], $params, $vars, $retval,\n"
		"         or the kernel's own syntax; a cast is ((struct NAME *)VAR->MEMBER)->MEMBER\n"
		"  RANGE  FUNC[@FILE][:FIRST[-LAST|+COUNT]] or FILE[:FIRST[-LAST|+COUNT]]\n\n"
		"  postperf probe -k vmlinux -D 'do_sys_openat2 dfd filename:ustring how->flags'",
	.traits = TAKES_IMAGES | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .options.inlines = true },
	.run = run,
};
