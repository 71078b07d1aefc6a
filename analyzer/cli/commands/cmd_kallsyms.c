/* postperf kallsyms: the target's /proc/kallsyms, rebuilt. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/views/kernel/kallsyms_text.h"

/* Says what the listing lacks. */
static void warn_of_gaps(struct warnings *warnings, const struct kernel_map *map)
{
	const struct kernel_region *first = NULL;
	size_t missing = 0;

	if (!map->kernel.is_named_by_kallsyms && (!map->kernel.image || !map->has_slide))
		warn(warnings,
		     "the kernel's own symbols are left out: it has no %s; 'postperf doctor' "
		     "says what to supply",
		     map->kernel.image ? "address" : "image");
	vector_for_each(module, &map->modules) {
		if (!module->layout && !module->is_named_by_kallsyms && !missing++)
			first = module;
	}
	if (first)
		warn(warnings,
		     "%zu of %zu modules are left out, such as %s, for want of an image or an address; "
		     "'postperf maps' lists them",
		     missing, map->modules.count, first->object->name);
}

static struct pp_error *run(struct invocation *call, void *settings)
{
	auto_analysis struct analysis *analysis = NULL;
	cleanup(kernel_map_deinit) struct kernel_map map = { 0 };
	auto_vector kernel_symbols symbols = { 0 };

	(void)settings;
	TRY(open_analysis(call, &analysis));
	TRY(kernel_space_describe(analysis->kernel, &map));
	TRY(kernel_space_symbols(analysis->kernel, &symbols));
	if (!symbols.count)
		return error_new(
			PP_ENOTFOUND,
			"%s: no kernel symbol can be placed; supply vmlinux or vmlinuz, and the modules "
			"with --symfs or --images ('postperf doctor' says which)",
			analysis->capture->name);
	warn_of_gaps(&call->warnings, &map);
	return (call->json ? put_kallsyms_json : put_kallsyms_text)(&call->output, &symbols);
}

const struct command cmd_kallsyms = {
	.name = "kallsyms",
	.summary = "the target's /proc/kallsyms, rebuilt",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Lists every code symbol of the kernel and its modules at the address that it\n"
		"had on the target, in a form that perf and other tools accept.\n\n"
		"  postperf kallsyms -i perf.data --symfs root/ -o kallsyms",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_JSON,
	.run = run,
};
