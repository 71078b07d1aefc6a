/* cmocka, and assertions about this project's errors. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "formats/base/buffer.h"
#include "tests/support/registry.h"

/* Starts a test that needs no state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Ends a test file: RUN_TESTS(cmocka_unit_test(first), cmocka_unit_test(second)) */
#define RUN_TESTS(...)                                             \
	static int run_cases(void)                                 \
	{                                                          \
		const struct CMUnitTest tests[] = { __VA_ARGS__ }; \
		return cmocka_run_group_tests(tests, NULL, NULL);  \
	}                                                          \
	REGISTER_TEST_FILE(.run_cases = run_cases)

#define assert_ok(call) check_ok((call), __FILE__, __LINE__)
/* @call must fail with @code, and with @text in its message. */
#define assert_error(call, code, text) check_error((call), (code), (text), __FILE__, __LINE__)
#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)

void check_ok(struct pp_error *error, const char *file, int line);
void check_error(struct pp_error *error, enum pp_errc code, const char *text, const char *file,
		 int line);
void check_contains(const char *text, const char *part, const char *file, int line);
