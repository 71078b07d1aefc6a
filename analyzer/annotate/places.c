/* Turns an address into what a listing shows for it. */
#include "analyzer/annotate/builder.h"
#include "analyzer/image/jit_code.h"
#include "analyzer/image/relocation_table.h"
#include "analyzer/symbols/demangle.h"

#define SHORTEST_STRING 2
#define LONGEST_STRING 48

const char *builder_take_text(struct builder *builder)
{
	const char *text = buffer_string(&builder->text);

	text = builder->text.failed ? NULL : arena_strdup(&builder->listing->arena, text);
	builder->text.size = 0;
	return text;
}

const char *shown_name(struct builder *builder, const char *name, const char *suffix)
{
	if (!builder->demangles || !demangle(&builder->text, name)) {
		if (!suffix[0])
			return name;
		buffer_puts(&builder->text, name);
	}
	buffer_puts(&builder->text, suffix);
	return builder_take_text(builder);
}

enum address_kind shown_address(const struct builder *builder, uint64_t link_addr, uint64_t *out)
{
	const struct elf_file *file = builder->image->file;
	const struct elf_section *section = file ? elf_section_at(file, link_addr) : NULL;

	*out = link_addr;
	/* Per-CPU data that is linked at 0 consists of offsets, which do not slide. */
	if (builder->kernel && (!section || section->link_addr) &&
	    kernel_space_runtime_addr(builder->kernel->space, builder->listing->function.object,
				      link_addr, out))
		return ADDRESSES_RUNTIME;
	*out = builder->image->jit ? jit_runtime_addr(link_addr) : link_addr;
	if (!section || file->type != ET_REL)
		return ADDRESSES_LINK;
	*out -= section->link_addr;
	return ADDRESSES_IN_SECTION;
}

/* A label names only its own address, unless nothing sized is around it. */
static const struct symbol *symbol_for(const struct symtab *table, uint64_t link_addr)
{
	const struct symbol *symbol = symtab_at(table, link_addr);

	if (!symbol || symbol->addr == link_addr)
		return symbol;
	symbol = symtab_function_at(table, link_addr);
	return symbol->rank == SYMBOL_MARKER ? NULL : symbol;
}

static struct pp_error *name_by_symbol(struct builder *builder, const struct symbol *symbol,
				       uint64_t link_addr, struct listing_place *out)
{
	out->symbol = shown_name(builder, symbol->name, "");
	out->offset = (int64_t)(link_addr - symbol->addr);
	return out->symbol ? NULL : error_no_memory();
}

static struct pp_error *name_code(struct builder *builder, struct object *object,
				  struct image *image, uint64_t link_addr,
				  struct listing_place *out)
{
	const struct symbol *symbol = symbol_for(&image->symbols, link_addr), *function;

	if (!symbol)
		return NULL;
	function = symtab_function_at(&image->symbols, link_addr);
	out->function = (struct listed_function){ function->name, object, image, function };
	out->link_addr = link_addr;
	return name_by_symbol(builder, symbol, link_addr, out);
}

static struct pp_error *read_string(struct builder *builder, const struct elf_section *section,
				    uint64_t offset, struct listing_place *out)
{
	struct bytes text = bytes_from(section->data, offset);
	size_t length = 0, printable = 0;

	if (!text_starts_with(section->name, ".rodata") || !text.size || (offset && text.data[-1]))
		return NULL;
	for (; length < MIN(text.size, LONGEST_STRING) && text.data[length]; length++) {
		uint8_t c = text.data[length];

		/* The kernel's messages start with \1 and their level. */
		if (c > '~' || (c < ' ' && c != '\n' && c != '\t' && (length || c != 1)))
			return NULL;
		printable += c >= ' ';
	}
	if (printable < SHORTEST_STRING || length == text.size)
		return NULL;
	buffer_put(&builder->text, text.data, length);
	if (text.data[length])
		buffer_puts(&builder->text, "...");
	out->string = builder_take_text(builder);
	return out->string ? NULL : error_no_memory();
}

struct pp_error *place_of_link_addr(struct builder *builder, uint64_t link_addr,
				    struct listing_place *out)
{
	struct image *image = builder->image;
	const struct elf_section *section =
		image->file ? elf_section_at(image->file, link_addr) : NULL;
	const struct symbol *symbol;
	const struct symtab *data;

	*out = (struct listing_place){ .has_addr = true };
	shown_address(builder, link_addr, &out->addr);
	if (image->jit &&
	    !jit_code_find_from(image->jit, builder->listing->function.symbol->addr, &link_addr))
		return NULL;
	if (!section || elf_section_is_code(section)) {
		TRY(name_code(builder, builder->listing->function.object, image, link_addr, out));
	} else {
		TRY(image_data_symbols(image, &data));
		symbol = symbol_for(data, link_addr);
		if (symbol && (symbol->rank >= SYMBOL_SIZED || symbol->addr == link_addr))
			TRY(name_by_symbol(builder, symbol, link_addr, out));
	}
	if (out->symbol || !section)
		return NULL;
	out->section = section->name;
	out->offset = (int64_t)(link_addr - section->link_addr);
	return read_string(builder, section, link_addr - section->link_addr, out);
}

struct pp_error *place_of_runtime_addr(struct builder *builder, uint64_t addr,
				       struct listing_place *out)
{
	struct time_span valid = ALL_TIME;
	const struct running_kernel *kernel = builder->kernel;
	struct place place;

	*out = (struct listing_place){ .has_addr = true, .addr = addr };
	TRY(kernel_space_resolve(kernel->space, addr, kernel->time, false, &place, &valid));
	if (place.symbol && place.image)
		TRY(name_code(builder, place.object, place.image, place.link_addr, out));
	if (!place.symbol)
		TRY(kernel_space_resolve_data(kernel->space, addr, kernel->time, &place));
	if (out->symbol || !place.symbol)
		return NULL;
	return name_by_symbol(builder, place.symbol, place.symbol->addr + place.offset, out);
}
