#include "analyzer/image/plt_symbols.h"

#include "formats/base/text.h"
#include "formats/elf/elf_table.h"
#include "formats/target/plt_rules.h"

/* A stranger's file could name every stub after one huge string. */
#define LONGEST_NAME 4096

struct stub {
	uint64_t slot, addr, size;
	const char *name;
	uint64_t resolver; /* of an indirect function, which has no name in its relocation */
};

typedef VECTOR(struct stub) stub_vector;

static struct pp_error *find_stubs(const struct image *image, const struct elf_section *section,
				   stub_vector *stubs)
{
	const struct plt_rules *rules = image->arch->plt;
	const struct elf_section *got = elf_section_by_name(image->file, ".got.plt") ?:
						elf_section_by_name(image->file, ".got");
	struct code code = { section->data, section->link_addr, section->link_addr,
			     image->big_endian };

	while (code.addr - code.start < code.bytes.size) {
		struct plt_entry entry;

		if (rules->entry_at(&code, got ? got->link_addr : 0, &entry))
			TRY(vector_push(stubs, (struct stub){ entry.slot, code.addr, entry.size }));
		else
			entry.size = rules->alignment;
		code.addr += entry.size;
	}
	return NULL;
}

static int compare_slots(const void *left, const void *right)
{
	const struct stub *a = left, *b = right;

	return COMPARE(a->slot, b->slot) ?: COMPARE(a->addr, b->addr);
}

static uint64_t word_at(const struct image *image, uint64_t link_addr)
{
	struct bytes word = image_bytes(image, link_addr);
	size_t size = image->file->word_size;

	return word.size < size ? 0 : load_uint(word.data, size, image->big_endian);
}

static void name_from_relocs(const struct image *image, const char *section_name,
			     stub_vector *stubs)
{
	struct elf_file *file = image->file;
	const struct elf_section *section = elf_section_by_name(file, section_name);
	struct elf_table relocs = elf_table_open(file, section), symbols;
	struct elf_reloc reloc;

	if (!section)
		return;
	symbols = elf_table_open(file, elf_section_by_index(file, section->link));
	for (size_t i = 0; elf_reloc_read(&relocs, i, &reloc); i++) {
		size_t below = vector_count_at_most(stubs, slot, reloc.offset);
		struct stub *stub = below ? &stubs->items[below - 1] : NULL;
		struct elf_symbol symbol;

		if (!stub || stub->slot != reloc.offset)
			continue;
		if (!reloc.symbol)
			stub->resolver = relocs.has_addends ? (uint64_t)reloc.addend :
							      word_at(image, reloc.offset);
		else if (elf_symbol_read(&symbols, reloc.symbol, &symbol) && symbol.name[0])
			stub->name = symbol.name;
	}
}

static bool is_plainer(const char *name, const char *than)
{
	return !than || strspn(name, "_") < strspn(than, "_");
}

static struct pp_error *name_indirect_functions(const struct image *image, stub_vector *stubs)
{
	struct elf_table symbols = elf_table_open(
		image->symbol_file, elf_section_by_type(image->symbol_file, SHT_SYMTAB) ?:
					    elf_section_by_type(image->symbol_file, SHT_DYNSYM));
	cleanup(hash_table_deinit) struct hash_table names = { 0 };
	struct elf_symbol symbol;

	for (size_t i = 1; elf_symbol_read(&symbols, i, &symbol); i++) {
		if (symbol.type == STT_GNU_IFUNC &&
		    is_plainer(symbol.name, hash_table_get(&names, symbol.link_addr)))
			TRY(hash_table_put(&names, symbol.link_addr, (char *)symbol.name));
	}
	vector_for_each(stub, stubs) {
		if (stub->resolver)
			stub->name = hash_table_get(&names, stub->resolver);
	}
	return NULL;
}

static struct pp_error *name_stubs(const struct image *image, stub_vector *stubs)
{
	bool any_indirect = false;

	vector_sort(stubs, compare_slots);
	name_from_relocs(image, ".rela.plt", stubs);
	name_from_relocs(image, ".rel.plt", stubs);
	/* These can be long, and only the stubs of these two sections need them. */
	if (elf_section_by_name(image->file, ".plt.got") ||
	    elf_section_by_name(image->file, ".iplt")) {
		name_from_relocs(image, ".rela.dyn", stubs);
		name_from_relocs(image, ".rel.dyn", stubs);
	}
	vector_for_each(stub, stubs)
		any_indirect |= stub->resolver != 0;
	if (any_indirect)
		TRY(name_indirect_functions(image, stubs));
	/* Of several stubs that share a slot, the last was named. */
	for (size_t i = stubs->count; --i;) {
		if (stubs->items[i - 1].slot == stubs->items[i].slot)
			stubs->items[i - 1].name = stubs->items[i].name;
	}
	return NULL;
}

static int length_before_version(const char *name)
{
	size_t length = strnlen(name, LONGEST_NAME);
	const char *at = memchr(name, '@', length);

	return (int)(at ? (size_t)(at - name) : length);
}

struct pp_error *image_add_plt_symbols(struct image *image)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	auto_vector stub_vector stubs = { 0 };
	const struct elf_section *text;

	if (!image->arch->plt || image->file->type == ET_REL)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		const struct elf_section *section = elf_section_by_name(image->file, sections[i]);

		if (section && elf_section_is_code(section))
			TRY(find_stubs(image, section, &stubs));
	}
	text = elf_section_by_name(image->file, ".text");
	if (text &&
	    (image->file->has_implied_sections ||
	     (image->arch->plt->lies_among_code && elf_section_by_name(image->file, ".rela.plt"))))
		TRY(find_stubs(image, text, &stubs));
	if (stubs.count)
		TRY(name_stubs(image, &stubs));
	vector_for_each(stub, &stubs) {
		struct symbol symbol = { stub->addr, stub->size, .rank = SYMBOL_FUNCTION,
					 .binding = STB_GLOBAL };

		if (!stub->name)
			continue;
		symbol.name = arena_printf(&image->arena, "%.*s@plt",
					   length_before_version(stub->name), stub->name);
		TRY(symbol.name ? symtab_add(&image->symbols, &symbol) : error_no_memory());
	}
	return NULL;
}
