/* A boot image: its wrappers, its kallsyms, and the image that is rebuilt from them. */
#include "analyzer/image/image.h"
#include "formats/boot/boot_image.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_vector symbol_list symbols = { 0 };
	struct elf_file *file;
	struct image *image;
	struct blob rebuilt;

	if (!succeeded(vmlinux_rebuild((struct bytes){ data, size }, &rebuilt)) ||
	    !succeeded(elf_file_from_blob(&rebuilt, "vmlinuz", &file)) ||
	    !succeeded(image_from_files(file, NULL, &image)))
		return 0;
	if (!image->symbols.symbols.count &&
	    succeeded(
		    vector_push(&symbols, (struct listed_symbol){ 0x8000, "_text", 'T' }) ?:
			    vector_push(&symbols, (struct listed_symbol){ 0x8040, "_stext", 'T' }) ?:
			    vector_push(&symbols,
					(struct listed_symbol){ 0x8080, "_etext", 'T' })) &&
	    succeeded(vmlinux_rebuild_with(file, &symbols, &rebuilt)))
		blob_deinit(&rebuilt);
	image_destroy(image);
	return 0;
}
