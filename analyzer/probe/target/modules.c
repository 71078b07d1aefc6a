#include "analyzer/probe/target/modules.h"

#include "analyzer/kernel/loader/module_layout.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/dwarf/debug_section.h"
#include "formats/elf/elf_table.h"
#include "formats/kernel/kprobe_syntax.h"

#define MOST_MODULE_NAME 63
/* Of the modules that are opened only for inlined copies. Their DWARF is relocated in memory. */
#define MOST_DWARF_SIZE (UINT64_C(1) << 30)
/* A name shorter than this is stored in its DIE, and not among the strings. */
#define SHORTEST_SHARED_STRING 4

struct module_scan {
	struct probe_target *target;
	const struct probe_spec *specs;
	size_t spec_count;
	bool *is_imported; /* for each spec: the module at hand calls the function in another image
			    */
	VECTOR(struct object *) wanted;
	uint64_t dwarf_size;
};

static void module_scan_deinit(struct module_scan *scan)
{
	free(scan->is_imported);
	vector_deinit(&scan->wanted);
}

static bool is_for_other_release(const struct elf_file *module, const char *release)
{
	return release && module_info(module, "vermagic") &&
	       !module_is_for_release(module, release);
}

struct probe_image *modules_find(struct probe_target *target, const char *name)
{
	name = module_name_of(&target->arena, name);
	target->lacks_memory |= !name;
	vector_for_each(module, &target->modules) {
		if (name && text_equal((*module)->module, name))
			return *module;
	}
	return NULL;
}

static bool is_same_build(const struct image *a, const struct image *b)
{
	struct bytes left = a->file->contents.bytes, right = b->file->contents.bytes;

	if (a->build_id.size || b->build_id.size)
		return build_id_equal(&a->build_id, &b->build_id);
	return left.size == right.size && bytes_start_with(left, right.data, right.size);
}

static struct pp_error *check_module(struct probe_target *target, const struct image *image,
				     const char *path, const char *name)
{
	const char *magic = module_info(image->file, "vermagic");
	const struct probe_image *twin = modules_find(target, name);

	if (!kprobe_name_is_legal(probe_text(target, "_%s", name), MOST_MODULE_NAME + 1, false))
		return error_new(PP_EUNSUPPORTED,
				 "%s: a definition cannot name a module that is called '%s'", path,
				 name);
	if (target->rules && target->rules != image->arch->probes)
		return error_new(
			PP_EMISMATCH,
			"%s: is for %s, unlike the other images; supply those of one machine", path,
			image->arch->name);
	if (twin && twin->image->file && !is_same_build(twin->image, image))
		return error_new(
			PP_EMISMATCH,
			"%s: two builds were given; give only the one that the target loads", name);
	if (is_for_other_release(image->file, target->release))
		return error_new(PP_EMISMATCH,
				 "%s: was built for Linux %.*s, not %s; supply the module that the "
				 "target loads, or if this is it, give it with no other image",
				 name, (int)strcspn(magic, " "), magic, target->release);
	return NULL;
}

/* With no @image, the saved kallsyms stands in. */
static struct pp_error *keep_module(struct probe_target *target, struct image *image,
				    const char *name)
{
	struct probe_image *module;

	/* A second copy would repeat every probe. */
	if (modules_find(target, name))
		return NULL;
	TRY(vector_reserve(&target->modules, target->modules.count + 1));
	TRY(image ? probe_image_create(target, image, name, &module) :
		    probe_image_from_kallsyms(target, target->kernel->image->arch, name, &module));
	target->modules.items[target->modules.count++] = module;
	target->rules = module->rules;
	return NULL;
}

static struct pp_error *add_module(struct probe_target *target, struct image *image,
				   const char *path)
{
	const char *name, *magic;

	if (!image->file || image->file->type != ET_REL)
		return error_new(PP_EUSAGE, "%s: is not a kernel module; give a vmlinux with -k",
				 path);
	name = module_name_of(&target->arena, module_info(image->file, "name") ?: path);
	magic = module_info(image->file, "vermagic");
	if (!name)
		return error_no_memory();
	TRY(check_module(target, image, path, name));
	if (!target->release && magic)
		target->release = probe_text(target, "%.*s", (int)strcspn(magic, " "), magic);
	return keep_module(target, image, name);
}

static struct pp_error *find_among_images(struct probe_target *target, struct object *object,
					  struct image **out)
{
	bool has_rivals = false;

	TRY(locator_image(target->files.locator, object, out));
	if (*out)
		TRY(locator_has_rival_builds(target->files.locator, object, &has_rivals));
	if (!has_rivals)
		return NULL;
	return error_new(PP_EMISMATCH,
			 "%s: the images have several builds of it; give the file that the target "
			 "loads with -m",
			 module_name_of(&target->arena, object->path) ?: object->path);
}

