/* A probe's specification, as a point with arguments and as a range of lines. */
#include "analyzer/probe/definitions.h"
#include "analyzer/probe/name_filter.h"
#include "analyzer/probe/survey.h"
#include "analyzer/probe/target/target.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct inputs inputs = { .vmlinux = "testdata/probe/x86_64/vmlinux" };
	static const struct probe_options options = { .source_dir = "testdata/probe/src",
						      .inlines = true };
	cleanup(probe_spec_deinit) struct probe_spec point = { 0 }, range = { 0 };
	struct probe_definitions definitions = { 0 };
	auto_vector line_survey lines = { 0 };
	struct probe_target *target;
	const char *text;

	if (!succeeded(probe_target_open(&inputs, &options, NULL, 0, NULL, &target)))
		abort();
	text = arena_strndup(&target->arena, size ? (const char *)data : "", size);
	if (succeeded(probe_spec_parse(text, &target->arena, &point)))
		error_free(probe_define(target, &point, 1, &definitions));
	if (succeeded(probe_spec_parse_range(text, &target->arena, &range)))
		error_free(survey_lines(target, &range, &lines));
	if (succeeded(name_filter_check(text)))
		name_filter_takes(text, "slab_alloc");
	probe_definitions_deinit(&definitions);
	probe_target_close(target);
	return 0;
}
