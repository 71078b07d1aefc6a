/* A manifest, with a good checksum added. What parses has to come back the same when written. */
#include <assert.h>
#include <inttypes.h>
#include <xxhash.h>

#include "formats/bundle/manifest.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup(manifest_deinit) struct manifest first = { 0 }, second = { 0 };
	auto_buffer struct buffer text = { 0 }, written = { 0 };
	cleanup(arena_deinit) struct arena arena = { 0 };
	bool parses_again;

	buffer_put(&text, data, size);
	buffer_printf(&text, "end %016" PRIx64 "\n", (uint64_t)XXH3_64bits(data, size));
	if (!succeeded(manifest_parse(buffer_bytes(&text), &arena, &first)))
		return 0;
	manifest_put(&first, &written);
	parses_again = succeeded(manifest_parse(buffer_bytes(&written), &arena, &second));
	assert(parses_again && first.files.count == second.files.count);
	for (size_t i = 0; i < first.files.count; i++)
		assert(text_equal(first.files.items[i].path, second.files.items[i].path));
	return 0;
}
