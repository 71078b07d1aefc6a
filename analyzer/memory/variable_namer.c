#include "analyzer/memory/variable_namer.h"

#include <inttypes.h>

#include "analyzer/image/debug_info.h"
#include "analyzer/image/image_types.h"
#include "analyzer/symbols/demangle.h"
#include "formats/ctype/dwarf_variables.h"

#define PER_CPU_SECTION ".data..percpu"

struct image_variables {
	struct dwarf_variables dwarf;
	struct type_catalog *catalog;
	section_variables per_cpu; /* from BTF */
	struct symtab per_cpu_symbols; /* the same as symbols */
	struct per_cpu_section section;
};

struct known_name {
	const struct symbol *symbol;
	uint64_t offset;
	struct variable_name name;
};

/* A boot image may have no such section, and its symbols have no sizes, but its BTF has both. */
static struct pp_error *find_per_cpu_section(struct image *image, struct image_variables *known)
{
	const struct elf_section *section = elf_section_by_name(image->file, PER_CPU_SECTION);
	const struct symbol *start;
	const struct symtab *data;

	if (section) {
		known->section = (struct per_cpu_section){ section->link_addr, section->size };
	} else {
		TRY(image_data_symbols(image, &data));
		start = symtab_find(data, "__per_cpu_start", NULL);
		known->section.link_addr = start ? start->addr : 0;
	}
	vector_for_each(variable, &known->per_cpu) {
		if (!section)
			known->section.size =
				MAX(known->section.size, variable->offset + variable->size);
		TRY(symtab_add(&known->per_cpu_symbols,
			       &(struct symbol){ known->section.link_addr + variable->offset,
						 variable->size, variable->name,
						 .rank = SYMBOL_SIZED }));
	}
	return symtab_finish(&known->per_cpu_symbols);
}

static struct pp_error *variables_of(struct variable_namer *namer, struct image *image,
				     struct image_variables **out)
{
	struct image_variables *known = hash_table_get(&namer->images, (uintptr_t)image);
	struct debug_info *info;

	*out = known;
	if (known)
		return NULL;
	*out = known = arena_new(&namer->arena, struct image_variables);
	TRY(known ? hash_table_put(&namer->images, (uintptr_t)image, known) : error_no_memory());
	TRY(debug_info_get(image, &info));
	known->dwarf.file = info->file;
	if (!image->file || !image->symbols.is_kernel)
		return NULL;
	if (!info->file) {
		TRY(image_open_catalog(image, NULL, &known->catalog));
		TRY(catalog_section_variables(known->catalog, PER_CPU_SECTION, &known->per_cpu));
	}
	return find_per_cpu_section(image, known);
}

struct pp_error *per_cpu_section_of(struct variable_namer *namer, struct image *kernel,
				    struct per_cpu_section *out)
{
	struct image_variables *known;

	TRY(variables_of(namer, kernel, &known));
	*out = known->section;
	return NULL;
}

struct pp_error *per_cpu_symbol_at(struct variable_namer *namer, struct place *place)
{
	struct image_variables *known;
	const struct symtab *symbols;

	TRY(variables_of(namer, place->image, &known));
	TRY(image_data_symbols(place->image, &symbols));
	place->symbol = symtab_function_at(&known->per_cpu_symbols, place->link_addr) ?:
				symtab_function_at(symbols, place->link_addr);
	place->offset = place->symbol ? place->link_addr - place->symbol->addr : 0;
	return NULL;
}

static struct pp_error *find_type(struct variable_namer *namer, const struct place *place,
				  struct c_type *out)
{
	const struct symbol *symbol = place->symbol;
	struct image_variables *known;

	*out = (struct c_type){ 0 };
	if (!place->image || symbol->rank != SYMBOL_SIZED)
		return NULL;
	TRY(variables_of(namer, place->image, &known));
	if (known->dwarf.file)
		return dwarf_variable_type(&known->dwarf,
					   &(struct variable_symbol){ symbol->name, symbol->addr,
								      symbol->size,
								      symbol->source_file },
					   out);
	vector_for_each(variable, &known->per_cpu) {
		if (known->section.link_addr + variable->offset == symbol->addr &&
		    text_equal(variable->name, symbol->name))
			*out = variable->type;
	}
	if (!out->kind)
		note(namer->warnings,
		     "%s: its variables are named without their members, since it has no DWARF; supply its debug file with --images",
		     place->object->short_name);
	return NULL;
}

static struct pp_error *keep_text(struct variable_namer *namer, const char **out)
{
	*out = arena_strdup(&namer->arena, buffer_string(&namer->text));
	return *out ? buffer_check(&namer->text) : error_no_memory();
}

static struct pp_error *make_name(struct variable_namer *namer, const struct place *place,
				  struct variable_name *out)
{
	struct buffer *text = &namer->text;
	struct c_type type;
	size_t name_size;
	uint64_t rest;

	TRY(find_type(namer, place, &type));
	out->link_addr = place->symbol->addr + place->offset;
	text->size = 0;
	if (!namer->demangles || !demangle(text, place->symbol->name))
		buffer_puts(text, place->symbol->name);
	TRY(keep_text(namer, &out->variable));
	name_size = text->size;
	rest = c_type_put_path(text, &type, place->offset, type.kind && place->image->big_endian);
	if (rest || text->size == name_size)
		buffer_printf(text, "+0x%" PRIx64, rest);
	TRY(keep_text(namer, &out->path));
	if (!type.kind)
		return NULL;
	text->size = 0;
	c_type_put_name(text, &type);
	return keep_text(namer, &out->type);
}

static bool is_name_of(const void *item, const void *key)
{
	const struct known_name *known = item;
	const struct place *place = key;

	return known->symbol == place->symbol && known->offset == place->offset;
}

struct pp_error *variable_name_at(struct variable_namer *namer, const struct place *place,
				  const struct variable_name **out)
{
	uint64_t hash = hash_combine((uintptr_t)place->symbol, place->offset);
	struct known_name *known = hash_table_find(&namer->names, hash, is_name_of, place);

	if (!known) {
		known = arena_new(&namer->arena, struct known_name);
		if (!known)
			return error_no_memory();
		*known = (struct known_name){ place->symbol, place->offset };
		TRY(make_name(namer, place, &known->name));
		TRY(hash_table_insert(&namer->names, hash, known));
	}
	*out = &known->name;
	return NULL;
}

void variable_namer_deinit(struct variable_namer *namer)
{
	struct image_variables *known;

	hash_table_for_each(known, &namer->images) {
		dwarf_variables_deinit(&known->dwarf);
		catalog_close(known->catalog);
		vector_deinit(&known->per_cpu);
		symtab_deinit(&known->per_cpu_symbols);
	}
	hash_table_deinit(&namer->images);
	hash_table_deinit(&namer->names);
	arena_deinit(&namer->arena);
	buffer_deinit(&namer->text);
}
