#include "analyzer/symbols/name_index.h"

#include "formats/base/text.h"

#define BATCH_SIZE 32

static bool has_name(const void *item, const void *name)
{
	return text_equal(((const struct indexed_name *)item)->symbol->name, name);
}

static struct pp_error *add_name(struct name_index *index, const struct symbol *symbol,
				 uint64_t hash, enum indexed_kind kind)
{
	struct indexed_name *name = hash_table_find(&index->table, hash, has_name, symbol->name);

	if (name) {
		name->is_ambiguous = true;
		return NULL;
	}
	name = arena_new(&index->arena, struct indexed_name);
	if (!name)
		return error_no_memory();
	*name = (struct indexed_name){ symbol, kind != INDEX_DATA };
	return hash_table_insert(&index->table, hash, name);
}

/* Names and slots both lie at random, so each is fetched for a whole batch before it is read. */
struct pp_error *name_index_add(struct name_index *index, const struct symtab *table,
				enum indexed_kind kind)
{
	TRY(hash_table_reserve(&index->table, index->table.count + table->symbols.count));
	for (size_t first = 0; first < table->symbols.count; first += BATCH_SIZE) {
		const struct symbol *batch = table->symbols.items + first;
		size_t count = MIN(table->symbols.count - first, BATCH_SIZE);
		uint64_t hashes[BATCH_SIZE];

		for (size_t i = 0; i < count; i++)
			prefetch(batch[i].name);
		for (size_t i = 0; i < count; i++) {
			hashes[i] = hash_string(batch[i].name);
			hash_table_prefetch(&index->table, hashes[i]);
		}
		for (size_t i = 0; i < count; i++) {
			if (kind != INDEX_GLOBAL_CODE || batch[i].binding != STB_LOCAL)
				TRY(add_name(index, &batch[i], hashes[i], kind));
		}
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
