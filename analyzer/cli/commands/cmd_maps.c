/* postperf maps: where the kernel, its modules and their sections were, and how that is known. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/views/kernel/maps_text.h"

struct maps_settings {
	bool sections;
};

static struct pp_error *run(struct invocation *call, void *own)
{
	const struct maps_settings *settings = own;
	auto_analysis struct analysis *analysis = NULL;
	cleanup(kernel_map_deinit) struct kernel_map map = { 0 };

	TRY(open_analysis(call, &analysis));
	TRY(kernel_space_describe(analysis->kernel, &map));
	if (call->json)
		put_map_json(&call->output.text, &map, settings->sections);
	else if (settings->sections)
		put_map_sections(&call->output.text, &map);
	else
		put_map_regions(&call->output.text, &map);
	return NULL;
}

static const struct option_spec options[] = {
	{ "sections", 0, OPTION_FLAG, offsetof(struct maps_settings, sections), NULL,
	  "list each module's sections instead" },
	{ 0 },
};

const struct command cmd_maps = {
	.name = "maps",
	.summary = "where the kernel and its modules were loaded",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Prints the KASLR slide and each module's range, image and build id, and says\n"
		"how each address is known.\n\n"
		"  postperf maps -i perf.data --symfs root/ --sections",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct maps_settings),
	.run = run,
};
