/* Compressed data. A sound stream must expand to the same bytes when it comes in pieces. */
#include "formats/compress/decompress.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/recipe.h"

#define PIECE 37

static struct pp_error *expand(struct bytes input, size_t piece, struct blob *out)
{
	auto_spool struct spool sink = { .temp_dir = getenv("TMPDIR") };
	struct decompressor *decompressor;
	struct pp_error *error = NULL;

	must(decompressor_create(compression_of(input), 1, &decompressor));
	for (size_t at = 0; at < input.size && !error; at += piece)
		error = decompressor_feed(
			decompressor, bytes_slice(input, at, MIN(piece, input.size - at)), &sink);
	decompressor_destroy(decompressor);
	return error ?: spool_finish(&sink, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_blob struct blob whole = { 0 }, pieces = { 0 };
	const struct bytes input = { data, size };
	struct buffer copy = { 0 };
	bool damaged = false;

	if (compression_of(input) == COMPRESSION_NONE)
		return 0;
	buffer_put(&copy, data, size);
	must(blob_from_buffer(&copy, &whole));
	if (!succeeded(blob_decompress(&whole, getenv("TMPDIR"), &damaged)))
		return 0;
	/* zstd checks a few things only when it streams, so a refusal here proves nothing. */
	if (!succeeded(expand(input, PIECE, &pieces)) || damaged)
		return 0;
	if (pieces.bytes.size != whole.bytes.size ||
	    (whole.bytes.size && memcmp(pieces.bytes.data, whole.bytes.data, whole.bytes.size)))
		abort();
	return 0;
}
