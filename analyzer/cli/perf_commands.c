#include "analyzer/cli/perf_commands.h"

#include "analyzer/cli/command.h"
#include "formats/base/text.h"

#define ON_THE_TARGET "postperf only reads captures, so run it with perf on the target"

/* clang-format off */
static const struct {
	const char *name, *advice;
} pointers[] = {
	{ "record", ON_THE_TARGET ", and give the perf.data to 'postperf report'" },
	{ "sched record", ON_THE_TARGET ", and give the perf.data to 'postperf latency'" },
	{ "lock record", ON_THE_TARGET ", and give the perf.data to 'postperf lock contention'" },
	{ "mem record", ON_THE_TARGET ", and give the perf.data to 'postperf mem report'" },
	{ "c2c record", ON_THE_TARGET ", and give the perf.data to 'postperf c2c report'" },
	{ "trace record", ON_THE_TARGET ", and give the perf.data to 'postperf trace'" },
	{ "script record", ON_THE_TARGET ", and give the perf.data to 'postperf script'" },
	{ "script flamegraph", "it records as well; record on the target, then run 'postperf script report flamegraph'" },
	{ "script gecko", "it records as well; record on the target, then run 'postperf script report gecko'" },
	{ "stat record", ON_THE_TARGET ", and give the perf.data to 'postperf stat report'" },
	{ "top", "it needs the live machine; record there, and browse with 'postperf report --tui'" },
	{ "list", "it needs the live machine; 'postperf evlist' lists the events of a capture" },
	{ "ftrace", "it needs the live machine; 'postperf script' and 'postperf latency' read what ftrace saved" },
	{ "archive", "'postperf bundle' packs a capture with its images, and --images reads perf's archives" },
	{ "buildid-cache", "there is no cache to fill; name the files with --images, --symfs or --buildid-dir" },
	{ "inject", "captures are read as they are; for -s, see 'postperf report -e off-cpu'" },
	{ "data", "see 'postperf export', which writes JSON and the formats of other tools" },
	{ "timechart", "see 'postperf export --format perfetto'" },
	{ "kwork", "see 'postperf latency --kind irq,softirq,work'" },
	{ "kmem", "see 'postperf report -e kmem:kmalloc', which can sort by a tracepoint's fields" },
	{ "kvm", "for the time of each exit, see 'postperf latency --begin kvm:kvm_exit --end kvm:kvm_entry'" },
	{ "sched map", "see 'postperf sched timehist -V', or 'postperf export --format perfetto'" },
	{ "sched script", "see 'postperf script'" },
	{ "sched replay", "postperf runs no workload; 'postperf sched timehist' prints the switches" },
	{ "sched stats", "see 'postperf sched timehist -s'" },
	{ "lock report", "see 'postperf lock contention -l', or 'postperf latency --kind lock'" },
	{ "lock info", "see 'postperf lock contention' with -t or -l" },
	{ "lock script", "see 'postperf script'" },
	{ "config", "there is no file of settings; give options on the command line" },
	{ "check", "see 'postperf --version', and for a capture 'postperf doctor'" },
	{ "bench", ON_THE_TARGET },
	{ "daemon", ON_THE_TARGET },
	{ "iostat", ON_THE_TARGET },
	{ "test", ON_THE_TARGET },
};
/* clang-format on */

struct pp_error *perf_command_pointer(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(pointers); i++) {
		if (text_equal(name, pointers[i].name))
			return error_new(PP_EUSAGE, "'%s' is perf's alone: %s", name,
					 pointers[i].advice);
	}
	return NULL;
}

/* @words are "report", a script's name and its arguments. */
static struct pp_error *respell_report(char **words)
{
	static const struct {
		const char *script;
		char *format;
	} exports[] = { { "flamegraph", "flamegraph" },
			{ "stackcollapse", "folded" },
			{ "gecko", "firefox" } };

	for (size_t i = 0; i < ARRAY_SIZE(exports); i++) {
		if (!text_equal(words[1], exports[i].script))
			continue;
		words[0] = "--format";
		words[1] = exports[i].format;
		/* perf hands what follows "--" to the script, which needs a template that we do
		 * not. */
		for (char **from = words + 2, **to = from; (*to = *from); from++)
			to += !text_equal(*from, "--") && !text_equal(*from, "--allow-download");
		return NULL;
	}
	return error_new(
		PP_EUSAGE,
		"script report takes flamegraph, stackcollapse or gecko, not '%s'; for perf's other scripts, see 'postperf latency' and 'postperf trace', or pipe 'postperf script --json' into your program",
		words[1]);
}

struct pp_error *perf_script_as_export(char **arguments, const struct command **command)
{
	auto_buffer struct buffer name = { 0 };

	/* A last word is a capture, whatever it is called. */
	if (!arguments[0] || !arguments[1])
		return NULL;
	for (char **word = arguments; word[1]; word++) {
		/* After an option, it may be that option's value. */
		bool is_value = word > arguments && word[-1][0] == '-' && !strchr(word[-1], '=');

		if (text_equal(*word, "report") && word[1][0] != '-' && !is_value) {
			*command = &cmd_export;
			return respell_report(word);
		}
	}
	buffer_printf(&name, "script %s", *arguments);
	return perf_command_pointer(buffer_string(&name));
}
