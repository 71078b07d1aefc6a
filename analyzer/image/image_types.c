#include "analyzer/image/image_types.h"

#include "analyzer/image/debug_info.h"

static struct bytes section_bytes(const struct image *image, const char *name)
{
	const struct elf_file *files[] = { image->file, image->debug_file };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const struct elf_section *section =
			files[i] ? elf_section_by_name(files[i], name) : NULL;

		if (section && section->data.size)
			return section->data;
	}
	return (struct bytes){ 0 };
}

struct bytes image_btf(const struct image *image)
{
	return section_bytes(image, ".BTF");
}

struct pp_error *image_open_catalog(struct image *image, const struct image *kernel,
				    struct type_catalog **out)
{
	struct type_sources sources = { .btf = image_btf(image),
					.base_btf = section_bytes(image, ".BTF.base"),
					.word_size = image->arch->word_size };
	struct debug_info *info;

	TRY(debug_info_get(image, &info));
	sources.dwarf = info->file;
	sources.base_is_outline = sources.base_btf.size;
	if (!sources.base_is_outline && kernel && kernel != image)
		sources.base_btf = image_btf(kernel);
	return catalog_open(&sources, out);
}
