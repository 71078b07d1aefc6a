#include "analyzer/symbols/name_index.h"

#include "formats/base/text.h"

#define NAMES_AHEAD 8

static bool has_name(const void *item, const void *name)
{
	return text_equal(((const struct indexed_name *)item)->symbol->name, name);
}

/* Names and slots both lie at random, so each is fetched some symbols before its turn. */
static void look_ahead(const struct name_index *index, const struct symtab *table,
		       const struct symbol *symbol)
{
	if (vector_last(&table->symbols) - symbol < 2 * (ptrdiff_t)NAMES_AHEAD)
		return;
	prefetch(symbol[2 * (ptrdiff_t)NAMES_AHEAD].name);
	hash_table_prefetch(&index->table, hash_string(symbol[NAMES_AHEAD].name));
}

struct pp_error *name_index_add(struct name_index *index, const struct symtab *table,
				enum indexed_kind kind)
{
	vector_for_each(symbol, &table->symbols) {
		uint64_t hash = hash_string(symbol->name);
		struct indexed_name *name;

		look_ahead(index, table, symbol);
		if (kind == INDEX_GLOBAL_CODE && symbol->binding == STB_LOCAL)
			continue;
		name = hash_table_find(&index->table, hash, has_name, symbol->name);
		if (name) {
			name->is_ambiguous = true;
			continue;
		}
		name = arena_new(&index->arena, struct indexed_name);
		if (!name)
			return error_no_memory();
		*name = (struct indexed_name){ symbol, kind != INDEX_DATA };
		TRY(hash_table_insert(&index->table, hash, name));
	}
	return NULL;
}

struct indexed_name *name_index_find(const struct name_index *index, const char *name)
{
	return hash_table_find(&index->table, hash_string(name), has_name, name);
}

void name_index_deinit(struct name_index *index)
{
	hash_table_deinit(&index->table);
	arena_deinit(&index->arena);
}
