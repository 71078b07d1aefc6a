#include "analyzer/symbols/suggest.h"
#include "tests/support/unit.h"

static void assert_suggested(const char *wanted, const char *expected)
{
	static const char *const names[] = { "vfs_readv", "vfs_read", "vfs_write.isra.0",
					     "vfs_read", "ksys_read" };

	for (int backward = 0; backward < 2; backward++) {
		struct suggestions suggestions = { wanted };
		auto_buffer struct buffer text = { 0 };

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			suggestions_offer(&suggestions,
					  names[backward ? ARRAY_SIZE(names) - 1 - i : i]);
		assert_int_equal(suggestions_put(&suggestions, &text), *expected != '\0');
		assert_string_equal(buffer_string(&text), expected);
	}
}

TEST(nearest_come_first_and_once_in_any_order_of_offers)
{
	assert_suggested("vfs_raed", "; did you mean vfs_read or vfs_readv?");
}

TEST(clone_and_longer_name_are_offered)
{
	assert_suggested("vfs_write", "; did you mean vfs_write.isra.0?");
	assert_suggested("ksys", "; did you mean ksys_read?");
}

TEST(nothing_is_offered_for_a_far_name)
{
	assert_suggested("schedule", "");
}

RUN_TESTS(cmocka_unit_test(nearest_come_first_and_once_in_any_order_of_offers),
	  cmocka_unit_test(clone_and_longer_name_are_offered),
	  cmocka_unit_test(nothing_is_offered_for_a_far_name))
