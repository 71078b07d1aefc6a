/* postperf kallsyms: the target's /proc/kallsyms, rebuilt. */
#include "analyzer/cli/open_analysis.h"
#include "analyzer/kernel/space/kernel_map.h"
#include "formats/base/json.h"

static struct pp_error *print_text(struct output *output, const kernel_symbols *symbols)
{
	size_t width = vector_last(symbols)->addr >> 32 ? 16 : 8;
	struct buffer *out = &output->text;

	vector_for_each(symbol, symbols) {
		buffer_put_hex(out, symbol->addr, width, '0');
		buffer_putc(out, ' ');
		buffer_putc(out, symbol->type);
		buffer_putc(out, ' ');
		buffer_put_safe(out, symbol->name);
		if (symbol->module) {
			buffer_puts(out, "\t[");
			buffer_put_safe(out, symbol->module);
			buffer_putc(out, ']');
		}
		buffer_putc(out, '\n');
		TRY(output_drain(output));
	}
	return NULL;
}

static struct pp_error *print_json(struct output *output, const kernel_symbols *symbols)
{
	struct json json = json_begin_document(&output->text, 2);

	json_begin_array(&json, "symbols");
	vector_for_each(symbol, symbols) {
		json_begin_object(&json, NULL);
		json_address(&json, "address", symbol->addr);
		json_string(&json, "type", (char[]){ symbol->type, 0 });
		json_string(&json, "name", symbol->name);
		json_string(&json, "module", symbol->module);
		json_bool(&json, "inferred", symbol->is_inferred);
		json_end_object(&json);
		TRY(output_drain(output));
	}
	json_end_array(&json);
	json_end_object(&json);
	return NULL;
}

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
			"%s: no kernel symbol can be placed; supply vmlinux and the modules "
			"with --symfs or --images ('postperf doctor' says which)",
			analysis->capture->name);
	warn_of_gaps(&call->warnings, &map);
	return (call->json ? print_json : print_text)(&call->output, &symbols);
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
