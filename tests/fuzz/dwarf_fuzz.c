/*
 * An ELF file's debug sections, unit index, line programs, inlined functions and variables.
 * A second ELF file in the input is the one that the first shares DWARF with.
 */
#include "analyzer/image/source_lines.h"
#include "analyzer/memory/variable_namer.h"
#include "tests/fuzz/fuzz.h"

#define ADDRESSES 32

static void name_variables(struct image *image)
{
	cleanup(variable_namer_deinit) struct variable_namer namer = { 0 };
	struct object object = { .short_name = "image" };
	const struct variable_name *name;
	const struct symtab *data;

	if (!succeeded(image_data_symbols(image, &data)))
		return;
	for (size_t i = 0; i < MIN(data->symbols.count, ADDRESSES); i++) {
		const struct symbol *symbol = &data->symbols.items[i];
		const struct place place = { &object, .image = image, .symbol = symbol,
					     .offset = symbol->size / 2 };

		if (!succeeded(variable_name_at(&namer, &place, &name)))
			return;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob contents = { .bytes = { data, size }, .is_borrowed = true };
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	struct source_location locations[ADDRESSES];
	const struct elf_section *text;
	uint64_t addrs[ADDRESSES];
	const uint8_t *shared;
	struct elf_file *file;
	struct image *image;

	if (!succeeded(elf_file_from_blob(&contents, "image", &file)) ||
	    !succeeded(image_from_files(file, NULL, &image)))
		return 0;
	shared = memmem(data + 1, size - 1, ELFMAG, SELFMAG) ?: data;
	contents = (struct blob){ .bytes = { shared, size - (size_t)(shared - data) },
				  .is_borrowed = true };
	error_free(elf_file_from_blob(&contents, "shared", &image->dwz_file));
	text = elf_section_by_name(file, ".text");
	for (size_t i = 0; i < ADDRESSES; i++)
		addrs[i] = (text ? text->link_addr : 0) + 5 * i;
	error_free(source_lines_find(
		image, &(struct source_request){ addrs, ADDRESSES, SOURCE_WITH_INLINES }, &pool,
		locations));
	name_variables(image);
	image_destroy(image);
	return 0;
}
