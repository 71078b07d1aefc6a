/* Splits the value of an environment variable into words, with a shell's quoting. */
#pragma once

#include "formats/base/text.h"

/*
 * Appends the words of the variable @name, if it is set, and then a NULL. Quotes and backslashes
 * work as in a shell, and ~/ starts a path in the home directory. Nothing else is expanded.
 */
must_check struct pp_error *shell_words_of(const char *name, struct arena *arena,
					   string_vector *out);
