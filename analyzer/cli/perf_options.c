#include "analyzer/cli/perf_options.h"

#include "analyzer/cli/shared_options.h"
#include "formats/target/spelling.h"

#define ADDRESS(name) &cmd_##name,

/* clang-format off */
static const struct {
	const char *names, *advice;
} nearest[] = {
	{ "Latency", "'postperf latency' measures the time between events" },
	{ "addr-range", "--symbols keeps the samples of whole functions" },
	{ "addr2line addr2line-style", "postperf reads DWARF itself, from the files of --symfs or --images" },
	{ "unwind-style", "postperf unwinds by itself, and 'postperf doctor' says why a stack stops" },
	{ "objdump xed", "postperf decodes instructions itself; see 'postperf annotate', and its -M intel" },
	{ "all-cpus", "it is for recording, which perf does on the target" },
	{ "bootconfig", "use 'postperf probe --format bootconfig'" },
	{ "call-ret-trace call-trace insn-trace itrace",
	  "postperf reads no hardware trace; 'perf inject --itrace' turns one into samples that it does read" },
	{ "graph-function stop-bt", "--max-stack cuts stacks, and 'postperf report -p REGEX' sums by a caller" },
	{ "code-with-type data-type insn-stat type-stat", "'postperf mem report' names the data that was touched" },
	{ "cycles-hist stream", "compare the output of 'postperf report --total-cycles' for each capture" },
	{ "formula order", "'postperf diff' has --compute and --period, and sorts by the change" },
	{ "debug-mode", "'postperf doctor' checks a capture, and 'postperf report --stats' counts its records" },
	{ "mem-mode", "use 'postperf mem report'" },
	{ "demangle demangle-kernel", "commands that read samples demangle every name, unless you give --no-demangle" },
	{ "dlarg dlfilter list-dlfilters", "use --filter, or pipe 'postperf export --format jsonl' into your program" },
	{ "group-sort-idx", "-e EVENT gives a table that is sorted by that event" },
	{ "guest-code guestkallsyms guestmodules guestmount guestvmlinux",
	  "a guest's code is not named; record inside the guest, and give its files to --symfs" },
	{ "ignore-callees", "'postperf report -p REGEX -s parent' sums all that lies beneath a function" },
	{ "latency parallelism", "'postperf report -s time,cpu' shows how many CPUs were busy" },
	{ "max-probes", "every site gets a definition; --no-inlines or a narrower SPEC gives fewer" },
	{ "modules", "modules are always read, from --symfs or --images" },
	{ "per-event-dump", "run it for each event, with -e EVENT -o FILE" },
	{ "pretty", "--json gives the same figures for programs" },
	{ "raw-trace trace-fields", "--json gives each field's raw value, and 'postperf report -s FIELD' sums by it" },
	{ "samples", "'postperf script --symbols NAME' prints a function's samples" },
	{ "show-kernel-path", "'postperf maps' says which file each kernel image came from" },
	{ "show-on-off-events switch-off switch-on",
	  "--time keeps a part of the capture, and 'postperf latency --begin EVENT --end EVENT' pairs events" },
	{ "show-ref-call-graph", "-e EVENT shows the call graphs of the event that has them" },
	{ "skip-empty", "events without samples are always skipped, and 'postperf evlist' lists them all" },
	{ "socket-filter", "give the socket's CPUs to --cpu; 'postperf report --header-only -I' lists them" },
	{ "stitch-lbr", "for stacks deeper than the LBR, record with --call-graph fp or dwarf" },
	{ "target-ns", "give the container's root to --symfs" },
};
/* clang-format on */

static bool takes_option(const struct command *command, const char *name)
{
	struct option_table tables[MOST_OPTION_TABLES];
	size_t count = command_option_tables(command, NULL, NULL, NULL, tables);

	for (size_t i = 0; i < count; i++) {
		for (const struct option_spec *spec = tables[i].specs; spec->name; spec++) {
			if (text_equal(spec->name, name) ||
			    (!spec->value_name && text_starts_with(name, "no-") &&
			     text_equal(spec->name, name + strlen("no-"))))
				return spec->kind != OPTION_UNSUPPORTED &&
				       spec->kind != OPTION_IGNORED;
		}
	}
	return false;
}

static void list_takers(struct buffer *out, const struct command *command, const char *name)
{
	if (command->run && takes_option(command, name))
		buffer_printf(out, "%s%s", out->size ? ", " : "", command->name);
	for (const struct command *const *sub = command->subcommands; sub && *sub; sub++)
		list_takers(out, *sub, name);
}

struct pp_error *missing_option_error(const char *name, const char *advice)
{
	static const struct command *const commands[] = { COMMANDS(ADDRESS) };
	const char *plain = text_starts_with(name, "no-") ? name + strlen("no-") : name;
	auto_buffer struct buffer takers = { 0 };

	for (size_t i = 0; !advice && *plain && i < ARRAY_SIZE(nearest); i++) {
		if (word_in(plain, nearest[i].names))
			advice = nearest[i].advice;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		list_takers(&takers, commands[i], name);
	if (takers.size)
		return error_new(PP_EUSAGE,
				 "this command has no --%s, which is an option of postperf %s%s%s",
				 name, buffer_string(&takers), advice ? "; " : "", advice ?: "");
	if (advice)
		return error_new(PP_EUSAGE, "--%s is an option of perf that postperf lacks; %s",
				 name, advice);
	return NULL;
}
