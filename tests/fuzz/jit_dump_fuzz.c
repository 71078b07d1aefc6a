/* A jit-PID.dump: its pieces, and the names, code and lines that are looked up in them. */
#include "analyzer/image/jit_code.h"
#include "tests/fuzz/fuzz.h"

#define MOST_PIECES_TRIED 64

static void look_up(struct image *image)
{
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	const struct jit_dump *dump = jit_code_dump(image->jit);

	for (size_t i = 0; i < MIN(dump->pieces.count, MOST_PIECES_TRIED); i++) {
		const struct jit_piece *piece = &dump->pieces.items[i];
		struct source_location source;
		uint64_t link_addr;

		if (!jit_code_find(image->jit, piece->addr + piece->size / 2, piece->time,
				   &link_addr, &ALL_TIME))
			continue;
		image_is_return_address(image, link_addr);
		error_free(jit_code_source_at(image->jit, link_addr, &pool, &source));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct jit_source source = { "dump", .has_monotonic_clock = size % 2 };
	struct blob contents = { .bytes = { data, size }, .is_borrowed = true };
	struct image *image;

	if (succeeded(image_from_jit_dump(&contents, &source, &image))) {
		look_up(image);
		image_destroy(image);
	}
	return 0;
}
