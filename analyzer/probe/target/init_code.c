#include "analyzer/probe/target/init_code.h"

#include "analyzer/probe/target/target.h"

bool is_init_code(const struct probe_image *image, uint64_t addr)
{
	const struct elf_section *section = probe_image_section_at(image, addr);

	if (image->program)
		return false;
	return probe_image_is_between(image, addr, "_sinittext", "_einittext") ||
	       (section && elf_section_is_code(section) &&
		text_starts_with(section->name, ".init"));
}

/* The level of the initcall that the symbol @entry lists, if that is @function; else NULL. */
static const char *initcall_level(const char *entry, const char *function)
{
	static const char *const levels[] = { "early", "0",  "1", "1s", "2", "2s",
					      "3",     "3s", "4", "4s", "5", "con" };
	const char *rest =
		text_starts_with(entry, "__initcall_") ? entry + strlen("__initcall_") : NULL;
	const char *name = rest ? strstr(rest, function) : NULL;

	/* __initcall_NAME4, or __initcall__kmod_FILE__ID_LINE_NAME4 */
	if (!name || name[-1] != '_' || (name != rest && !strchr("0123456789", name[-2])))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		if (text_equal(name + strlen(function), levels[i]))
			return levels[i];
	}
	return NULL;
}

/* The address of the entry for @function in the table of initcalls, which run in order; or 0. */
static uint64_t initcall_entry(const struct probe_image *kernel, const char *function)
{
	const struct symtab *tables[] = { kernel->data_symbols, &kernel->image->symbols };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		vector_for_each(symbol, &tables[i]->symbols) {
			const char *level = initcall_level(symbol->name, function);

			if (level)
				return text_equal(level, "con") ? 1 : symbol->addr;
		}
	}
	return 0;
}

const char *init_code_why_too_late(const struct probe_image *kernel, uint64_t addr)
{
	const struct symbol *symbol = symtab_function_at(&kernel->image->symbols, addr);
	const char *name = symbol ? symbol->name : "";
	uint64_t entry = *name ? initcall_entry(kernel, name) : 0;

	if (text_equal(name, "start_kernel") || text_equal(name, "setup_arch") ||
	    probe_image_lookup(kernel, probe_text(kernel->target, "__setup_str_%s", name)) ||
	    (entry && entry <= initcall_entry(kernel, "init_kprobe_trace_early")))
		return "in init code that has already run when the kernel makes its boot probes";
	return NULL;
}
