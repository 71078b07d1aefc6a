/* The input is an ELF file, in whose functions samples are rewound. */
#include "analyzer/rewind/rewind.h"
#include "tests/fuzz/fuzz.h"

#define MOST_SYMBOLS 32
#define MOST_BYTES 24

static void rewind_around(struct rewinder *rewinder, struct image *image, uint64_t start)
{
	for (uint64_t offset = 0; offset < MOST_BYTES; offset++) {
		struct rewind_point first = { start, true, image, start };
		struct rewind_request request = { { start + offset, true, image, start + offset },
						  offset % 3 == 0,
						  first,
						  first };
		struct rewound rewound;

		if (succeeded(rewind_sample(rewinder, &request, &rewound)) &&
		    rewound.method == REWIND_BY_PROOF && rewound.addr == request.sample.addr)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_buffer struct buffer copy = { 0 };
	struct rewinder *rewinder;
	struct elf_file *file;
	struct image *image;
	struct blob blob;

	buffer_put(&copy, data, size);
	if (!succeeded(blob_from_buffer(&copy, &blob)) ||
	    !succeeded(elf_file_from_blob(&blob, "input", &file)) ||
	    !succeeded(image_from_files(file, NULL, &image)))
		return 0;
	if (succeeded(rewinder_create(&rewinder))) {
		for (size_t i = 0; i < MIN(image->symbols.symbols.count, MOST_SYMBOLS); i++)
			rewind_around(rewinder, image, image->symbols.symbols.items[i].addr);
		rewinder_destroy(rewinder);
	}
	image_destroy(image);
	return 0;
}
