/* An ELF file's debug sections, unit index, line programs and inlined functions. */
#include "analyzer/image/source_lines.h"
#include "tests/fuzz/fuzz.h"

#define ADDRESSES 32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob contents = { .bytes = { data, size }, .is_borrowed = true };
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	struct source_location locations[ADDRESSES];
	const struct elf_section *text;
	uint64_t addrs[ADDRESSES];
	struct elf_file *file;
	struct image *image;

	if (!succeeded(elf_file_from_blob(&contents, "image", &file)) ||
	    !succeeded(image_from_files(file, NULL, &image)))
		return 0;
	text = elf_section_by_name(file, ".text");
	for (size_t i = 0; i < ADDRESSES; i++)
		addrs[i] = (text ? text->link_addr : 0) + 5 * i;
	error_free(source_lines_find(
		image, &(struct source_request){ addrs, ADDRESSES, SOURCE_WITH_INLINES }, &pool,
		locations));
	image_destroy(image);
	return 0;
}
