/* A .dwo or .dwp file, joined to a program. One input is both, as with -gsplit-dwarf=single. */
#include "analyzer/image/debug_info.h"
#include "analyzer/image/source_lines.h"
#include "tests/fuzz/fuzz.h"

#define ADDRESSES 32

struct own_parts {
	struct split_finder finder;
	struct elf_file *file;
};

static struct pp_error *offer_itself(const struct split_finder *finder, struct split_join *join,
				     struct split_parts *out)
{
	(void)out;
	return split_join_offer(join, ((const struct own_parts *)finder)->file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob contents = { .bytes = { data, size }, .is_borrowed = true };
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	struct source_location locations[ADDRESSES];
	struct own_parts parts = { { offer_itself } };
	const struct elf_section *text;
	uint64_t addrs[ADDRESSES];
	struct image *image;

	if (!succeeded(elf_file_from_blob(&contents, "image", &parts.file)) ||
	    !succeeded(image_from_files(parts.file, NULL, &image)))
		return 0;
	image->split_finder = &parts.finder;
	text = elf_section_by_name(parts.file, ".text");
	for (size_t i = 0; i < ADDRESSES; i++)
		addrs[i] = (text ? text->link_addr : 0) + 5 * i;
	error_free(source_lines_find(
		image, &(struct source_request){ addrs, ADDRESSES, SOURCE_WITH_INLINES }, &pool,
		locations));
	image_destroy(image);
	return 0;
}
