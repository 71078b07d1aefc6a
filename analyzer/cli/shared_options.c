#include "analyzer/cli/shared_options.h"

#define CALL(member) offsetof(struct invocation, member)
#define GENERAL(member) offsetof(struct general_options, member)

/* clang-format off */
/* The first names the capture, and the rest may be defaults. */
static const struct option_spec capture_options[] = {
	{ "input", 'i', OPTION_TEXT, CALL(capture), "FILE", "perf.data (default), trace.dat, ftrace's text, an archive or -" },
	{ "arch", 0, OPTION_TEXT, CALL(inputs.arch), "NAME", "the architecture, if the capture does not say" },
	{ "kaslr-offset", 0, OPTION_U64, CALL(inputs.kaslr_offset), "N", "the kernel's slide, instead of inferring it" },
	{ "no-infer", 0, OPTION_FLAG, CALL(inputs.no_infer), NULL, "never work out addresses from the samples" },
	{ "no-rewind", 0, OPTION_FLAG, CALL(inputs.no_rewind), NULL, "leave PEBS samples as recorded" },
	{ "no-demangle", 0, OPTION_FLAG, CALL(inputs.no_demangle), NULL, "keep C++, Rust and OCaml names mangled" },
	{ 0 },
};

static const struct option_spec image_options[] = {
	{ "symfs", 0, OPTION_TEXT, CALL(inputs.symfs), "DIR", "the target's root file system" },
	{ "images", 0, OPTION_REPEATED, CALL(inputs.images), "PATH", "a file, directory, package, archive or container image; repeatable" },
	{ "vmlinux", 'k', OPTION_TEXT, CALL(inputs.vmlinux), "FILE", "the target's vmlinux, or a boot image such as vmlinuz" },
	{ "kallsyms", 0, OPTION_TEXT, CALL(inputs.kallsyms), "FILE", "the target's /proc/kallsyms, or its System.map" },
	{ "buildid-dir", 0, OPTION_TEXT, CALL(inputs.buildid_dir), "DIR", "a build-id store, as perf's ~/.debug" },
	{ "proc-modules", 0, OPTION_TEXT, CALL(inputs.proc_modules), "FILE", "the target's /proc/modules" },
	{ "proc-sections", 0, OPTION_TEXT, CALL(inputs.proc_sections), "FILE", "the section addresses of its modules" },
	{ "ignore-vmlinux", 0, OPTION_FLAG, CALL(inputs.ignore_vmlinux), NULL, "use the capture's kcore and kallsyms alone" },
	{ "cache", 0, OPTION_TEXT, CALL(inputs.cache_dir), "DIR", "keep what is unpacked from archives here" },
	{ 0 },
};

static const struct option_spec filter_options[] = {
	{ "comms", 'c', OPTION_LIST, CALL(filters.comms), "LIST", "only these commands" },
	{ "pid", 0, OPTION_LIST, CALL(filters.pids), "LIST", "only these processes" },
	{ "tid", 0, OPTION_LIST, CALL(filters.tids), "LIST", "only these threads" },
	{ "cpu", 'C', OPTION_LIST, CALL(filters.cpus), "LIST", "only these CPUs, as in 0,2-3" },
	{ "cgroup", 0, OPTION_LIST, CALL(filters.cgroups), "LIST", "only these cgroups and those under them; globs work" },
	{ "dsos", 'd', OPTION_LIST, CALL(filters.dsos), "LIST", "only samples in these images" },
	{ "symbols", 'S', OPTION_LIST, CALL(filters.symbols), "LIST", "only samples in these functions" },
	{ "time", 0, OPTION_TEXT, CALL(filters.time), "RANGES", "only START,STOP in seconds, or 10%/2, or 0%-10%" },
	{ "event", 'e', OPTION_REPEATED, CALL(filters.events), "LIST", "only these events; globs and short names work" },
	{ "filter", 0, OPTION_REPEATED, CALL(filters.conditions), "EXPR", "only events whose fields fit, as in 'bytes_req > 4096'" },
	{ 0 },
};

static const struct option_spec weight_options[] = {
	{ "weight", 0, OPTION_TEXT, CALL(filters.weight), "BY", "count samples, period, a tracepoint's field, or\nthe latency of each access to memory" },
	{ 0 },
};

