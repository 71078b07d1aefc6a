/* Reading numbers and strings from bytes, and writing text and JSON. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "formats/base/build_id.h"
#include "formats/base/cursor.h"
#include "formats/base/digits.h"
#include "formats/base/json.h"
#include "formats/base/text.h"
#include "tests/support/unit.h"

#define BYTES(literal) ((struct bytes){ (const uint8_t *)(literal), sizeof(literal) - 1 })

TEST(cursor_reads_either_byte_order_at_any_alignment)
{
	struct bytes bytes = BYTES("\1\2\3\4\5\6\7\x8\x9\xa\xb\xc\xd\xe\xf");
	struct cursor big = cursor_over(bytes, true), little = cursor_over(bytes, false);

	assert_int_equal(cursor_u8(&big), 1);
	assert_int_equal(cursor_u16(&big), 0x0203);
	assert_int_equal(cursor_u32(&big), 0x04050607);
	assert_int_equal(cursor_u64(&big), 0x08090a0b0c0d0e0f);
	assert_false(big.overrun);
	assert_int_equal(cursor_uint(&little, 3), 0x030201);
	assert_int_equal(cursor_u64(&little), 0x0b0a090807060504);
}

TEST(cursor_overrun_is_sticky)
{
	struct cursor cursor = cursor_over(BYTES("abc"), false);

	assert_int_equal(cursor_u32(&cursor), 0);
	assert_int_equal(cursor_u8(&cursor), 0);
	assert_true(cursor.overrun);

	cursor = cursor_over(BYTES("abcdefgh"), false);
	assert_null(cursor_take(&cursor, BIT(61) + 1, 8));

	cursor = cursor_over(BYTES("ab\0cd"), false);
	assert_string_equal(cursor_string(&cursor), "ab");
	assert_string_equal(cursor_string(&cursor), "");
	assert_true(cursor.overrun);
}

TEST(ranges_and_strings_must_end_inside)
{
	struct bytes bytes = BYTES("ab\0cd");

	assert_int_equal(bytes_slice(bytes, 3, 2).size, 2);
	assert_null(bytes_slice(bytes, 3, 3).data);
	assert_null(bytes_slice(bytes, 2, UINT64_MAX).data);
	assert_null(bytes_from(bytes, 6).data);
	assert_string_equal(bytes_string(bytes, 1), "b");
	assert_null(bytes_string(bytes, 3));
}

TEST(numbers_are_read_whole_or_not_at_all)
{
	static const char *const bad[] = {
		"", "0x", "-1", " 1", "1 ", "1a", "18446744073709551616"
	};
	uint64_t value;

	assert_true(text_to_u64("010", 0, &value) && value == 10);
	assert_true(text_to_u64("0XfF", 0, &value) && value == 255);
	assert_true(text_to_u64("ffffffffffffffff", 16, &value) && value == UINT64_MAX);
	assert_false(text_to_u64("0x10", 10, &value));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(text_to_u64(bad[i], 0, &value));
}

TEST(distance_counts_a_swap_as_one)
{
	assert_int_equal(text_distance("report", "report", 2), 0);
	assert_int_equal(text_distance("reprot", "report", 2), 1);
	assert_int_equal(text_distance("kitten", "sitting", 5), 3);
	assert_int_equal(text_distance("abcdef", "uvwxyz", 2), 3);
}

TEST(numbers_are_padded_and_never_cut)
{
	auto_buffer struct buffer out = { 0 };

	buffer_put_decimal(&out, 0, 3, ' ');
	buffer_put_hex(&out, 0xab, 4, '0');
	buffer_put_decimal(&out, UINT64_MAX, 2, ' ');
	assert_string_equal(buffer_string(&out), "  000ab18446744073709551615");
}

static void expect_number_as_printf(uint64_t value, int width)
{
	auto_buffer struct buffer ours = { 0 }, theirs = { 0 };

	buffer_put_decimal(&ours, value, (size_t)width, ' ');
	buffer_put_decimal(&ours, value, (size_t)width, '0');
	buffer_put_hex(&ours, value, (size_t)width, ' ');
	buffer_put_hex(&ours, value, (size_t)width, '0');
	buffer_printf(&theirs, "%*" PRIu64 "%0*" PRIu64 "%*" PRIx64 "%0*" PRIx64, width, value,
		      width, value, width, value, width, value);
	assert_string_equal(buffer_string(&ours), buffer_string(&theirs));
}

TEST(numbers_are_as_printf_spells_them)
{
	for (uint64_t value = 0; value < 10000; value++)
		expect_number_as_printf(value * 10001, (int)value % 10);
	for (int width = 0; width < 40; width++) {
		for (uint64_t power = 1, i = 0; i < 64; i++, power *= 10) {
			expect_number_as_printf(power, width);
			expect_number_as_printf(power - 1, width);
			expect_number_as_printf(BIT(i), width);
			expect_number_as_printf(UINT64_MAX >> i, width);
		}
	}
}

TEST(digits_in_fixed_columns_are_as_printf_spells_them)
{
	for (unsigned int bits = 0; bits <= 64; bits++) {
		uint64_t value = bits ? UINT64_C(0xfedcba9876543210) >> (64 - bits) : 0;
		uint32_t small = (uint32_t)(value % 100000000);
		char ours[48], theirs[48];

		*write_last_digits(write_last_digits(write_address(ours, value), small, 8), small,
				   6) = 0;
		snprintf(theirs, sizeof(theirs), "%16" PRIx64 "%08" PRIu32 "%06" PRIu32, value,
			 small, small % 1000000);
		assert_string_equal(ours, theirs);
	}
}

TEST(only_hexadecimal_digits_have_a_value)
{
	for (int c = -128; c < 256; c++) {
		char text[] = { (char)c, 0 }, *end;
		unsigned long value = strtoul(text, &end, 16);

		assert_int_equal(digit_value(c), end == text ? 16 : value);
	}
}

TEST(printf_grows_the_buffer_at_every_length)
{
	for (int length = 1; length < 300; length++) {
		auto_buffer struct buffer out = { 0 };

		buffer_printf(&out, "%*d", length, 7);
		assert_int_equal(out.size, length);
		assert_int_equal(out.data[length - 1], '7');
	}
}

TEST(lack_of_memory_is_sticky)
{
	auto_buffer struct buffer out = { 0 };

	assert_false(buffer_reserve(&out, SIZE_MAX / 2));
	buffer_puts(&out, "more");
	assert_error(buffer_check(&out), PP_ENOMEM, "out of memory");
}

TEST(controls_and_bad_utf8_cannot_reach_a_terminal)
{
	static const struct {
		const char *text, *safe;
	} cases[] = {
		{ "a\033[2J\n\177", "a\\x1b[2J\\x0a\\x7f" },
		{ "é€😀", "é€😀" },
		{ "\xc2\x9b", "\\xc2\\x9b" },
		{ "\xc0\xaf", "\\xc0\\xaf" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },
		{ "\xe2\x82", "\\xe2\\x82" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		auto_buffer struct buffer out = { 0 };

		buffer_put_safe(&out, cases[i].text);
		assert_string_equal(buffer_string(&out), cases[i].safe);
	}
}

TEST(padding_counts_characters)
{
	auto_buffer struct buffer out = { 0 };

	buffer_put_safe_padded(&out, "é", 3);
	buffer_put_safe_padded(&out, "\t", -5);
	assert_string_equal(buffer_string(&out), "  é\\x09 ");
}

TEST(json_is_valid_and_safe_inside_html)
{
	auto_buffer struct buffer out = { 0 };
	struct json json = json_begin_document(&out, 0);

	json_string(&json, "s", "\"\\\n</script>é\xff");
	json_begin_array(&json, "a");
	json_int(&json, NULL, INT64_MIN);
	json_number(&json, NULL, 0.126, 2);
	json_number(&json, NULL, NAN, 2);
	json_address(&json, NULL, 0xc0de);
	json_begin_object(&json, NULL);
	json_end_object(&json);
	json_bool(&json, NULL, true);
	json_end_array(&json);
	json_end_object(&json);
	assert_string_equal(buffer_string(&out),
			    "{\"schema\":1,\"s\":\"\\\"\\\\\\u000a\\u003c/script>é\\ufffd\","
			    "\"a\":[-9223372036854775808,0.13,null,\"0xc0de\",{},true]}\n");
}

TEST(wrapped_error_keeps_its_code_and_reads_outermost_first)
{
	assert_error(error_wrap(error_from_errno(ENOENT, "data.%d", 3), "%s", "perf.data"),
		     PP_ENOTFOUND, "perf.data: data.3: No such file or directory");
}

TEST(short_build_id_equals_its_padded_form)
{
	struct build_id bare = build_id_from(BYTES("\xab\x01"));
	struct build_id padded = build_id_from(BYTES("\xab\x01\0\0"));
	struct build_id other = build_id_from(BYTES("\xab\x01\0\1"));

	assert_true(build_id_equal(&bare, &padded));
	assert_false(build_id_equal(&bare, &other));
	assert_string_equal(build_id_text(&bare).hex, "ab01");
	assert_int_equal(build_id_from(BYTES("\0\0\0\0")).size, 0);
}

RUN_TESTS(cmocka_unit_test(cursor_reads_either_byte_order_at_any_alignment),
	  cmocka_unit_test(cursor_overrun_is_sticky),
	  cmocka_unit_test(ranges_and_strings_must_end_inside),
	  cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
	  cmocka_unit_test(distance_counts_a_swap_as_one),
	  cmocka_unit_test(numbers_are_padded_and_never_cut),
	  cmocka_unit_test(numbers_are_as_printf_spells_them),
	  cmocka_unit_test(digits_in_fixed_columns_are_as_printf_spells_them),
	  cmocka_unit_test(only_hexadecimal_digits_have_a_value),
	  cmocka_unit_test(printf_grows_the_buffer_at_every_length),
	  cmocka_unit_test(lack_of_memory_is_sticky),
	  cmocka_unit_test(controls_and_bad_utf8_cannot_reach_a_terminal),
	  cmocka_unit_test(padding_counts_characters),
	  cmocka_unit_test(json_is_valid_and_safe_inside_html),
	  cmocka_unit_test(wrapped_error_keeps_its_code_and_reads_outermost_first),
	  cmocka_unit_test(short_build_id_equals_its_padded_form))
