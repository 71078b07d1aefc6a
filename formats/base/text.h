/* Small questions about strings, and a pool that keeps one copy of each. No locale is consulted. */
#pragma once

#include <string.h>

#include "formats/base/arena.h"
#include "formats/base/buffer.h"
#include "formats/base/hash_table.h"
#include "formats/base/vector.h"

typedef VECTOR(const char *) string_vector;

static inline bool is_digit(int c)
{
	return c >= '0' && c <= '9';
}

/* A character of a name in C. */
static inline bool is_word_char(int c)
{
	return c == '_' || is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* The value of a hexadecimal digit, or 16 for any other character. */
static inline unsigned int digit_value(int c)
{
	/* A table, since no CPU can guess whether an address goes on with a letter or a digit. */
	/* clang-format off */
	static const uint8_t below_16[256] = {
		['0'] = 16, 15, 14, 13, 12, 11, 10, 9, 8, 7,
		['A'] = 6, 5, 4, 3, 2, 1,
		['a'] = 6, 5, 4, 3, 2, 1,
	};
	/* clang-format on */

	return 16U - below_16[(uint8_t)c];
}

static inline bool text_equal(const char *a, const char *b)
{
	return a == b || strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

static inline const char *text_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* For sorting a string_vector. */
int compare_texts(const void *left, const void *right);

/* All of @text as an unsigned number. @base 0 takes decimal, or hexadecimal after 0x. */
bool text_to_u64(const char *text, int base, uint64_t *out);

/* The length of the valid UTF-8 sequence that starts at @text, or 0. @left is at least 1. */
size_t utf8_sequence_length(const char *text, size_t left);

/*
 * The character at @text, a valid UTF-8 sequence of @length, if it steers a display and draws
 * nothing: a C1 control, a line break or a change of direction. Otherwise 0.
 */
uint32_t utf8_control(const char *text, size_t length);

/*
 * The edit distance: insertions, deletions, changes and swaps. Returns @limit + 1 if it is larger.
 */
size_t text_distance(const char *a, const char *b, size_t limit);

/* Appends the non-empty parts of @list, copied into @arena. */
must_check struct pp_error *text_split(const char *list, char separator, struct arena *arena,
				       string_vector *parts);

/* A zeroed pool is empty. Equal strings from one pool are one pointer. */
struct string_pool {
	struct arena arena;
	struct hash_table table;
};

/* Reads up to a terminator or @max_length bytes. Returns NULL when memory runs out. */
const char *string_pool_intern(struct string_pool *pool, const char *text, size_t max_length);
/* Interns what was built in @text, and empties @text for the next. */
must_check struct pp_error *string_pool_take(struct string_pool *pool, struct buffer *text,
					     const char **out);
void string_pool_deinit(struct string_pool *pool);
