/* The values are those in testdata/btf/src. */
#include "analyzer/image/image_types.h"
#include "tests/support/unit.h"

static struct image *open_image(const char *path)
{
	struct elf_file *file;
	struct image *image;
	struct blob contents;

	assert_ok(blob_map_path(path, &contents));
	assert_ok(elf_file_from_blob(&contents, path, &file));
	assert_ok(image_from_files(file, NULL, &image));
	return image;
}

static struct catalog_match enumerator(struct type_catalog *catalog, const char *name)
{
	struct catalog_match match;

	assert_ok(catalog_find(catalog, FORM_ENUMERATOR, name, &match));
	return match;
}

TEST(enumerators_have_the_same_values_in_dwarf_and_btf)
{
	const char *paths[] = { "testdata/btf/dwarf/vmlinux", "testdata/btf/bare/vmlinux" };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct image *image = open_image(paths[i]);
		struct type_catalog *catalog;

		assert_ok(image_open_catalog(image, NULL, &catalog));
		assert_int_equal(catalog_has_btf(catalog), i);
		assert_int_equal(enumerator(catalog, "VERDICT_DROP").value, -2);
		assert_int_equal(enumerator(catalog, "VERDICT_PASS").value, 7);
		assert_int_equal(enumerator(catalog, "WIDE_BIT").value, INT64_C(1) << 40);
		assert_int_equal(enumerator(catalog, "LIMIT").count, MATCH_SEVERAL);
		assert_int_equal(enumerator(catalog, "verdict").count, MATCH_NONE);
		catalog_close(catalog);
		image_destroy(image);
	}
}

static void expect_problem(struct type_sources sources, const char *text)
{
	struct type_catalog *catalog;

	assert_ok(catalog_open(&sources, &catalog));
	assert_false(catalog_has_btf(catalog));
	assert_contains(catalog_btf_problem(catalog), text);
	catalog_close(catalog);
}

TEST(btf_that_is_cut_or_on_another_base_is_not_believed)
{
	struct image *module = open_image("testdata/btf/bare/toyfs.ko");
	struct image *other = open_image("testdata/btf/bare/x86_64.ko");
	struct bytes whole = image_btf(other);

	expect_problem((struct type_sources){ .btf = { whole.data, whole.size - 1 } }, "cut short");
	expect_problem((struct type_sources){ .btf = image_btf(module), .base_btf = whole },
		       "another build");
	image_destroy(module);
	image_destroy(other);
}

RUN_TESTS(cmocka_unit_test(enumerators_have_the_same_values_in_dwarf_and_btf),
	  cmocka_unit_test(btf_that_is_cut_or_on_another_base_is_not_believed))
