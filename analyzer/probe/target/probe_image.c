#include "analyzer/probe/target/probe_image.h"

#include <inttypes.h>

#include "analyzer/probe/target/site_rules.h"
#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/demangle.h"
#include "formats/boot/boot_image.h"
#include "formats/ctype/catalog.h"
#include "formats/dwarf/die.h"

struct indexed_name *probe_image_lookup(const struct probe_image *image, const char *name)
{
	return image ? name_index_find(&image->names, name) : NULL;
}

const struct elf_section *probe_image_section_at(const struct probe_image *image,
						 uint64_t link_addr)
{
	return image->image->file ? elf_section_at(image->image->file, link_addr) : NULL;
}

bool probe_image_is_between(const struct probe_image *image, uint64_t addr,
			    const char *start_symbol, const char *end_symbol)
{
	const struct indexed_name *start = probe_image_lookup(image, start_symbol);
	const struct indexed_name *end = probe_image_lookup(image, end_symbol);

	return start && end && addr >= start->symbol->addr && addr < end->symbol->addr;
}

struct bytes probe_image_constants(const struct probe_image *kernel)
{
	const struct elf_file *file = kernel->image->file;
	const struct elf_section *section = file ? elf_section_by_name(file, ".rodata") : NULL;

	return section ? section->data : (struct bytes){ 0 };
}

bool probe_image_has_text(const struct probe_image *kernel, const char *text)
{
	struct bytes constants = probe_image_constants(kernel);

	return constants.size && memmem(constants.data, constants.size, text, strlen(text));
}

static struct pp_error *load(struct probe_image *image)
{
	const struct symtab *code = &image->image->symbols, *data = &image->saved.data_symbols;
	struct warnings *warnings = image->target->warnings;

	if (!image->rules || !image->image->arch->flow)
		return error_new(PP_EUNSUPPORTED,
				 "%s: is for %s, whose rules for probes postperf does not know",
				 probe_image_name(image), image->image->arch->name);
	if (!image->saved.image && (!image->image->file || !code->symbols.count))
		return error_new(PP_EUNSUPPORTED, "%s: has no symbols; supply the unstripped file",
				 probe_image_name(image));
	if (!image->saved.image)
		TRY(image_data_symbols(image->image, &data));
	image->data_symbols = data;
	image->is_from_kallsyms =
		image->saved.image || vmlinux_is_rebuilt(image->image->symbol_file);
	TRY(name_index_add(&image->names, code, INDEX_CODE));
	TRY(name_index_add(&image->names, data, INDEX_DATA));
	TRY(debug_info_get(image->image, &image->debug_info));
	if (image->debug_info->problem)
		warn(warnings, "no inlined copies, lines or variables from %s",
		     image->debug_info->problem);
	image->dwarf_gap = image->debug_info->problem ?: image->debug_info->split_gap;
	image->dwarf = image->debug_info->file;
	if (!image->dwarf)
		return NULL;
	TRY(dwarf_file_load_locations(image->debug_info->file));
	return dwarf_handle_open(image->dwarf, &image->handle);
}

/* If @model has no image, that is made from the saved kallsyms. */
static struct pp_error *create(struct probe_image model, const struct arch *arch,
			       struct probe_image **out)
{
	struct probe_image *result = calloc(1, sizeof(*result));
	struct pp_error *error = NULL;

	if (!result)
		return error_no_memory();
	*result = model;
	result->rules = arch->probes;
	if (model.program && arch->probes && arch->probes->for_programs)
		result->rules = arch->probes->for_programs;
	if (!model.image) {
		error = saved_image_fill(&result->saved, &model.target->kallsyms,
					 model.module ?: "", arch);
		result->image = result->saved.image;
	}
	error = error ?: load(result);
	if (error)
		probe_image_destroy(result);
	else
		*out = result;
	return error;
}

struct pp_error *probe_image_create(struct probe_target *target, struct image *image,
				    const char *module, struct probe_image **out)
{
	return create((struct probe_image){ target, image, .module = module }, image->arch, out);
}

struct pp_error *probe_image_of_program(struct probe_target *target, struct image *image,
					const char *name, struct probe_image **out)
{
	return create((struct probe_image){ target, image, .program = name }, image->arch, out);
}

struct pp_error *probe_image_from_kallsyms(struct probe_target *target, const struct arch *arch,
					   const char *module, struct probe_image **out)
{
	return create((struct probe_image){ target, .module = module }, arch, out);
}

void probe_image_destroy(struct probe_image *image)
{
	struct line_program *files;

	if (!image)
		return;
	hash_table_for_each(files, &image->file_tables)
		line_program_deinit(files);
	hash_table_deinit(&image->file_tables);
	hash_table_deinit(&image->globals);
	name_index_deinit(&image->names);
	site_rules_destroy(image->site_rules);
	catalog_close(image->catalog);
	hash_table_deinit(&image->shared_names);
	dwarf_handle_close(&image->handle);
	saved_image_deinit(&image->saved);
	free(image);
}

struct pp_error *probe_image_unit_at(struct probe_image *image, uint64_t link_addr, Dwarf_Die *root)
{
	const struct unit_range *unit;

	TRY(debug_info_unit_at(image->debug_info, link_addr, &unit));
	if (!unit || !dwarf_handle_unit(&image->handle, unit->unit_offset, root))
		*root = (Dwarf_Die){ 0 };
	return NULL;
}

static struct pp_error *open_file_table(struct probe_image *image, Dwarf_CU *unit,
					struct line_program **out)
{
	bool is_shared = dwarf_cu_getdwarf(unit) == image->handle.dwz_dwarf;
	struct line_program *files = arena_new(&image->target->arena, struct line_program);
	Dwarf_Die root;

	if (!files)
		return error_no_memory();
	TRY(hash_table_put(&image->file_tables, (uintptr_t)unit, files));
	*out = files;
	if (!dwarf_cu_die(unit, &root, NULL, NULL, NULL, NULL, NULL, NULL))
		return NULL;
	return line_program_open(files, is_shared ? image->dwarf->dwz : image->dwarf, &root);
}

struct pp_error *probe_image_file_of(struct probe_image *image, Dwarf_Die *die,
				     struct buffer *scratch, const char **path)
{
	struct line_program *files;
	Dwarf_Attribute attribute;
	Dwarf_Word file;

	*path = NULL;
	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file))
		return NULL;
	files = hash_table_get(&image->file_tables, (uintptr_t)attribute.cu);
	if (!files)
		TRY(open_file_table(image, attribute.cu, &files));
	*path = line_program_path(files, file, scratch);
	return buffer_check(scratch);
}

const char *probe_image_shown_name(struct probe_image *image, const struct symbol *symbol)
{
	auto_buffer struct buffer name = { 0 };

	return image->program && demangle(&name, symbol->name) ?
		       probe_text(image->target, "%s", buffer_string(&name)) :
		       symbol->name;
}

const char *probe_image_describe(struct probe_image *image, uint64_t link_addr)
{
	const struct symbol *symbol = symtab_function_at(&image->image->symbols, link_addr);

	if (!symbol)
		return probe_text(image->target, "0x%" PRIx64 " of %s", link_addr,
				  probe_image_name(image));
	return probe_text(image->target, "%s%s%s+%" PRIu64, image->module ?: "",
			  image->module ? ":" : "", probe_image_shown_name(image, symbol),
			  link_addr - symbol->addr);
}
