/* postperf bundle: a capture with just the images that it needs, in one file. */
#include "analyzer/bundle/bundle.h"
#include "analyzer/cli/open_analysis.h"

/* clang-format off */
static const struct option_spec options[] = {
	{ "symbols-only", 0, OPTION_FLAG, offsetof(struct bundle_options, symbols_only), NULL, "keep only what names need: no source lines, no annotation" },
	{ "all-modules", 0, OPTION_FLAG, offsetof(struct bundle_options, all_modules), NULL, "also keep the modules with no samples, for maps and kallsyms" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *write_output(void *output, const void *data, size_t size)
{
	return output_write(output, data, size);
}

static struct pp_error *run(struct invocation *call, void *settings)
{
	auto_analysis struct analysis *analysis = NULL;

	if (call->output.is_terminal)
		return error_new(PP_EUSAGE,
				 "a bundle is a binary file; name it with -o case.tar.zst");
	TRY(open_analysis(call, &analysis));
	TRY(bundle_make(analysis, settings, &(struct byte_sink){ write_output, &call->output }));
	analysis_warn(analysis);
	return NULL;
}

const struct command cmd_bundle = {
	.name = "bundle",
	.summary = "pack the capture with just the images that it needs",
	.usage = "[OPTION]... -o FILE [CAPTURE]",
	.description =
		"Writes a .tar.zst that gives the same results on any host, with -i alone.\n\n"
		"  postperf bundle -i perf.data --symfs target-root/ -o case.tar.zst\n"
		"  postperf report -i case.tar.zst",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES,
	.options = options,
	.settings_size = sizeof(struct bundle_options),
	.run = run,
};
