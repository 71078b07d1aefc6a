/* Symbols by name, for many lookups. For a single one, symtab_find() is quicker. */
#pragma once

#include "analyzer/symbols/symtab.h"
#include "formats/base/hash_table.h"

struct indexed_name {
	const struct symbol *symbol; /* the first that was added */
	bool is_code;
	bool is_ambiguous; /* another symbol has this name too */
};

/* A zeroed index is empty. The symbols outlive it. */
struct name_index {
	struct hash_table table;
	struct arena arena;
};

enum indexed_kind {
	INDEX_CODE,
	INDEX_GLOBAL_CODE,
	INDEX_DATA,
};

must_check struct pp_error *name_index_add(struct name_index *index, const struct symtab *table,
					   enum indexed_kind kind);
struct indexed_name *name_index_find(const struct name_index *index, const char *name);
void name_index_deinit(struct name_index *index);
