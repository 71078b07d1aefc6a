#include "analyzer/image/derived/vdso.h"

#include "formats/base/text.h"

#define PAGE_SIZE_AT_LEAST 4096
#define LARGEST_VDSO ((size_t)1 << 20)
#define MOST_TRIED 16

struct wish {
	const struct build_id *build_id;
	unsigned int word_size;
	unsigned int tried;
};

static bool fits(const struct elf_file *file, const struct wish *wish)
{
	if (file->type != ET_DYN)
		return false;
	if (wish->build_id->size)
		return build_id_equal(wish->build_id, &file->build_id);
	/* x32 has a vdso too, which hardly anything uses. */
	return file->word_size == wish->word_size &&
	       (file->machine != EM_X86_64 || file->word_size == 8);
}

/* The kernel maps a vdso straight from its own data, so each starts on a page. */
static struct pp_error *find_in_section(const struct elf_section *section, struct wish *wish,
					struct elf_file **out)
{
	uint64_t offset = align_up(section->link_addr, PAGE_SIZE_AT_LEAST) - section->link_addr;

	for (; offset < section->data.size && wish->tried < MOST_TRIED;
	     offset += PAGE_SIZE_AT_LEAST) {
		struct bytes rest = bytes_from(section->data, offset);
		auto_buffer struct buffer copy = { 0 };
		struct elf_file *file;
		struct blob contents;

		if (!is_elf(rest))
			continue;
		wish->tried++;
		buffer_put(&copy, rest.data, MIN(rest.size, LARGEST_VDSO));
		TRY(blob_from_buffer(&copy, &contents));
		if (!succeeded(elf_file_from_blob(&contents, "the copy inside vmlinux", &file)))
			continue;
		if (fits(file, wish)) {
			*out = file;
			break;
		}
		elf_file_close(file);
	}
	return NULL;
}

struct pp_error *vdso_from_vmlinux(const struct image *vmlinux, const struct build_id *build_id,
				   bool is_32_bit, struct image **out)
{
	struct wish wish = { build_id, is_32_bit ? 4 : vmlinux->arch->word_size };
	struct elf_file *file = NULL;

	*out = NULL;
	if (!vmlinux->file)
		return NULL;
	vector_for_each(section, &vmlinux->file->sections) {
		if (!file && (section->flags & SHF_ALLOC) && !text_equal(section->name, ".text"))
			TRY(find_in_section(section, &wish, &file));
	}
	return file ? image_from_files(file, NULL, out) : NULL;
}