/* A kallsyms lists code that is made at run time as if it were in modules. */
static bool is_in_saved_module(const struct saved_entry *entry)
{
	return *entry->module && saved_entry_is_code(entry) && !text_equal(entry->module, "bpf") &&
	       !text_starts_with(entry->module, "__builtin__");
}

static struct pp_error *open_module(struct probe_target *target, const char *wanted)
{
	const char *name = module_name_of(&target->arena, wanted);
	struct object *object;
	struct image *image;

	if (!name)
		return error_no_memory();
	if (strpbrk(wanted, "/.")) {
		TRY(locator_open_path(target->files.locator, wanted, &image));
	} else if (!modules_find(target, wanted)) {
		TRY(bare_target_object(&target->files, wanted, NULL, &object));
		TRY(find_among_images(target, object, &image));
	} else {
		return NULL;
	}
	if (image)
		return add_module(target, image, wanted);
	vector_for_each(entry, &target->kallsyms.entries) {
		if (target->kernel && is_in_saved_module(entry) && text_equal(entry->module, name))
			return keep_module(target, NULL, name);
	}
	return error_new(PP_ENOTFOUND,
			 "module %s is not among the images; give its .ko file to -m, "
			 "or its directory to --images",
			 wanted);
}

static bool is_asked_for(const struct module_scan *scan, const char *symbol)
{
	for (size_t i = 0; i < scan->spec_count; i++) {
		const struct probe_spec *spec = &scan->specs[i];

		if (spec->function && !spec->module && symbol_name_matches(symbol, spec->function))
			return true;
	}
	return false;
}

/* Notes the names that the module shares with vmlinux. Says whether it has a wanted function. */
static bool scan_symbols(struct module_scan *scan, struct elf_file *file)
{
	struct elf_table symbols = elf_table_open(file, elf_section_by_type(file, SHT_SYMTAB));
	struct elf_symbol symbol;
	bool is_wanted = false;

	memset(scan->is_imported, 0, scan->spec_count * sizeof(*scan->is_imported));
	for (size_t i = 1; elf_symbol_read(&symbols, i, &symbol); i++) {
		bool is_code = symbol.section && elf_section_is_code(symbol.section);

		for (size_t j = 0; symbol.is_undefined && j < scan->spec_count; j++)
			scan->is_imported[j] |= scan->specs[j].function &&
						text_equal(symbol.name, scan->specs[j].function);
		if (!symbol.section || symbol.type == STT_SECTION ||
		    symbol_name_is_internal(symbol.name))
			continue;
		if (is_code || scan->target->lists_data)
			probe_target_mark_ambiguous(scan->target, symbol.name);
		is_wanted = is_wanted || (is_code && is_asked_for(scan, symbol.name));
	}
	return is_wanted;
}

static bool may_be_inlined_here(const struct module_scan *scan, size_t index)
{
	const struct probe_spec *spec = &scan->specs[index];

	return !spec->module && !scan->is_imported[index] &&
	       probe_target_wants_inlined(scan->target, spec);
}

/* Whether @strings have the plain start of a name that a spec asks for. */
static bool has_wanted_name(const struct module_scan *scan, struct bytes strings)
{
	for (size_t i = 0; i < scan->spec_count; i++) {
		const struct probe_spec *spec = &scan->specs[i];
		const char *name;
		size_t length;

		if (!may_be_inlined_here(scan, i))
			continue;
		name = spec->function ?: text_basename(spec->file);
		length = strcspn(name, "*?[\\");
		if (length < SHORTEST_SHARED_STRING ||
		    (strings.size &&
		     memmem(strings.data, strings.size, name, length + !name[length])))
			return true;
	}
	return false;
}

/* Reading the strings alone is what makes it practical to ask this of thousands of modules. */
static bool may_have_copy(const struct module_scan *scan, struct elf_file *file)
{
	static const char *const sections[] = { ".debug_str", ".debug_line_str", ".debug_line" };

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		auto_blob struct blob storage = { 0 };
		struct bytes strings;

		/* If it is damaged or split, opening it will say so. */
		if (!succeeded(debug_section_read(file, sections[i], NULL, &storage, &strings)) ||
		    has_wanted_name(scan, strings) ||
		    (strings.size && memmem(strings.data, strings.size, ".dwo", sizeof(".dwo"))))
			return true;
	}
	/* After dwz, the name may be in another file. */
	return elf_section_by_name(file, ".gnu_debugaltlink");
}

