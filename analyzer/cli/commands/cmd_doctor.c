/* postperf doctor: why names are missing, and what to ask the sender for. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/views/doctor/doctor_text.h"
#include "analyzer/views/doctor/fetch_script.h"

struct settings {
	bool prints_script;
};

/* clang-format off */
static const struct option_spec options[] = {
	{ "fetch-script", 0, OPTION_FLAG, offsetof(struct settings, prints_script), NULL,
	  "print a shell script that fetches the missing\n"
	  "images with debuginfod-find" },
	{ 0 },
};
/* clang-format on */

static struct pp_error *run(struct invocation *call, void *chosen)
{
	const struct settings *settings = chosen;
	auto_analysis struct analysis *analysis = NULL;
	cleanup(diagnosis_deinit) struct diagnosis diagnosis = { 0 };
	size_t lacking = 0;

	if (settings->prints_script && call->json)
		return error_new(PP_EUSAGE, "--fetch-script and --json exclude each other");
	TRY(open_analysis(call, &analysis));
	TRY(diagnose(analysis, NULL, &diagnosis));
	if (settings->prints_script)
		put_fetch_script(&call->output.text, &diagnosis);
	else
		(call->json ? put_diagnosis_json : put_diagnosis_text)(&call->output.text,
								       &diagnosis);
	vector_for_each(finding, &diagnosis.images)
		lacking += image_status_lacks_names(finding->status);
	if (lacking)
		warn(&call->warnings, "%s: names are missing in %zu of its %zu images",
		     analysis->capture->name, lacking, diagnosis.images.count);
	return NULL;
}

const struct command cmd_doctor = {
	.name = "doctor",
	.summary = "why names are missing, and what to ask the sender for",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Says what is wrong with the recording, and for each image with samples: its share,\n"
		"the build id wanted, the files used, each candidate refused and why, and how to get\n"
		"what is missing.\n\n"
		"  postperf doctor -i perf.data --images downloads/",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
