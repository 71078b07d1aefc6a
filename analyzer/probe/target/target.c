#include "analyzer/probe/target/target.h"

#include <stdarg.h>
#include <stdio.h>

#include "analyzer/image/banner.h"
#include "analyzer/kernel/loader/module_layout.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/kernel/kprobe_syntax.h"
#include "formats/kernel/saved_text.h"

#define MOST_MODULE_NAME 63
/* Up to this many, all the modules among the images are searched for inlined copies. */
#define MOST_MODULES_SEARCHED 64

typedef VECTOR(struct object *) module_objects;

struct module_scan {
	struct probe_target *target;
	const struct probe_spec *specs;
	size_t spec_count;
	module_objects wanted, others;
};

const char *probe_text(struct probe_target *target, const char *format, ...)
{
	auto_free char *text = NULL;
	const char *kept = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	if (text)
		kept = arena_strdup(&target->arena, text);
	target->lacks_memory |= !kept;
	return kept ?: "";
}

struct pp_error *probe_target_check(const struct probe_target *target)
{
	return target->lacks_memory ? error_no_memory() : NULL;
}

static struct bytes bytes_at_symbol(const struct probe_image *image, const char *name)
{
	const struct indexed_name *found = probe_image_lookup(image, name);

	return found ? image_bytes(image->image, found->symbol->addr) : (struct bytes){ 0 };
}

/* False if the kernel has no README to learn from. */
static bool learn_syntax(struct probe_target *target)
{
	const struct elf_section *constants =
		elf_section_by_name(target->kernel->image->file, ".rodata");
	const char *readme = bytes_string(bytes_at_symbol(target->kernel, "readme_msg"), 0);

	if (!readme && constants)
		readme = kprobe_find_readme(constants->data);
	if (readme)
		target->features = kprobe_features_of(readme);
	else
		detail(target->warnings,
		       "vmlinux has no tracing README; the usual syntax is assumed");
	return readme;
}

/* The kernel ignores a boot form that it lacks, so the code that reads each form must be there. */
static void learn_boot_forms(struct probe_target *target, bool has_readme)
{
	const struct probe_image *kernel = target->kernel;
	const struct indexed_name *line = probe_image_lookup(kernel, "boot_command_line");
	bool has_option = probe_image_lookup(kernel, "set_kprobe_boot_events") ||
			  probe_image_lookup(kernel, "kprobe_boot_events_buf");

	if (line && line->symbol->rank >= SYMBOL_SIZED)
		target->command_line_size = (unsigned int)line->symbol->size;
	if (has_option || probe_image_lookup(kernel, "init_kprobe_trace"))
		target->features |= KPROBE_EVENTS | (has_option ? KPROBE_COMMAND_LINE : 0);
	else if (has_readme && (target->features & KPROBE_USER_MEMORY))
		/* With no symbols of the tracer to go by: these came with Linux 5.3 and 5.10. */
		target->features |=
			KPROBE_COMMAND_LINE |
			(target->features & KPROBE_RETURN_SUFFIX ? KPROBE_BOOTCONFIG : 0);
	if (probe_image_lookup(kernel, "trace_boot_init"))
		target->features |= KPROBE_BOOTCONFIG;
}

static void mark_ambiguous(struct probe_target *target, const char *name)
{
	struct indexed_name *twin = probe_image_lookup(target->kernel, name);

	if (twin)
		twin->is_ambiguous = true;
}

/*
 * Many kernels that Clang built cut the suffixes from their own names before they compare them.
 * They never find f.llvm.1, and take it for a second f. The code that does so is often inlined,
 * so neither name is used in any kernel of Clang's.
 */