static const struct option_spec pair_options[] = {
	{ "begin", 0, OPTION_TEXT, CALL(custom_pair.begin), "EVENT", "the event that begins one" },
	{ "end", 0, OPTION_TEXT, CALL(custom_pair.end), "EVENT", "the event that ends it" },
	{ "key", 0, OPTION_LIST, CALL(custom_pair.keys), "FIELDS", "what the two have in common: fields, A=B,\ntid, tgid, cpu or none (tid)" },
	{ 0 },
};

static const struct option_spec json_options[] = {
	{ "json", 0, OPTION_FLAG, CALL(json), NULL, "print JSON" },
	{ 0 },
};

static const struct option_spec run_options[] = {
	{ "jobs", 'j', OPTION_UINT, CALL(inputs.threads), "N", "threads to use (all)" },
	{ "quiet", 'q', OPTION_FLAG, CALL(quiet), NULL, "no warnings, notes or progress" },
	{ "verbose", 'v', OPTION_COUNT, CALL(verbosity), NULL, "say more on stderr" },
	{ "force", 'f', OPTION_IGNORED, 0, NULL, NULL },
	{ "stdio", 0, OPTION_IGNORED, 0, NULL, NULL },
	{ "stdio2", 0, OPTION_IGNORED, 0, NULL, NULL },
	{ 0 },
};

static const struct option_spec general_options[] = {
	{ "output", 'o', OPTION_TEXT, GENERAL(output_path), "FILE", "write the results here, whole or not at all" },
	{ "color", 0, OPTION_OPTIONAL_TEXT, GENERAL(color), "WHEN", "auto, always or never" },
	{ "stdio-color", 0, OPTION_OPTIONAL_TEXT, GENERAL(color), "WHEN", NULL },
	{ "no-pager", 0, OPTION_FLAG, GENERAL(no_pager), NULL, "never send long results through $PAGER" },
	{ "strict", 0, OPTION_FLAG, GENERAL(strict), NULL, "exit with 3 if there is a warning" },
	{ "help", 'h', OPTION_FLAG, GENERAL(help), NULL, "show this text" },
	{ 0 },
};

/* These may be defaults too. A command that takes one has it in another table. */
static const struct option_spec other_defaults[] = {
	{ "source-dir", 0, OPTION_TEXT, 0, "DIR" },
	{ "prefix", 0, OPTION_TEXT, 0, "DIR" },
	{ "prefix-strip", 0, OPTION_UINT, 0, "N" },
	{ "jobs", 'j', OPTION_UINT, 0, "N" },
	{ "no-pager", 0, OPTION_FLAG },
	{ 0 },
};
/* clang-format on */

size_t default_option_tables(struct option_table *tables)
{
	tables[0] = (struct option_table){ .specs = image_options };
	tables[1] = (struct option_table){ .specs = capture_options + 1 };
	tables[2] = (struct option_table){ .specs = other_defaults };
	return 3;
}

size_t command_option_tables(const struct command *command, void *settings, struct invocation *call,
			     struct general_options *general, struct option_table *tables)
{
	size_t count = 0;

	if (command->options)
		tables[count++] = (struct option_table){ "Options", command->options, settings };
	if (command->extends)
		tables[count++] =
			(struct option_table){ NULL, command->extends->options, settings };
	if (command->traits & TAKES_WEIGHT)
		tables[count++] = (struct option_table){ NULL, weight_options, call };
	if (command->traits & TAKES_CAPTURE)
		tables[count++] = (struct option_table){ "The capture", capture_options, call };
	if (command->traits & TAKES_IMAGES)
		tables[count++] =
			(struct option_table){ "The target's files", image_options, call };
	if (command->traits & TAKES_FILTERS)
		tables[count++] = (struct option_table){ "Filters", filter_options, call };
	if (command->traits & TAKES_PAIRS)
		tables[count++] =
			(struct option_table){ "Intervals of your own (the event latency:custom)",
					       pair_options, call };
	tables[count++] = (struct option_table){ "General", run_options, call };
	if (command->traits & TAKES_JSON)
		tables[count++] = (struct option_table){ NULL, json_options, call };
	tables[count++] = (struct option_table){ NULL, general_options, general };
	return count;
}
