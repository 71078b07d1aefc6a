/* postperf buildid-list: the build ids that a capture asks for. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/doctor/build_id_list.h"
#include "formats/base/json.h"

struct settings {
	bool sampled_only, kernel_only;
};

/* clang-format off */
static const struct option_spec options[] = {
	{ "with-hits", 'H', OPTION_FLAG, offsetof(struct settings, sampled_only), NULL, "only the images that samples fall in" },
	{ "kernel", 'k', OPTION_FLAG, offsetof(struct settings, kernel_only), NULL, "only the id of the recorded kernel" },
	{ "kernel-maps", 0, OPTION_UNSUPPORTED, 0, NULL, "see 'postperf maps'" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *keep_kernel(build_id_rows *rows, const char *capture_name)
{
	vector_for_each(row, rows) {
		if (row->is_kernel && row->build_id.size) {
			rows->items[0] = *row;
			rows->count = 1;
			return NULL;
		}
	}
	return error_new(
		PP_ENOTFOUND,
		"%s: has no build id for the kernel; run 'perf buildid-list -k' on the target",
		capture_name);
}

static void put_json(struct buffer *out, const build_id_rows *rows)
{
	struct json json = json_begin_document(out, 2);

	json_begin_array(&json, "images");
	vector_for_each(row, rows) {
		json_begin_object(&json, NULL);
		json_string(&json, "build_id",
			    row->build_id.size ? build_id_text(&row->build_id).hex : NULL);
		json_string(&json, "path", row->path);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}

static struct pp_error *run(struct invocation *call, void *chosen)
{
	auto_analysis struct analysis *analysis = NULL;
	auto_vector build_id_rows rows = { 0 };
	const struct settings *settings = chosen;
	struct buffer *out = &call->output.text;

	TRY(open_analysis(call, &analysis));
	TRY(list_build_ids(analysis, settings->sampled_only, &rows));
	if (settings->kernel_only)
		TRY(keep_kernel(&rows, analysis->capture->name));
	if (call->json) {
		put_json(out, &rows);
		return NULL;
	}
	vector_for_each(row, &rows) {
		if (settings->kernel_only) {
			buffer_puts(out, build_id_text(&row->build_id).hex);
		} else {
			buffer_printf(out, "%-*s ", 2 * BUILD_ID_MAX,
				      build_id_text(&row->build_id).hex);
			buffer_put_safe(out, row->path);
		}
		buffer_putc(out, '\n');
	}
	return NULL;
}

const struct command cmd_buildid_list = {
	.name = "buildid-list",
	.summary = "the build ids that the capture asks for",
	.usage = "[OPTION]... [CAPTURE]",
	.description = "Lists each build id with its recorded path, as perf buildid-list does.\n\n"
		       "  postperf buildid-list -H -i perf.data",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