static void avoid_cut_names(struct probe_target *target, const struct symtab *table)
{
	const struct probe_image *kernel = target->kernel;
	const char *banner = bytes_string(bytes_at_symbol(kernel, "linux_banner"), 0);
	bool may_cut = banner ? strstr(banner, "clang") != NULL :
				probe_image_has_text(kernel, ".rodata", "clang version");

	may_cut |= probe_image_lookup(kernel, "cleanup_symbol_name") != NULL;
	vector_for_each(symbol, &table->symbols) {
		const char *name = symbol->name, *suffix = *name ? strpbrk(name + 1, ".$") : NULL;

		if (!suffix || !(may_cut || strstr(suffix, ".llvm.")))
			continue;
		mark_ambiguous(target, name);
		mark_ambiguous(target, probe_text(target, "%.*s", (int)(suffix - name), name));
	}
}

/* Without CONFIG_KALLSYMS_ALL, kallsyms has about as many names as there are in the code. */
static bool kallsyms_has_data(const struct probe_image *kernel)
{
	struct bytes count = bytes_at_symbol(kernel, "kallsyms_num_syms");
	size_t in_code = kernel->image->symbols.symbols.count;
	size_t in_data = kernel->names.table.count - MIN(in_code, kernel->names.table.count);

	if (count.size < sizeof(uint32_t))
		return !probe_image_lookup(kernel, "kallsyms_lookup_name");
	return load_u32(count.data, kernel->image->big_endian) > in_code + in_data / 4;
}

static struct pp_error *open_kernel(struct probe_target *target, const struct inputs *inputs)
{
	struct object *object;
	struct image *image;

	TRY(bare_target_object(&target->files, NULL, NULL, &object));
	TRY(locator_image(target->files.locator, object, &image));
	if (!image && inputs->vmlinux)
		return error_new(PP_EUNSUPPORTED, "%s: cannot be used as a vmlinux",
				 inputs->vmlinux);
	if (!image)
		return NULL;
	TRY(probe_image_create(target, image, NULL, &target->kernel));
	target->rules = target->kernel->rules;
	target->release = release_in_banner(&target->arena, image);
	target->lists_data = kallsyms_has_data(target->kernel);
	learn_boot_forms(target, learn_syntax(target));
	avoid_cut_names(target, &image->symbols);
	avoid_cut_names(target, target->kernel->data_symbols);
	return NULL;
}

static bool is_for_other_release(const struct elf_file *module, const char *release)
{
	return release && module_info(module, "vermagic") &&
	       !module_is_for_release(module, release);
}

static struct probe_image *find_module(struct probe_target *target, const char *name)
{
	name = module_name_of(&target->arena, name);
	target->lacks_memory |= !name;
	vector_for_each(module, &target->modules) {
		if (name && text_equal((*module)->module, name))
			return *module;
	}
	return NULL;
}

static struct pp_error *add_module(struct probe_target *target, struct image *image,
				   const char *path)
{
	const char *name, *magic;
	struct probe_image *module;

	if (!image->file || image->file->type != ET_REL)
		return error_new(PP_EUSAGE, "%s: is not a kernel module; give a vmlinux with -k",
				 path);
	name = module_name_of(&target->arena, module_info(image->file, "name") ?: path);
	magic = module_info(image->file, "vermagic");
	if (!name)
		return error_no_memory();
	if (!kprobe_name_is_legal(probe_text(target, "_%s", name), MOST_MODULE_NAME + 1, false))
		return error_new(PP_EUNSUPPORTED,
				 "%s: a definition cannot name a module that is called '%s'", path,
				 name);
	if (target->rules && target->rules != image->arch->probes)
		return error_new(
			PP_EMISMATCH,
			"%s: is for %s, unlike the other images; supply those of one machine", path,
			image->arch->name);
	/* A second copy would repeat every probe. */
	module = find_module(target, name);
	if (module && !build_id_equal(&module->image->build_id, &image->build_id))
		warn(target->warnings,
		     "%s: two builds were given, and the first is used; give only the one that the target loads",
		     name);
	if (module)
		return NULL;
	if (is_for_other_release(image->file, target->release))
		warn(target->warnings,
		     "%s: was built for Linux %.*s, not %s; supply the module that the target loads",
		     name, (int)strcspn(magic, " "), magic, target->release);
	if (!target->release && magic)
		target->release = probe_text(target, "%.*s", (int)strcspn(magic, " "), magic);
	TRY(vector_reserve(&target->modules, target->modules.count + 1));
	TRY(probe_image_create(target, image, name, &module));
	target->modules.items[target->modules.count++] = module;
	target->rules = module->rules;
	return NULL;
}

