#include "analyzer/probe/target/target.h"

#include <stdarg.h>
#include <stdio.h>

#include "analyzer/architectures.h"
#include "analyzer/image/banner.h"
#include "analyzer/probe/target/modules.h"
#include "analyzer/probe/target/program.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/kernel/kprobe_syntax.h"
#include "formats/kernel/saved_text.h"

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
	const char *readme = bytes_string(bytes_at_symbol(target->kernel, "readme_msg"), 0);

	if (!readme)
		readme = kprobe_find_readme(probe_image_constants(target->kernel));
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

	if (line && line->symbol->rank >= SYMBOL_SIZED && !kernel->is_from_kallsyms)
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

void probe_target_mark_ambiguous(struct probe_target *target, const char *name)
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
	bool may_cut =
		target->is_by_clang || probe_image_lookup(target->kernel, "cleanup_symbol_name");

	vector_for_each(symbol, &table->symbols) {
		const char *name = symbol->name, *suffix = *name ? strpbrk(name + 1, ".$") : NULL;

		if (!suffix || !(may_cut || strstr(suffix, ".llvm.")))
			continue;
		probe_target_mark_ambiguous(target, name);
		probe_target_mark_ambiguous(target,
					    probe_text(target, "%.*s", (int)(suffix - name), name));
	}
}

/* Without CONFIG_KALLSYMS_ALL, kallsyms has about as many names as there are in the code. */
static bool kallsyms_has_data(const struct probe_image *kernel)
{
	struct bytes count = bytes_at_symbol(kernel, "kallsyms_num_syms");
	size_t in_code = kernel->image->symbols.symbols.count;
	size_t in_data = kernel->names.table.count - MIN(in_code, kernel->names.table.count);

	if (count.size < sizeof(uint32_t) && kernel->is_from_kallsyms)
		return probe_image_lookup(kernel, "init_task");
	if (count.size < sizeof(uint32_t))
		return !probe_image_lookup(kernel, "kallsyms_lookup_name");
	return load_u32(count.data, kernel->image->big_endian) > in_code + in_data / 4;
}

static bool is_by_clang(const struct probe_image *kernel)
{
	const char *banner = bytes_string(bytes_at_symbol(kernel, "linux_banner"), 0);

	return banner ? strstr(banner, "clang") != NULL :
			probe_image_has_text(kernel, "clang version");
}

static void learn_from_kernel(struct probe_target *target)
{
	struct probe_image *kernel = target->kernel;

	target->rules = kernel->rules;
	target->is_by_clang = is_by_clang(kernel);
	learn_boot_forms(target, learn_syntax(target));
	avoid_cut_names(target, &kernel->image->symbols);
	avoid_cut_names(target, kernel->data_symbols);
}

static struct pp_error *open_kernel(struct probe_target *target, const struct inputs *inputs)
{
	bool has_rivals = false;
	struct object *object;
	struct image *image;

	TRY(bare_target_object(&target->files, NULL, NULL, &object));
	TRY(locator_image(target->files.locator, object, &image));
	if (!image && inputs->vmlinux && !inputs->ignore_vmlinux)
		return error_new(PP_EUNSUPPORTED, "%s: cannot be used as a vmlinux",
				 inputs->vmlinux);
	if (!image)
		return NULL;
	if (!inputs->vmlinux)
		TRY(locator_has_rival_builds(target->files.locator, object, &has_rivals));
	if (has_rivals)
		return error_new(PP_EMISMATCH, "the images have several builds of the kernel; "
					       "give the one that the target runs with -k");
	TRY(probe_image_create(target, image, NULL, &target->kernel));
	target->release = release_in_banner(&target->arena, image);
	target->lists_data = kallsyms_has_data(target->kernel);
	learn_from_kernel(target);
	return NULL;
}

static struct pp_error *open_saved_kernel(struct probe_target *target, const struct inputs *inputs,
					  const struct saved_contents *file)
{
	const struct arch *arch =
		inputs->arch ? arch_by_name(inputs->arch) : saved_symbols_arch(&target->kallsyms);

	if (!arch && inputs->arch)
		return error_new(PP_EUSAGE, "--arch %s: give a name as uname -m prints it",
				 inputs->arch);
	/* A module's file may yet say what it is for. */
	if (!arch && (target->options->modules.count || inputs->images.count || inputs->symfs))
		return NULL;
	if (!arch)
		return error_new(PP_EUSAGE,
				 "%s: does not show which architecture it is from; name that with "
				 "--arch, such as x86_64, or give the kernel with -k",
				 file->name);
	TRY(probe_image_from_kallsyms(target, arch, NULL, &target->kernel));
	/* A System.map has the variables whether or not the kernel keeps them. */
	target->lists_data =
		target->knows_modules && probe_image_lookup(target->kernel, "init_task");
	learn_from_kernel(target);
	return NULL;
}

