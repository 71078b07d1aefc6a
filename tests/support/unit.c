#include "tests/support/unit.h"

void check_ok(struct pp_error *error, const char *file, int line)
{
	if (error) {
		print_error("unexpected error: %s\n", error->message);
		_fail(file, line);
	}
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
	if (!text || !strstr(text, part)) {
		print_error("no '%s' in '%s'\n", part, text ?: "(null)");
		_fail(file, line);
	}
}

void check_error(struct pp_error *error, enum pp_errc code, const char *text, const char *file,
		 int line)
{
	if (!error) {
		print_error("expected an error that says '%s'\n", text);
		_fail(file, line);
		return;
	}
	check_contains(error->message, text, file, line);
	_assert_int_equal(error->code, code, file, line);
	error_free(error);
}
