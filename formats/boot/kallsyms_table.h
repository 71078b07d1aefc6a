/*
 * The kallsyms tables that a kernel carries in its read-only data. Their layout is told by the
 * bytes alone, and a table is accepted only if all its parts agree.
 */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/vector.h"

#define KALLSYMS_MOST_SYMBOLS (UINT32_C(1) << 22)
#define KALLSYMS_MOST_NAME_BYTES ((size_t)256 << 20)

struct listed_symbol {
	uint64_t addr;
	const char *name;
	char type; /* as nm prints it */
};

/* Sorted by address. */
typedef VECTOR(struct listed_symbol) symbol_list;

enum kallsyms_origin {
	ORIGIN_ZERO, /* they are link addresses */
	ORIGIN_CONTENTS, /* they count from the first byte, as if all were mapped like the tables */
	ORIGIN_UNKNOWN, /* their base was to be filled in at boot */
};

struct kallsyms_table {
	symbol_list symbols; /* empty if there is no table */
	struct buffer names;
	bool big_endian;
	enum kallsyms_origin origin; /* of the addresses */
	size_t count_at, tokens_at, index_at; /* where the parts are in the contents */
};

/* A quick look for the token table. */
bool kallsyms_may_be_in(struct bytes contents);

/* Finds the table and expands its names. The caller deinitializes @out, also on failure. */
must_check struct pp_error *kallsyms_read_names(struct bytes contents, struct kallsyms_table *out);

/* Then gives each name its address, once relocations are applied. False if no layout fits. */
bool kallsyms_read_addresses(struct bytes contents, size_t word_size, struct kallsyms_table *table);

void kallsyms_table_deinit(struct kallsyms_table *table);

/* The first of that name, or NULL. A linear search. */
const struct listed_symbol *symbol_list_find(const symbol_list *symbols, const char *name);

static inline bool listed_symbol_is_code(const struct listed_symbol *symbol)
{
	return (symbol->type | 0x20) == 't' || (symbol->type | 0x20) == 'w';
}