/* A saved kallsyms knows the loaded modules, also those that are not among the images. */
static struct pp_error *read_kallsyms(struct probe_target *target, const struct inputs *inputs)
{
	struct saved_text *kallsyms = &target->kallsyms;
	struct saved_contents file;

	TRY(locator_saved_file(target->files.locator, SAVED_KALLSYMS, 0, &file));
	if (!file.was_named)
		return NULL;
	TRY(saved_text_parse(file.bytes, FORMAT_KALLSYMS, file.name, kallsyms));
	saved_text_warn(kallsyms, file.name, target->warnings);
	target->knows_modules = !kallsyms->lost_marker && !kallsyms->is_cut_among_modules &&
				!kallsyms->damaged_lines && !file.is_system_map;
	if (!target->kernel &&
	    (kallsyms->lost_marker || kallsyms->is_cut_among_modules || kallsyms->damaged_lines))
		return error_new(PP_ECORRUPT,
				 "%s: has lost lines, so it may lack copies of a function; save it "
				 "again, or give the kernel with -k",
				 file.name);
	if (!target->kernel)
		TRY(open_saved_kernel(target, inputs, &file));
	vector_for_each(entry, &kallsyms->entries) {
		if (*entry->module)
			probe_target_mark_ambiguous(target, entry->name);
	}
	return NULL;
}

static struct pp_error *open_images(struct probe_target *target, const struct inputs *inputs,
				    const struct probe_spec *specs, size_t spec_count)
{
	TRY(bare_target_open(&target->files, inputs, target->warnings));
	if (target->options->program)
		return program_open(target, inputs);
	locator_expect_any_module(target->files.locator);
	TRY(open_kernel(target, inputs));
	if (inputs->kallsyms)
		TRY(read_kallsyms(target, inputs));
	TRY(modules_open(target, specs, spec_count));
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
			 "no kernel to probe: give its vmlinux with -k (a boot image will do), a "
			 "saved kallsyms with --kallsyms, or a module with -m");
}

struct pp_error *probe_target_open(const struct inputs *inputs, const struct probe_options *options,
				   const struct probe_spec *specs, size_t spec_count,
				   struct warnings *warnings, struct probe_target **out)
{
	struct probe_target *target = calloc(1, sizeof(*target));
	struct pp_error *error;

	if (!target)
		return error_no_memory();
	*target = (struct probe_target){ options, warnings, .features = KPROBE_USUAL_FEATURES };
	target->threads = inputs_thread_count(inputs);
	target->sources.directory = options->source_dir;
	error = open_images(target, inputs, specs, spec_count);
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
	probe_image_destroy(target->program);
	saved_text_deinit(&target->kallsyms);
	bare_target_close(&target->files);
	source_tree_deinit(&target->sources);
	arena_deinit(&target->arena);
	free(target);
}

bool probe_target_wants_inlined(const struct probe_target *target, const struct probe_spec *spec)
{
	return target->options->inlines && !spec->has_offset && !spec->is_return &&
	       (spec->function || spec->file);
}

struct pp_error *probe_target_images(struct probe_target *target, const struct probe_spec *spec,
				     bool is_fallback, probe_images *out)
{
	size_t module_count = target->named_modules ?: target->modules.count;

	out->count = 0;
	if (target->program && spec->module)
		return error_new(PP_EUSAGE, "%s: a program has no modules; leave out '%s:'",
				 spec->text, spec->module);
	if (target->program)
		return is_fallback ? NULL : vector_push(out, target->program);
	if (spec->module) {
		struct probe_image *module = modules_find(target, spec->module);

		return module && !is_fallback ? vector_push(out, module) : NULL;
	}
	if (target->kernel && is_fallback == (target->named_modules > 0))
		TRY(vector_push(out, target->kernel));
	for (size_t i = 0; !is_fallback && i < module_count; i++)
		TRY(vector_push(out, target->modules.items[i]));
	return NULL;
}