static struct pp_error *open_module(struct probe_target *target, const char *wanted)
{
	struct object *object;
	struct image *image;

	if (strpbrk(wanted, "/.")) {
		TRY(locator_open_path(target->files.locator, wanted, &image));
	} else if (!find_module(target, wanted)) {
		TRY(bare_target_object(&target->files, wanted, NULL, &object));
		TRY(locator_image(target->files.locator, object, &image));
	} else {
		return NULL;
	}
	if (!image)
		return error_new(PP_ENOTFOUND,
				 "module %s is not among the images; give its .ko file to -m, "
				 "or its directory to --images",
				 wanted);
	return add_module(target, image, wanted);
}

/* Notes the names that the module shares with vmlinux. Says whether it has a wanted function. */
static bool scan_symbols(struct module_scan *scan, struct elf_file *file)
{
	struct elf_table symbols = elf_table_open(file, elf_section_by_type(file, SHT_SYMTAB));
	struct elf_symbol symbol;
	bool is_wanted = false;

	for (size_t i = 1; elf_symbol_read(&symbols, i, &symbol); i++) {
		bool is_code = symbol.section && elf_section_is_code(symbol.section);

		if (!symbol.section || symbol.type == STT_SECTION ||
		    symbol_name_is_internal(symbol.name))
			continue;
		if (is_code || scan->target->lists_data)
			mark_ambiguous(scan->target, symbol.name);
		for (size_t j = 0; is_code && !is_wanted && j < scan->spec_count; j++) {
			const struct probe_spec *spec = &scan->specs[j];

			is_wanted = spec->function && !spec->module &&
				    symbol_name_matches(symbol.name, spec->function);
		}
	}
	return is_wanted;
}

static struct pp_error *visit_module(void *context, const char *name, struct elf_file *file)
{
	struct module_scan *scan = context;
	struct probe_target *target = scan->target;
	struct object *object;
	bool is_wanted;

	if ((target->kernel && file->machine != target->kernel->image->file->machine) ||
	    is_for_other_release(file, target->release))
		return NULL;
	target->knows_modules = true;
	is_wanted = scan_symbols(scan, file);
	if (target->named_modules || find_module(target, name))
		return NULL;
	if (!is_wanted && (!target->kernel || ++target->unopened_modules > MOST_MODULES_SEARCHED))
		return NULL;
	TRY(bare_target_object(&target->files, name, &file->build_id, &object));
	return vector_push(is_wanted ? &scan->wanted : &scan->others, object);
}

static struct pp_error *scan_modules(struct module_scan *scan)
{
	struct probe_target *target = scan->target;

	vector_for_each(module, &target->modules)
		scan_symbols(scan, (*module)->image->symbol_file);
	TRY(locator_each_module(target->files.locator, visit_module, scan));
	if (target->options->inlines && target->unopened_modules <= MOST_MODULES_SEARCHED) {
		target->unopened_modules = 0;
		vector_for_each(object, &scan->others)
			TRY(vector_push(&scan->wanted, *object));
	}
	vector_for_each(object, &scan->wanted) {
		struct image *image;

		TRY(locator_image(target->files.locator, *object, &image));
		if (image && image->symbols.symbols.count)
			TRY(add_module(target, image, (*object)->path));
	}
	return NULL;
}

