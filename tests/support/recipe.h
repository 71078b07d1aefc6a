/*
 * The text that both builders read: lines of "KEYWORD KEY=VALUE ...". docs/test-builders.md has the
 * grammar. A mistake in a recipe is a mistake in a test, so it prints the line and aborts.
 */
#pragma once

#include <stdarg.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"

#define RECIPE_MOST_FIELDS 48

struct recipe_field {
	const char *key, *value;
	bool is_used;
};

struct recipe_line {
	const char *text, *keyword;
	struct recipe_field fields[RECIPE_MOST_FIELDS];
	size_t count;
};

/* Zeroed, with @handle set. The getters below read the line that is being handled. */
struct recipe {
	void (*handle)(struct recipe *recipe);
	struct recipe_line line;
	struct recipe_line defaults;
	struct hash_table variables;
	struct arena arena; /* as long as the recipe */
	struct arena scratch; /* as long as the line */
};

struct numbers {
	uint64_t *items;
	size_t count;
};

struct named_value {
	const char *name;
	uint64_t value;
};

void recipe_run(struct recipe *recipe, const char *text);
void recipe_run_formatted(struct recipe *recipe, const char *format, va_list arguments)
	printf_like(2, 0);
void recipe_run_file(struct recipe *recipe, const char *path);
void recipe_deinit(struct recipe *recipe);
void recipe_define(struct recipe *recipe, const char *name, uint64_t value);
uint64_t recipe_evaluate(struct recipe *recipe, const char *expression);
_Noreturn void recipe_fail(const struct recipe *recipe, const char *format, ...) printf_like(2, 3);

bool recipe_is(const struct recipe *recipe, const char *keyword);
const char *recipe_text(struct recipe *recipe, const char *key, const char *fallback);
uint64_t recipe_number(struct recipe *recipe, const char *key, uint64_t fallback);

static inline size_t recipe_size(struct recipe *recipe, const char *key, size_t fallback)
{
	return (size_t)recipe_number(recipe, key, fallback);
}

struct numbers recipe_numbers(struct recipe *recipe, const char *key);
/* Hexadecimal digits, or @PATH for a file's contents. */
struct bytes recipe_bytes(struct recipe *recipe, const char *key);
/* A comma-separated list of numbers and of @names, which ends with a NULL name, ORed together. */
uint64_t recipe_names(struct recipe *recipe, const char *key, const struct named_value *names,
		      const char *fallback);

/* Bytes being written in a target's order. */
struct packer {
	struct buffer out;
	bool big_endian;
};

void pack(struct packer *packer, size_t width, uint64_t value);
void pack_at(struct packer *packer, size_t offset, size_t width, uint64_t value);
void pack_bytes(struct packer *packer, struct bytes bytes);
/* Zeros, until the bytes since @start are a multiple of @alignment. */
void pack_padding(struct packer *packer, size_t start, size_t alignment);

/* Each aborts on failure. */
void must(struct pp_error *error);
void *must_have(void *allocation);
void write_file(const char *path, struct bytes contents);
