/*
 * A fallible function returns NULL, or an error that the caller owns.
 * A message names the file, the cause and the next step.
 */
#pragma once

#include "formats/base/compiler.h"

enum pp_errc {
	PP_ENOMEM = 1,
	PP_EIO,
	PP_ECORRUPT,
	PP_EUNSUPPORTED,
	PP_EMISMATCH,
	PP_ENOTFOUND,
	PP_EUSAGE, /* the request is wrong, not the input */
	PP_ELIMIT, /* the input is past a documented limit */
	PP_ECHECK, /* a check that the user asked for failed */
	PP_ESTOPPED, /* the consumer wants no more */
};

struct pp_error {
	enum pp_errc code; /* what a program branches on */
	const char *message; /* what a person reads, outermost context first */
};

/* None of these returns NULL: if allocation fails, error_no_memory() comes back. */
#define error_maker __attribute__((returns_nonnull, warn_unused_result))

error_maker struct pp_error *error_no_memory(void);
error_maker struct pp_error *error_new(enum pp_errc code, const char *format, ...)
	printf_like(2, 3);
/* "<format>: <what errno means>" */
error_maker struct pp_error *error_from_errno(int number, const char *format, ...)
	printf_like(2, 3);
/* Consumes @cause: "<format>: <cause>". */
error_maker struct pp_error *error_wrap(struct pp_error *cause, const char *format, ...)
	printf_like(2, 3);

/* Copies an error that must be returned more than once. The copy of NULL is NULL. */
must_check struct pp_error *error_copy(const struct pp_error *error);
void error_free(struct pp_error *error);

/* Returns from the calling function if @call fails. Scope guards do the cleaning up. */
#define TRY(call)                                 \
	do {                                      \
		struct pp_error *tried_ = (call); \
		if (unlikely(tried_))             \
			return tried_;            \
	} while (0)

/* For a result that is optional: true if @error is NULL, and frees it otherwise. */
static inline bool succeeded(struct pp_error *error)
{
	if (!error)
		return true;
	error_free(error);
	return false;
}
