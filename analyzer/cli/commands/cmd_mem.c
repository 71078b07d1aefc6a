/* postperf mem report: report in its memory mode, with the letters that perf mem gives its options.
 */
#include "analyzer/cli/memory_mode.h"
#include "analyzer/cli/views.h"

#define TRAITS (TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_FILTERS | TAKES_JSON)

#define AT(member) offsetof(struct memory_settings, member)

/* clang-format off */
static const struct option_spec options[] = {
	{ "type", 't', OPTION_LIST, AT(types), "OPERATIONS", "load, store or both; store alone has fewer columns" },
	{ "phys-data", 'p', OPTION_FLAG, AT(with_physical), NULL, "add the key phys_daddr" },
	{ "data-page-size", 0, OPTION_FLAG, AT(with_page_size), NULL, "add the key data_page_size" },
	{ "field-separator", 'x', OPTION_TEXT, AT(separator), "TEXT", "put this between columns" },
	{ "dump-raw-samples", 'D', OPTION_UNSUPPORTED, 0, NULL, "see 'postperf script -F pid,tid,ip,addr,weight,data_src,sym'" },
	{ "type-profile", 'T', OPTION_UNSUPPORTED, 0, NULL, "--sort symbol_daddr names variables and their members" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *run(struct invocation *call, void *chosen)
{
	static const char *const operations[] = { "load", "store", NULL };
	struct memory_settings *settings = chosen;

	settings->is_on = settings->counts_samples = true;
	settings->is_of_stores = settings->types.count;
	vector_for_each(type, &settings->types) {
		unsigned int is_store = 0;

		TRY(choose_word("--type", *type, operations, &is_store));
		settings->is_of_stores &= is_store;
	}
	return cmd_report.run(call, chosen);
}

static const struct command report = {
	.name = "mem report",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Sums the accesses that perf mem record sampled, each weighed by its latency. It is\n"
		"report --mem-mode -n, and takes report's options too. Without -s, the columns are\n"
		"perf's for this command, which give nearly every sample a row.\n\n"
		"  postperf mem report -i perf.data --symfs target-root/ -s symbol_daddr,mem",
	.traits = TRAITS | TAKES_WEIGHT,
	.options = options,
	.extends = &cmd_report,
	.run = run,
};

const struct command cmd_mem = {
	.name = "mem",
	.summary = "which accesses to memory were slow, as perf mem report",
	.usage = "report [OPTION]... [CAPTURE]",
	.subcommands = (const struct command *const[]){ &report, NULL },
};
