/* Each testdata/dwarf/NAME.lines holds llvm-symbolizer's answers. */
#include <stdio.h>

#include "analyzer/image/source_lines.h"
#include "tests/support/unit.h"

#define MOST_ADDRESSES 1000

static struct elf_file *open_file(const char *name)
{
	struct elf_file *file;
	struct blob contents;
	char path[100];

	snprintf(path, sizeof(path), "testdata/dwarf/%s", name);
	assert_ok(blob_map_path(path, &contents));
	assert_ok(elf_file_from_blob(&contents, path, &file));
	return file;
}

static struct image *open_image(const char *name)
{
	struct image *image;

	assert_ok(image_from_files(open_file(name), NULL, &image));
	return image;
}

static uint64_t text_start(const struct image *image)
{
	return elf_section_by_name(image->file, ".text")->link_addr;
}

static void put_location(struct buffer *out, size_t offset, const struct source_location *location)
{
	if (!location->count || !location->frames->function)
		return;
	buffer_printf(out, "%zu", offset);
	for (size_t i = 0; i < location->count; i++) {
		const struct source_frame *frame = &location->frames[i];

		buffer_printf(out, " %s %s:%u", frame->function, text_basename(frame->file),
			      frame->line);
	}
	buffer_putc(out, '\n');
}

/* Asks backwards, and closes the image before it looks at the answers. */
static void expect_lines(struct image *image, const char *model)
{
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	size_t count = (size_t)elf_section_by_name(image->file, ".text")->size;
	auto_buffer struct buffer found = { 0 }, wanted = { 0 };
	struct source_location locations[MOST_ADDRESSES];
	auto_blob struct blob lines = { 0 };
	uint64_t addrs[MOST_ADDRESSES];

	assert_in_range(count, 50, MOST_ADDRESSES);
	for (size_t i = 0; i < count; i++)
		addrs[i] = text_start(image) + count - 1 - i;
	assert_ok(source_lines_find(image,
				    &(struct source_request){ addrs, count, SOURCE_WITH_INLINES },
				    &pool, locations));
	image_destroy(image);
	for (size_t i = 0; i < count; i++)
		put_location(&found, i, &locations[count - 1 - i]);
	buffer_printf(&wanted, "testdata/dwarf/%s.lines", model);
	assert_ok(blob_map_path(buffer_string(&wanted), &lines));
	wanted.size = 0;
	buffer_put(&wanted, lines.bytes.data, lines.bytes.size);
	assert_string_equal(buffer_string(&found), buffer_string(&wanted));
}

TEST(every_compiler_and_version_agrees_with_llvm)
{
	static const char *const names[] = { "gcc5",	"gcc4",	  "gcc5-64bit",
					     "gcc-lto", "clang5", "clang4" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		expect_lines(open_image(names[i]), names[i]);
}

TEST(modules_are_relocated)
{
	expect_lines(open_image("s390x.ko"), "s390x.ko");
	expect_lines(open_image("arm.ko"), "arm.ko");
}

TEST(compressed_sections_are_inflated)
{
	expect_lines(open_image("gcc5-zlib"), "gcc5");
	expect_lines(open_image("gcc5-zdebug"), "gcc5");
	expect_lines(open_image("gcc5-zstd"), "gcc5");
	expect_lines(open_image("s390x-zlib.ko"), "s390x.ko");
}

TEST(names_come_from_the_dwz_file)
{
	struct image *image = open_image("gcc5-dwz");

	image->dwz_file = open_file("shared.dwz");
	expect_lines(image, "gcc5");
}

/* libdw would find it beside the file. */
TEST(dwz_file_is_not_looked_for)
{
	cleanup(warnings_deinit) struct warnings warnings = WARNINGS_INIT;
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	struct image *image = open_image("gcc5-dwz");
	uint64_t addr = text_start(image);
	struct source_location location;

	assert_ok(source_lines_find(
		image, &(struct source_request){ &addr, 1, SOURCE_WITH_INLINES, &warnings }, &pool,
		&location));
	assert_int_equal(location.count, 0);
	assert_int_equal(warnings.list.count, 1);
	assert_contains(warnings.list.items->text,
			"from gcc5-dwz: part of its DWARF is in a dwz file");
	image_destroy(image);
}

TEST(line_alone_is_the_innermost)
{
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	struct image *image = open_image("arm.ko");
	uint64_t addrs[] = { text_start(image) + 28, 8, text_start(image) + 28 };
	struct source_location locations[ARRAY_SIZE(addrs)];

	assert_ok(source_lines_find(image, &(struct source_request){ addrs, ARRAY_SIZE(addrs) },
				    &pool, locations));
	assert_int_equal(locations[1].count, 0);
	for (size_t i = 0; i < ARRAY_SIZE(addrs); i += 2) {
		assert_int_equal(locations[i].count, 1);
		assert_string_equal(locations[i].frames->file, "inner.h");
		assert_string_equal(locations[i].frames->compile_dir, "/src");
		assert_int_equal(locations[i].frames->line, 10);
	}
	image_destroy(image);
}

RUN_TESTS(cmocka_unit_test(every_compiler_and_version_agrees_with_llvm),
	  cmocka_unit_test(modules_are_relocated),
	  cmocka_unit_test(compressed_sections_are_inflated),
	  cmocka_unit_test(names_come_from_the_dwz_file),
	  cmocka_unit_test(dwz_file_is_not_looked_for),
	  cmocka_unit_test(line_alone_is_the_innermost))
