/* The option parser, on a table with one option of each kind. */
#include "analyzer/cli/options.h"
#include "tests/support/unit.h"

static struct settings {
	bool flag, no_infer;
	enum tristate children;
	unsigned int verbosity, jobs;
	const char *input, *graph;
	string_vector images, sort, operands;
	struct optional_u64 offset;
	double limit;
} got;

#define AT(member) offsetof(struct settings, member)

static const struct option_spec specs[] = {
	{ "flag", 'n', OPTION_FLAG, AT(flag), NULL, "a flag" },
	{ "no-infer", 0, OPTION_FLAG, AT(no_infer) },
	{ "children", 0, OPTION_TRISTATE, AT(children), NULL, "two\nlines" },
	{ "verbose", 'v', OPTION_COUNT, AT(verbosity) },
	{ "jobs", 'j', OPTION_UINT, AT(jobs), "N" },
	{ "input", 'i', OPTION_TEXT, AT(input), "FILE" },
	{ "graph", 'g', OPTION_OPTIONAL_TEXT, AT(graph), "HOW", "a graph" },
	{ "images", 0, OPTION_REPEATED, AT(images), "PATH" },
	{ "sort", 's', OPTION_LIST, AT(sort), "KEYS" },
	{ "offset", 0, OPTION_U64, AT(offset), "N" },
	{ "limit", 0, OPTION_DOUBLE, AT(limit), "PERCENT" },
	{ "gtk", 0, OPTION_UNSUPPORTED, 0, NULL, "use --tui" },
	{ 0 },
};

static const struct option_table table = { "Options", specs, &got };
static struct arena arena;

/* Forgets the parse before. */
static struct pp_error *parse(const char *line)
{
	auto_vector string_vector words = { 0 };

	options_release(&table, 1);
	vector_deinit(&got.operands);
	arena_deinit(&arena);
	got = (struct settings){ 0 };
	assert_ok(text_split(line, ' ', &arena, &words));
	assert_ok(vector_push(&words, NULL));
	return options_parse(&table, 1, (char **)words.items, &arena, &got.operands, NULL);
}

TEST(value_may_be_attached_or_follow)
{
	static const char *const lines[] = { "-i x", "-ix", "--input x", "--input=x", "-nix" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		assert_ok(parse(lines[i]));
		assert_string_equal(got.input, "x");
		assert_int_equal(got.operands.count, 0);
	}
}

TEST(last_of_an_option_and_its_opposite_wins)
{
	assert_ok(parse("-n --no-flag --no-infer --infer --children --no-children -vv -v"));
	assert_false(got.flag);
	assert_false(got.no_infer);
	assert_int_equal(got.children, TRISTATE_NO);
	assert_int_equal(got.verbosity, 3);
}

TEST(optional_value_does_not_swallow_an_option)
{
	assert_ok(parse("-g -n"));
	assert_string_equal(got.graph, "");
	assert_true(got.flag);
	assert_ok(parse("-g folded"));
	assert_string_equal(got.graph, "folded");
}

TEST(lists_split_at_commas_and_paths_do_not)
{
	assert_ok(parse("-s comm,,dso -s sym --images a,b --images c"));
	assert_int_equal(got.sort.count, 3);
	assert_string_equal(got.sort.items[2], "sym");
	assert_int_equal(got.images.count, 2);
	assert_string_equal(got.images.items[0], "a,b");
}

TEST(operands_may_come_anywhere)
{
	assert_ok(parse("a -n - -- -v"));
	assert_int_equal(got.operands.count, 3);
	assert_string_equal(got.operands.items[1], "-");
	assert_string_equal(got.operands.items[2], "-v");
	assert_int_equal(got.verbosity, 0);
}

TEST(numbers_are_checked)
{
	assert_ok(parse("-j8 --offset 0x1e00000 --limit 0.5%"));
	assert_int_equal(got.jobs, 8);
	assert_true(got.offset.is_set && got.offset.value == 0x1e00000);
	assert_true(got.limit == 0.5);
	assert_error(parse("-j 4294967296"), PP_EUSAGE, "--jobs takes a number");
	assert_error(parse("-j -1"), PP_EUSAGE, "not '-1'");
	assert_error(parse("--limit nan"), PP_EUSAGE, "not 'nan'");
}

TEST(mistakes_say_what_would_be_right)
{
	assert_error(parse("--chidlren"), PP_EUSAGE, "did you mean --children?");
	assert_error(parse("-nZ"), PP_EUSAGE, "unknown option -Z");
	assert_error(parse("--input"), PP_EUSAGE, "needs a value: FILE");
	assert_error(parse("--flag=1"), PP_EUSAGE, "takes no value");
	assert_error(parse("--no-input"), PP_EUSAGE, "unknown option");
	assert_error(parse("--gtk"), PP_EUSAGE, "use --tui");
}

TEST(help_shows_only_options_that_have_help)
{
	auto_buffer struct buffer out = { 0 };

	options_put_help(&out, &table, 1);
	assert_string_equal(buffer_string(&out), "\nOptions:\n"
						 "  -n, --flag                  a flag\n"
						 "      --[no-]children         two\n"
						 "                              lines\n"
						 "  -g, --graph [HOW]           a graph\n");
}

RUN_TESTS(cmocka_unit_test(value_may_be_attached_or_follow),
	  cmocka_unit_test(last_of_an_option_and_its_opposite_wins),
	  cmocka_unit_test(optional_value_does_not_swallow_an_option),
	  cmocka_unit_test(lists_split_at_commas_and_paths_do_not),
	  cmocka_unit_test(operands_may_come_anywhere), cmocka_unit_test(numbers_are_checked),
	  cmocka_unit_test(mistakes_say_what_would_be_right),
	  cmocka_unit_test(help_shows_only_options_that_have_help))
