#include "analyzer/code/cold_parts.h"

#include "formats/base/keyed_sort.h"
#include "formats/base/text.h"

/* The functions that a cold part may belong to: those of its name, perhaps in one source file. */
struct candidates {
	const char *name;
	size_t length;
	const char *file;
	const struct symbol *found;
	size_t count;
};

struct search {
	struct arena arena;
	struct hash_table table;
};

static bool is_same_key(const void *item, const void *key)
{
	const struct candidates *a = item, *b = key;

	return a->file == b->file && a->length == b->length && !memcmp(a->name, b->name, a->length);
}

/* Symbols of one source file share the pointer to its name. */
static uint64_t hash_key(const struct candidates *key)
{
	return hash_bytes(key->name, key->length, (uintptr_t)key->file);
}

static struct candidates *find(const struct search *search, const char *name, size_t length,
			       const char *file)
{
	struct candidates key = { name, length, file };

	return hash_table_find(&search->table, hash_key(&key), is_same_key, &key);
}

static struct pp_error *want(struct search *search, const char *name, size_t length,
			     const char *file)
{
	struct candidates key = { name, length, file }, *copy;

	if (find(search, name, length, file))
		return NULL;
	copy = arena_copy(&search->arena, &key, sizeof(key));
	return copy ? hash_table_insert(&search->table, hash_key(&key), copy) : error_no_memory();
}

static void offer(const struct search *search, const struct symbol *symbol)
{
	struct candidates *wanted =
		find(search, symbol->name, strlen(symbol->name), symbol->source_file);

	if (wanted) {
		wanted->found = symbol;
		wanted->count++;
	}
}

/* The static function in the part's own file, or else the global one. */
static const struct symbol *owner_of(const struct search *search, const struct symbol *part)
{
	size_t length = symbol_cold_owner_length(part->name);
	const struct candidates *owners = find(search, part->name, length, part->source_file);

	if (!owners->count)
		owners = find(search, part->name, length, NULL);
	return owners->count == 1 && owners->found->addr != part->addr ? owners->found : NULL;
}

static struct pp_error *match_parts(const struct symtab *table, struct search *search,
				    struct cold_parts *parts)
{
	auto_vector cold_part_vector all = { 0 };

	vector_for_each(symbol, &table->symbols) {
		size_t length = symbol_cold_owner_length(symbol->name);

		if (!length)
			continue;
		TRY(want(search, symbol->name, length, symbol->source_file));
		TRY(want(search, symbol->name, length, NULL));
		TRY(vector_push(&all,
				(struct cold_part){ .addr = symbol->addr, .symbol = symbol }));
	}
	if (!all.count)
		return NULL;
	vector_for_each(symbol, &table->symbols)
		offer(search, symbol);
	vector_for_each(part, &all) {
		part->owner = owner_of(search, part->symbol);
		if (!part->owner)
			continue;
		part->owner_addr = part->owner->addr;
		/* Of the function's aliases, the one that its own samples go by. */
		part->owner = &table->symbols.items[vector_count_at_most(&table->symbols, addr,
									 part->owner_addr) -
						    1];
		TRY(vector_push(&parts->by_addr, *part));
		TRY(vector_push(&parts->by_owner, *part));
	}
	return vector_sort_by(&parts->by_owner, owner_addr);
}

static void destroy_parts(void *value)
{
	struct cold_parts *parts = value;

	vector_deinit(&parts->by_addr);
	vector_deinit(&parts->by_owner);
	free(parts);
}

static struct pp_error *create_parts(struct image *image, void **out)
{
	struct cold_parts *parts = calloc(1, sizeof(*parts));
	struct search search = { 0 };
	struct pp_error *error;

	if (!parts)
		return error_no_memory();
	error = match_parts(&image->symbols, &search, parts);
	hash_table_deinit(&search.table);
	arena_deinit(&search.arena);
	if (error)
		destroy_parts(parts);
	else
		*out = parts;
	return error;
}

struct pp_error *image_cold_parts(struct image *image, const struct cold_parts **out)
{
	static const struct image_extension extension = { create_parts, destroy_parts };
	void *parts;

	TRY(image_extension_get(image, &extension, &parts));
	*out = parts;
	return NULL;
}

const struct symbol *cold_parts_owner(const struct cold_parts *parts, const struct symbol *symbol)
{
	size_t below = vector_count_at_most(&parts->by_addr, addr, symbol->addr);

	if (below && parts->by_addr.items[below - 1].addr == symbol->addr)
		return parts->by_addr.items[below - 1].owner;
	return symbol;
}

const struct cold_part *cold_parts_of(const struct cold_parts *parts, uint64_t owner_addr,
				      size_t *count)
{
	size_t end = vector_count_at_most(&parts->by_owner, owner_addr, owner_addr), first = end;

	while (first && parts->by_owner.items[first - 1].owner_addr == owner_addr)
		first--;
	*count = end - first;
	return *count ? &parts->by_owner.items[first] : NULL;
}
