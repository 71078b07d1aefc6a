/* What a compiler's suffixes on a symbol's name mean. */
#pragma once

#include "formats/base/compiler.h"

enum symbol_role {
	ROLE_ENTRY, /* the function itself, or a clone of it */
	ROLE_PART, /* what is left once the start of a function is split off */
	ROLE_NONE, /* a .cold piece, padding, or another label */
};

enum symbol_role symbol_role_of(const char *name);

/* How much of @name is the name in the source. */
size_t symbol_base_length(const char *name);

/* Whether the symbol, or the function that it is a piece or clone of, matches the glob. */
bool symbol_name_matches(const char *name, const char *pattern);