/* A saved kallsyms knows the loaded modules, also those that are not among the images. */
static struct pp_error *read_kallsyms(struct probe_target *target)
{
	cleanup(saved_text_deinit) struct saved_text kallsyms = { 0 };
	struct saved_contents file;

	TRY(locator_saved_file(target->files.locator, SAVED_KALLSYMS, 0, &file));
	if (!file.was_named)
		return NULL;
	TRY(saved_text_parse(file.bytes, FORMAT_KALLSYMS, file.name, &kallsyms));
	saved_text_warn(&kallsyms, file.name, target->warnings);
	target->knows_modules = !kallsyms.lost_marker && !kallsyms.damaged_lines;
	vector_for_each(entry, &kallsyms.entries) {
		if (*entry->module)
			mark_ambiguous(target, entry->name);
	}
	return NULL;
}

static struct pp_error *open_images(struct module_scan *scan, const struct inputs *inputs)
{
	struct probe_target *target = scan->target;

	TRY(bare_target_open(&target->files, inputs, target->warnings));
	locator_expect_any_module(target->files.locator);
	TRY(open_kernel(target, inputs));
	vector_for_each(module, &target->options->modules)
		TRY(open_module(target, *module));
	target->named_modules = target->modules.count;
	for (size_t i = 0; i < scan->spec_count; i++) {
		if (scan->specs[i].module)
			TRY(open_module(target, scan->specs[i].module));
	}
	TRY(scan_modules(scan));
	if (inputs->kallsyms)
		TRY(read_kallsyms(target));
	if (!target->kernel && target->release && strverscmp(target->release, "5.3") >= 0)
		target->features |= KPROBE_COMMAND_LINE;
	if (target->rules) {
		target->command_line_size =
			target->command_line_size ?: target->rules->command_line_size;
		return probe_target_check(target);
	}
	if (inputs->images.count || inputs->symfs || inputs->buildid_dir)
		return error_new(PP_ENOTFOUND,
				 "the images have no vmlinux, and no module with that function; "
				 "give the vmlinux with -k");
	return error_new(PP_EUSAGE,
			 "no kernel to probe: give its vmlinux with -k, or a module with -m");
}

struct pp_error *probe_target_open(const struct inputs *inputs, const struct probe_options *options,
				   const struct probe_spec *specs, size_t spec_count,
				   struct warnings *warnings, struct probe_target **out)
{
	struct probe_target *target = calloc(1, sizeof(*target));
	struct module_scan scan = { target, specs, spec_count };
	struct pp_error *error;

	if (!target)
		return error_no_memory();
	*target = (struct probe_target){ options, warnings, .features = KPROBE_USUAL_FEATURES };
	target->sources.directory = options->source_dir;
	error = open_images(&scan, inputs);
	vector_deinit(&scan.wanted);
	vector_deinit(&scan.others);
	if (error)
		probe_target_close(target);
	else
		*out = target;
	return error;
}

void probe_target_close(struct probe_target *target)
{
	if (!target)
		return;
	vector_for_each(module, &target->modules)
		probe_image_destroy(*module);
	vector_deinit(&target->modules);
	probe_image_destroy(target->kernel);
	bare_target_close(&target->files);
	source_tree_deinit(&target->sources);
	arena_deinit(&target->arena);
	free(target);
}

struct pp_error *probe_target_images(struct probe_target *target, const struct probe_spec *spec,
				     bool is_fallback, probe_images *out)
{
	size_t module_count = target->named_modules ?: target->modules.count;

	out->count = 0;
	if (spec->module) {
		struct probe_image *module = find_module(target, spec->module);

		return module && !is_fallback ? vector_push(out, module) : NULL;
	}
	if (target->kernel && is_fallback == (target->named_modules > 0))
		TRY(vector_push(out, target->kernel));
	for (size_t i = 0; !is_fallback && i < module_count; i++)
		TRY(vector_push(out, target->modules.items[i]));
	return NULL;
}
