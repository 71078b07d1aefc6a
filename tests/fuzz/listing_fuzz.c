/* Lists an ELF file's functions: its relocations, site tables and code, as text and as JSON. */
#include "analyzer/annotate/annotator.h"
#include "analyzer/views/listing/listing_text.h"
#include "tests/fuzz/fuzz.h"

#define MOST_FUNCTIONS 16

static void list(struct annotator *annotator, struct image *image, const struct symbol *symbol)
{
	const struct listing_style style = { .margin = MARGIN_ALL_JUMPS, .shows_bytes = true };
	const struct listed_function function = { symbol->name, NULL, image, symbol };
	auto_buffer struct buffer out = { 0 };
	struct json json = { &out };
	struct listing listing;

	if (succeeded(annotator_list(annotator, &function, &listing))) {
		succeeded(listing_put_text(&out, &listing, &style, true));
		listing_put_json(&json, &listing, style.percent_type);
	}
	listing_deinit(&listing);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_buffer struct buffer copy = { 0 };
	struct annotator *annotator;
	struct elf_file *file;
	struct image *image;
	struct blob contents;

	buffer_put(&copy, data, size);
	if (!succeeded(blob_from_buffer(&copy, &contents)) ||
	    !succeeded(elf_file_from_blob(&contents, "input", &file)) ||
	    !succeeded(image_from_files(file, NULL, &image)))
		return 0;
	if (succeeded(annotator_create(&(struct annotate_options){ 0 }, NULL, NULL, &annotator))) {
		for (size_t i = 0; i < MIN(image->symbols.symbols.count, MOST_FUNCTIONS); i++)
			list(annotator, image, &image->symbols.symbols.items[i]);
		annotator_destroy(annotator);
	}
	image_destroy(image);
	return 0;
}
