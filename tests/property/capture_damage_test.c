/* A capture that is cut or overwritten anywhere keeps the samples that the damage spared. */
#include "formats/perf/capture.h"
#include "tests/support/capture_builder.h"
#include "tests/support/random.h"
#include "tests/support/unit.h"

#define SAMPLES 60
#define SAMPLE_SIZE 80
#define MARK "\x5a\x5a\x5a\x5a\x5a\x5a\x5a\x5a"

static const char *const plain_forms[] = { "", "endian=big", "layout=pipe", "killed" };

static struct blob build(const char *form)
{
	struct capture_builder *builder = capture_builder_create(form);
	struct blob blob;

	capture_builder_add(builder,
			    "header arch=x86_64\nevent\ncomm name=sh\n"
			    "sample repeat=%d ip=0x5a5a5a5a5a5a5a5a",
			    SAMPLES);
	blob = capture_builder_finish(builder);
	capture_builder_destroy(builder);
	return blob;
}

/* The address follows the header and the identifier. */
static size_t first_sample_of(struct bytes capture)
{
	return (size_t)((const uint8_t *)memmem(capture.data, capture.size, MARK, 8) -
			capture.data) -
	       16;
}

struct outcome {
	uint64_t samples;
	size_t warnings;
};

/* Takes @damaged over. */
static struct outcome open_damaged(struct buffer *damaged)
{
	struct warnings warnings = WARNINGS_INIT;
	const struct capture_options options = { .threads = 1, .warnings = &warnings };
	struct capture_files files = { 0 };
	struct outcome outcome = { 0 };
	struct capture *capture;
	struct blob contents;

	assert_ok(blob_from_buffer(damaged, &contents));
	assert_ok(capture_files_add(&files, "data", &contents));
	if (succeeded(capture_open("damaged", &files, &options, &capture))) {
		outcome = (struct outcome){ capture->totals.by_type[RECORD_SAMPLE],
					    warnings.list.count };
		capture_close(capture);
	}
	warnings_deinit(&warnings);
	return outcome;
}

static struct outcome open_cut(struct bytes whole, size_t size)
{
	struct buffer cut = { 0 };

	buffer_put(&cut, whole.data, size);
	return open_damaged(&cut);
}

TEST(cut_at_any_byte_keeps_every_whole_sample_and_warns_once)
{
	for (size_t i = 0; i < ARRAY_SIZE(plain_forms); i++) {
		auto_blob struct blob whole = build(plain_forms[i]);
		size_t first = first_sample_of(whole.bytes);

		for (size_t size = 0; size < whole.bytes.size; size++) {
			struct outcome outcome = open_cut(whole.bytes, size);
			size_t kept = size < first ? 0 : (size - first) / SAMPLE_SIZE;

			assert_int_equal(outcome.samples, MIN(kept, SAMPLES));
			/* A pipe that ends between two records looks whole. */
			if (kept && (size - first) % SAMPLE_SIZE && outcome.warnings != 1)
				fail_msg("'%s' cut at %zu has %zu warnings", plain_forms[i], size,
					 outcome.warnings);
		}
	}
}

TEST(longer_cut_of_a_compressed_capture_never_has_fewer_samples)
{
	static const char *const forms[] = { "compress=81 chunk=300",
					     "compress=83 chunk=300 layout=pipe" };

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		auto_blob struct blob whole = build(forms[i]);
		uint64_t before = 0;

		for (size_t size = 0; size <= whole.bytes.size; size += size % 4 ? 3 : 1) {
			uint64_t samples = open_cut(whole.bytes, size).samples;

			assert_in_range(samples, before, before + 4);
			before = samples;
		}
		assert_in_range(before, SAMPLES - 4, SAMPLES);
	}
}

TEST(reading_resumes_after_an_overwritten_header)
{
	uint64_t seed = 1;

	for (size_t round = 0; round < 400; round++) {
		auto_blob struct blob whole = build(plain_forms[round % 3]);
		size_t victim = random_below(&seed, SAMPLES - 12),
		       length = 8 + 8 * random_below(&seed, 25);
		size_t at = first_sample_of(whole.bytes) + victim * SAMPLE_SIZE;
		struct buffer damaged = { 0 };
		struct outcome outcome;

		buffer_put(&damaged, whole.bytes.data, whole.bytes.size);
		for (size_t i = 0; i < length; i++)
			damaged.data[at + i] = (char)(round % 2 ? random_below(&seed, 256) : 0);
		outcome = open_damaged(&damaged);
		assert_int_equal(outcome.samples,
				 SAMPLES - (length + SAMPLE_SIZE - 1) / SAMPLE_SIZE);
		assert_int_equal(outcome.warnings, 1);
	}
}

RUN_TESTS(cmocka_unit_test(cut_at_any_byte_keeps_every_whole_sample_and_warns_once),
	  cmocka_unit_test(longer_cut_of_a_compressed_capture_never_has_fewer_samples),
	  cmocka_unit_test(reading_resumes_after_an_overwritten_header))
