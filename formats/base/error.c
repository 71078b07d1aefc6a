#include "formats/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct pp_error no_memory = { PP_ENOMEM, "out of memory" };

struct pp_error *error_no_memory(void)
{
	return (struct pp_error *)&no_memory;
}

printf_like(3, 0) static struct pp_error *compose(enum pp_errc code, const char *cause,
						  const char *format, va_list args)
{
	auto_free char *context = NULL;
	struct pp_error *error;
	size_t size;

	if (vasprintf(&context, format, args) < 0) {
		context = NULL;
		return error_no_memory();
	}
	size = strlen(context) + (cause ? strlen(cause) + 2 : 0) + 1;
	error = malloc(sizeof(*error) + size);
	if (!error)
		return error_no_memory();
	snprintf((char *)(error + 1), size, "%s%s%s", context, cause ? ": " : "",
		 cause ? cause : "");
	error->code = code;
	error->message = (const char *)(error + 1);
	return error;
}

struct pp_error *error_new(enum pp_errc code, const char *format, ...)
{
	struct pp_error *error;
	va_list args;

	va_start(args, format);
	error = compose(code, NULL, format, args);
	va_end(args);
	return error;
}

struct pp_error *error_from_errno(int number, const char *format, ...)
{
	enum pp_errc code = number == ENOENT ? PP_ENOTFOUND : number == ENOMEM ? PP_ENOMEM : PP_EIO;
	struct pp_error *error;
	char text[128];
	va_list args;

	va_start(args, format);
	error = compose(code, strerror_r(number, text, sizeof(text)), format, args);
	va_end(args);
	return error;
}

struct pp_error *error_wrap(struct pp_error *cause, const char *format, ...)
{
	struct pp_error *error;
	va_list args;

	va_start(args, format);
	error = compose(cause->code, cause->message, format, args);
	va_end(args);
	error_free(cause);
	return error;
}

struct pp_error *error_copy(const struct pp_error *error)
{
	return error ? error_new(error->code, "%s", error->message) : NULL;
}

void error_free(struct pp_error *error)
{
	if (error != &no_memory)
		free(error);
}
