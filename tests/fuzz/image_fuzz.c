/* An ELF file as an image: its PLT, .gnu_debugdata and vdso, and the copy that a bundle keeps. */
#include "analyzer/image/derived/reduced_image.h"
#include "analyzer/image/derived/vdso.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob contents = { .bytes = { data, size }, .is_borrowed = true };
	struct image *image, *vdso;
	struct elf_file *file;
	uint64_t link_addr;

	if (!succeeded(elf_file_from_blob(&contents, "image", &file)) ||
	    !succeeded(image_from_files(file, NULL, &image)))
		return 0;
	if (image_link_addr_of(image, size / 2, &link_addr))
		image_is_return_address(image, link_addr);
	if (succeeded(vdso_from_vmlinux(image, &(struct build_id){ 0 }, false, &vdso)))
		image_destroy(vdso);
	for (int keep_code = 0; keep_code < 2; keep_code++) {
		auto_blob struct blob reduced = { 0 };

		error_free(image_reduce_file(image, file, keep_code, &reduced));
	}
	image_destroy(image);
	return 0;
}
