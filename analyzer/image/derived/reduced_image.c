#include "analyzer/image/derived/reduced_image.h"

#include "formats/base/text.h"
#include "formats/elf/elf_reduce.h"

static bool names_addresses(const struct elf_file *file, const struct elf_section *section)
{
	(void)file;
	return section->type == SHT_SYMTAB || section->type == SHT_SYMTAB_SHNDX ||
	       section->type == SHT_DYNSYM || section->type == SHT_STRTAB ||
	       section->type == SHT_NOTE || text_equal(section->name, ".gnu_debugdata") ||
	       text_equal(section->name, RETURNS_SECTION);
}

static bool names_stubs(const struct elf_file *file, const struct elf_section *section)
{
	return names_addresses(file, section) || strstr(section->name, "plt") ||
	       (text_starts_with(section->name, ".rel") && text_ends_with(section->name, ".dyn") &&
		elf_section_by_name(file, ".plt.got"));
}

static bool is_needed_to_run(const struct elf_section *section)
{
	return section &&
	       ((section->flags & SHF_ALLOC) || text_ends_with(section->name, "debug_frame"));
}

static bool is_not_dwarf(const struct elf_file *file, const struct elf_section *section)
{
	bool is_relocs = section->type == SHT_REL || section->type == SHT_RELA;

	return names_addresses(file, section) || is_needed_to_run(section) ||
	       (is_relocs && file->type == ET_REL &&
		is_needed_to_run(elf_section_by_index(file, section->info)));
}

static void put_returns(const struct image *image, struct buffer *out)
{
	const struct symbol *previous = NULL;

	vector_for_each(symbol, &image->symbols.symbols) {
		uint8_t word[sizeof(uint64_t)];

		if ((!previous || previous->addr != symbol->addr) &&
		    image_is_return_address(image, symbol->addr)) {
			store_uint(word, sizeof(word), false, symbol->addr);
			buffer_put(out, word, sizeof(word));
		}
		previous = symbol;
	}
}

struct pp_error *image_reduce_file(const struct image *image, const struct elf_file *file,
				   bool keep_code, struct blob *out)
{
	struct elf_reduction reduction = { names_stubs };
	auto_buffer struct buffer returns = { 0 };

	if (file != image->file) {
		reduction.keeps = keep_code ? is_not_dwarf : names_addresses;
	} else if (keep_code || file->type == ET_REL) {
		reduction.keeps = is_not_dwarf;
	} else if (!elf_section_by_name(file, RETURNS_SECTION)) {
		put_returns(image, &returns);
		TRY(buffer_check(&returns));
		reduction.extra_name = RETURNS_SECTION;
		reduction.extra = buffer_bytes(&returns);
	}
	return elf_reduce(file, &reduction, out);
}
