/* The expected names are those of c++filt -p, less Rust's hashes. */
#include "analyzer/symbols/demangle.h"
#include "tests/support/unit.h"

/* A NULL @expected means that the name is left alone. */
static void assert_demangles(const char *symbol, const char *expected)
{
	auto_buffer struct buffer out = { 0 };

#ifndef HAVE_LIBIBERTY
	expected = NULL;
#endif
	buffer_putc(&out, '>');
	assert_int_equal(demangle(&out, symbol), expected != NULL);
	assert_string_equal(buffer_string(&out) + 1, expected ?: "");
}

TEST(cxx_names_lose_their_parameters)
{
	assert_demangles("_ZN5shape4areaEii", "shape::area");
	assert_demangles("_ZN5shape4areaEii.cold", "shape::area");
	assert_demangles("_ZNSt6vectorIiSaIiEE9push_backERKi",
			 "std::vector<int, std::allocator<int> >::push_back");
	assert_demangles("_Znwm@plt", "operator new@plt");
}

TEST(both_rust_schemes_lose_their_hashes)
{
	assert_demangles("_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE",
			 "core::ptr::drop_in_place<u8>");
	assert_demangles("_ZN3app4main17h0123456789abcdefE.llvm.123", "app::main");
	assert_demangles("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar");
}

TEST(other_names_are_left_alone)
{
	assert_demangles("", NULL);
	assert_demangles("main", NULL);
	assert_demangles("i", NULL);
	assert_demangles("_ZN5shape", NULL);
	assert_demangles("_RNvNtCs1234_7mycrate3foo9", NULL);
	assert_demangles("_GLOBAL_OFFSET_TABLE_", NULL);
}

TEST(a_name_that_doubles_thirty_times_is_refused)
{
	auto_buffer struct buffer name = { 0 };

	buffer_puts(&name, "_Z1fI1pIiiE");
	for (const char *id = "123456789ABCDEFGHIJKLMNOPQRSTU"; *id; id++)
		buffer_printf(&name, "S0_IS%c_S%c_E", *id, *id);
	buffer_puts(&name, "Evv");
	assert_demangles(buffer_string(&name), NULL);
	assert_demangles("_Z1fI1pIiiES0_IS1_S1_EEvv",
			 "f<p<int, int>, p<p<int, int>, p<int, int> > >");
}

RUN_TESTS(cmocka_unit_test(cxx_names_lose_their_parameters),
	  cmocka_unit_test(both_rust_schemes_lose_their_hashes),
	  cmocka_unit_test(other_names_are_left_alone),
	  cmocka_unit_test(a_name_that_doubles_thirty_times_is_refused))
