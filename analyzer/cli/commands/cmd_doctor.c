/* postperf doctor: why names are missing, and what to ask the sender for. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/views/doctor/doctor_text.h"

static struct pp_error *run(struct invocation *call, void *settings)
{
	auto_analysis struct analysis *analysis = NULL;
	cleanup(diagnosis_deinit) struct diagnosis diagnosis = { 0 };
	size_t lacking = 0;

	(void)settings;
	TRY(open_analysis(call, &analysis));
	TRY(diagnose(analysis, &diagnosis));
	(call->json ? put_diagnosis_json : put_diagnosis_text)(&call->output.text, &diagnosis);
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
	.run = run,
};