static struct pp_error *look_for_inlined_copies(struct module_scan *scan, const char *name,
						struct elf_file *file, bool *out)
{
	struct probe_target *target = scan->target;
	const struct probe_spec *spec = NULL;
	const struct elf_section *units;
	struct elf_file *apart = NULL;

	for (size_t i = 0; i < scan->spec_count && !spec; i++)
		spec = may_be_inlined_here(scan, i) ? &scan->specs[i] : NULL;
	if (!spec)
		return NULL;
	if (!elf_file_has_dwarf(file)) {
		TRY(locator_open_module_dwarf(target->files.locator,
					      probe_text(target, "[%s]", name), &file->build_id,
					      &apart));
		file = apart;
	}
	target->opaque_modules += !file;
	*out = file && may_have_copy(scan, file);
	units = *out ? debug_section_find(file, ".debug_info") : NULL;
	scan->dwarf_size += units ? units->size : 0;
	elf_file_close(apart);
	if (scan->dwarf_size <= MOST_DWARF_SIZE)
		return NULL;
	return error_new(PP_EUNSUPPORTED,
			 "%s: over %zu modules may have inlined copies, more than can be read at "
			 "once; name those that matter with -m, or give --no-inlines",
			 spec->text, scan->wanted.count);
}

static struct pp_error *visit_module(void *context, const char *name, struct elf_file *file)
{
	struct module_scan *scan = context;
	struct probe_target *target = scan->target;
	const struct probe_image *kernel = target->kernel;
	struct object *object;
	bool is_wanted;

	if ((kernel && file->machine != kernel->image->arch->elf_machine) ||
	    is_for_other_release(file, target->release))
		return NULL;
	target->knows_modules |= !target->kallsyms.lost_marker && !target->kallsyms.damaged_lines;
	is_wanted = scan_symbols(scan, file);
	if (target->named_modules || modules_find(target, name))
		return NULL;
	if (!is_wanted)
		TRY(look_for_inlined_copies(scan, name, file, &is_wanted));
	if (!is_wanted)
		return NULL;
	TRY(bare_target_object(&target->files, name, &file->build_id, &object));
	return vector_push(&scan->wanted, object);
}

/* Whether @spec is answered by a module that was named, and with no symbol of vmlinux. */
static bool stays_in_module(struct probe_target *target, const struct probe_spec *spec)
{
	bool has_function = spec->module, has_dwarf = false;

	vector_for_each(module, &target->modules)
		has_dwarf |= (*module)->dwarf || (target->kernel && target->kernel->dwarf);
	vector_for_each(argument, &spec->arguments) {
		if (has_dwarf || strchr(*argument, '@'))
			return false;
	}
	for (size_t i = 0; spec->function && !spec->file && i < target->named_modules; i++) {
		const struct indexed_name *name =
			probe_image_lookup(target->modules.items[i], spec->function);

		has_function |= name && name->is_code && !spec->has_lines && !spec->pattern;
	}
	return has_function;
}

static struct pp_error *scan_modules(struct module_scan *scan)
{
	struct probe_target *target = scan->target;

	vector_for_each(module, &target->modules) {
		if ((*module)->image->symbol_file)
			scan_symbols(scan, (*module)->image->symbol_file);
	}
	TRY(locator_each_module(target->files.locator, visit_module, scan));
	vector_for_each(object, &scan->wanted) {
		struct image *image;

		TRY(find_among_images(target, *object, &image));
		if (image && image->symbols.symbols.count)
			TRY(add_module(target, image, (*object)->path));
	}
	if (!target->kernel || target->kernel->dwarf || target->named_modules)
		return NULL;
	vector_for_each(entry, &target->kallsyms.entries) {
		if (is_in_saved_module(entry) && is_asked_for(scan, entry->name))
			TRY(keep_module(target, NULL, entry->module));
	}
	return NULL;
}

struct pp_error *modules_open(struct probe_target *target, const struct probe_spec *specs,
			      size_t spec_count)
{
	cleanup(module_scan_deinit) struct module_scan scan = {
		target, specs, spec_count, calloc(spec_count + 1, sizeof(bool))
	};

	if (!scan.is_imported)
		return error_no_memory();
	vector_for_each(module, &target->options->modules)
		TRY(open_module(target, *module));
	target->named_modules = target->modules.count;
	for (size_t i = 0; i < spec_count; i++) {
		if (specs[i].module)
			TRY(open_module(target, specs[i].module));
	}
	/* Reading every module takes seconds where they are compressed. */
	for (size_t i = 0; i < spec_count; i++) {
		if (!stays_in_module(target, &specs[i]))
			return scan_modules(&scan);
	}
	return NULL;
}
