/* Mapped files, spools and decompression. */
#include <lzma.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "formats/compress/decompress.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#define PLAIN_SIZE ((size_t)600000)

static const enum compression kinds[] = { COMPRESSION_GZIP, COMPRESSION_XZ, COMPRESSION_ZSTD };

static const uint8_t *plain_text(void)
{
	static uint8_t text[PLAIN_SIZE];
	uint64_t seed = 1;

	for (size_t i = 0; i < PLAIN_SIZE; i += 100)
		memset(text + i, (int)random_below(&seed, 256), 100);
	return text;
}

static void put_compressed(struct buffer *out, enum compression kind)
{
	z_stream gzip = { .next_in = (uint8_t *)plain_text(), .avail_in = PLAIN_SIZE };
	size_t size = 0;

	assert_true(buffer_reserve(out, PLAIN_SIZE));
	gzip.next_out = (uint8_t *)out->data + out->size;
	gzip.avail_out = PLAIN_SIZE;
	if (kind == COMPRESSION_GZIP) {
		deflateInit2(&gzip, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
		assert_int_equal(deflate(&gzip, Z_FINISH), Z_STREAM_END);
		size = gzip.total_out;
		deflateEnd(&gzip);
	} else if (kind == COMPRESSION_XZ) {
		assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, gzip.next_in,
							 PLAIN_SIZE, gzip.next_out, &size,
							 PLAIN_SIZE),
				 LZMA_OK);
	} else {
		size = ZSTD_compress(gzip.next_out, PLAIN_SIZE, gzip.next_in, PLAIN_SIZE, 1);
	}
	out->size += size;
}

TEST(joined_and_padded_members_are_all_expanded)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		auto_blob struct blob blob = { 0 };
		struct buffer packed = { 0 };

		put_compressed(&packed, kinds[i]);
		put_compressed(&packed, kinds[i]);
		buffer_fill(&packed, 0, 12);
		assert_ok(blob_from_buffer(&packed, &blob));
		assert_int_equal(compression_of(blob.bytes), kinds[i]);
		assert_ok(blob_decompress(&blob, NULL, NULL));
		assert_int_equal(blob.bytes.size, 2 * PLAIN_SIZE);
		assert_memory_equal(blob.bytes.data + PLAIN_SIZE, plain_text(), PLAIN_SIZE);
	}
}

TEST(stream_may_arrive_a_byte_at_a_time)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		auto_buffer struct buffer packed = { 0 };
		auto_blob struct blob blob = { 0 };
		struct decompressor *decompressor;
		struct spool sink = { 0 };

		put_compressed(&packed, kinds[i]);
		assert_ok(decompressor_create(kinds[i], 1, &decompressor));
		for (size_t at = 0; at < packed.size; at++)
			assert_ok(decompressor_feed(
				decompressor, bytes_slice(buffer_bytes(&packed), at, 1), &sink));
		decompressor_destroy(decompressor);
		assert_ok(spool_finish(&sink, &blob));
		assert_int_equal(blob.bytes.size, PLAIN_SIZE);
		assert_memory_equal(blob.bytes.data, plain_text(), PLAIN_SIZE);
	}
}

TEST(cut_stream_is_an_error_or_gives_its_start)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		auto_blob struct blob blob = { 0 };
		struct buffer packed = { 0 };
		bool damaged = false;

		put_compressed(&packed, kinds[i]);
		packed.size = packed.size * 3 / 4;
		assert_ok(blob_from_buffer(&packed, &blob));
		assert_error(blob_decompress(&blob, NULL, NULL), PP_ECORRUPT, "cut short");
		assert_ok(blob_decompress(&blob, NULL, &damaged));
		assert_true(damaged);
		assert_in_range(blob.bytes.size, PLAIN_SIZE / 2, PLAIN_SIZE - 1);
		assert_memory_equal(blob.bytes.data, plain_text(), blob.bytes.size);
	}
}

TEST(long_spool_moves_to_a_file_that_has_no_name)
{
	auto_buffer struct buffer directory = { 0 };
	auto_blob struct blob blob = { 0 };
	const uint8_t *text = plain_text();
	struct spool spool = { 0 };

	buffer_printf(&directory, "%s/spool", getenv("TMPDIR"));
	spool.temp_dir = buffer_string(&directory);
	assert_int_equal(mkdir(spool.temp_dir, 0700), 0);
	for (int i = 0; i < 40; i++)
		assert_ok(spool_write(&spool, text, PLAIN_SIZE));
	assert_true(spool.on_disk);
	assert_int_equal(rmdir(spool.temp_dir), 0);
	assert_ok(spool_finish(&spool, &blob));
	blob_release(&blob, blob.bytes);
	for (size_t i = 0; i < 40; i++)
		assert_true(memcmp(blob.bytes.data + i * PLAIN_SIZE, text, PLAIN_SIZE) == 0);
}

TEST(only_regular_files_are_mapped)
{
	auto_buffer struct buffer fifo = { 0 };
	struct blob blob;

	buffer_printf(&fifo, "%s/fifo", getenv("TMPDIR"));
	assert_int_equal(mkfifo(buffer_string(&fifo), 0600), 0);
	assert_error(blob_map_path(fifo.data, &blob), PP_EIO, "fifo: is not a regular file");
	assert_error(blob_map_path("tests", &blob), PP_EIO, "tests: is a directory");
	assert_error(blob_map_path("absent", &blob), PP_ENOTFOUND, "absent");
}

RUN_TESTS(cmocka_unit_test(joined_and_padded_members_are_all_expanded),
	  cmocka_unit_test(stream_may_arrive_a_byte_at_a_time),
	  cmocka_unit_test(cut_stream_is_an_error_or_gives_its_start),
	  cmocka_unit_test(long_spool_moves_to_a_file_that_has_no_name),
	  cmocka_unit_test(only_regular_files_are_mapped))
