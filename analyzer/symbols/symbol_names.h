/* The grammar of symbols' names: a linker's markers, and a compiler's prefixes and suffixes. */
#pragma once

#include "formats/base/buffer.h"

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

/* The length of the suffix that starts at @text, such as ".isra.0" or ".cold"; 0 if it is none. */
size_t symbol_suffix_length(const char *text);

/* The length of "f" in "f.cold" or "f.cold.3", a part that no call enters; 0 for other names. */
size_t symbol_cold_owner_length(const char *name);
#define symbol_name_is_cold(name) (symbol_cold_owner_length(name) > 0)

/* Whether the compiler may have changed the parameters and the result of this clone. */
bool symbol_name_has_own_signature(const char *name);
/* Whether this clone may return nothing, though the function in the source returns a value. */
bool symbol_name_may_lose_result(const char *name);

/* Appends a demangled @name without template arguments and tags: "a::f" for "a<T>::f[abi:x]". */
void symbol_put_bare_name(struct buffer *out, const char *name);
/* What follows the next "::" or package's dot in @name, outside any brackets; or NULL. */
const char *symbol_without_outer_scope(const char *name);

/* A linker's boundary, such as _stext. */
bool symbol_name_is_marker(const char *name);
/* $a, $d.1, .L42: they mark a place for tools and name nothing. */
bool symbol_name_is_internal(const char *name);
/* __pfx_f and __cfi_f: the bytes before a function, which only repeat its name. */
bool symbol_name_is_padding(const char *name);
