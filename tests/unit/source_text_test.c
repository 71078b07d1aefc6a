#include "analyzer/image/source_text.h"
#include "tests/support/unit.h"

static bool finds(const char *directory, const char *compile_dir, const char *file)
{
	struct source_tree tree = { directory };
	struct source_frame frame = { .file = file, .compile_dir = compile_dir, .line = 1 };
	const char *text;
	bool found;

	assert_ok(source_tree_line(&tree, &frame, &text));
	found = text && text_equal(text, "int puts(const char *text);");
	source_tree_deinit(&tree);
	return found;
}

TEST(file_is_found_by_the_tail_of_its_path)
{
	assert_true(finds("testdata", "/build/out", "../src/annotate/library.c"));
	assert_true(finds("testdata/annotate", "/build", "library.c"));
}

TEST(bare_name_of_a_file_from_elsewhere_is_not_taken)
{
	assert_false(finds("testdata/annotate", "/build", "/usr/include/library.c"));
	assert_false(finds("testdata/annotate", "/build", "/build-tools/library.c"));
	assert_true(finds("testdata/annotate", "/build", "/build/library.c"));
}

TEST(recorded_path_cannot_leave_the_tree)
{
	assert_false(finds("testdata/fuzz", NULL, "../annotate/library.c"));
	assert_false(finds("testdata/fuzz", "/..", "x/../../annotate/library.c"));
}

RUN_TESTS(cmocka_unit_test(file_is_found_by_the_tail_of_its_path),
	  cmocka_unit_test(bare_name_of_a_file_from_elsewhere_is_not_taken),
	  cmocka_unit_test(recorded_path_cannot_leave_the_tree))
