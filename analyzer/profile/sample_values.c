#include "analyzer/profile/sample_values.h"

#include <assert.h>

#include "formats/base/threads/lock.h"

/*
 * A packed value is its text with a terminator, is_absent in a byte, its number, and the address of
 * its key. The last keeps apart the like values of tables that share a store.
 */
static struct pp_error *pack(struct buffer *out, const struct sort_key *key,
			     const struct sample *sample)
{
	struct key_value value = { 0 };
	size_t start = out->size;

	TRY(key->of_sample(key, sample, &value, out));
	if (out->size > start)
		out->size = start + strnlen(out->data + start, out->size - start);
	buffer_put(out, (const char[]){ 0, value.is_absent }, 2);
	buffer_put(out, &value.number, sizeof(value.number));
	buffer_put(out, &(uintptr_t){ (uintptr_t)key }, sizeof(uintptr_t));
	return buffer_check(out);
}

static struct pp_error *unpack(struct value_store *store, const char **packed,
			       struct key_value *out)
{
	size_t length = strlen(*packed);

	out->text = string_pool_intern(&store->texts, *packed, length);
	out->is_absent = (*packed)[length + 1];
	memcpy(&out->number, *packed + length + 2, sizeof(out->number));
	*packed += length + 2 + sizeof(out->number) + sizeof(uintptr_t);
	return out->text ? NULL : error_no_memory();
}

static bool is_packed_as(const void *item, const void *key)
{
	const struct bytes *a = &((const struct sample_values *)item)->packed;
	const struct buffer *b = key;

	return a->size == b->size && (!a->size || !memcmp(a->data, b->data, a->size));
}

static struct pp_error *intern(struct value_store *store, const struct buffer *packed,
			       uint64_t hash, const struct sort_key *const *keys, size_t key_count,
			       struct sample_values **out)
{
	struct arena *arena = &store->texts.arena;
	const char *next = packed->data;
	hold_lock(&store->lock);
	struct sample_values *set;

	*out = hash_table_find(&store->sets, hash, is_packed_as, packed);
	if (*out)
		return NULL;
	*out = set = arena_alloc(arena, sizeof(*set) + key_count * sizeof(*set->items));
	if (!set || !(set->packed.data = arena_copy(arena, packed->data, packed->size)))
		return error_no_memory();
	set->packed.size = packed->size;
	for (size_t i = 0; i < key_count; i++) {
		if (!keys[i]->of_sample)
			continue;
		set->items[set->count].key = keys[i];
		TRY(unpack(store, &next, &set->items[set->count++].value));
	}
	return hash_table_insert(&store->sets, hash, set);
}

struct pp_error *sample_values_read(struct value_store *store, struct value_reader *reader,
				    const struct sort_key *const *keys, size_t key_count,
				    const struct sample *sample, const struct sample_values **out)
{
	struct sample_values *set;
	uint64_t hash;

	reader->packed.size = 0;
	for (size_t i = 0; i < key_count; i++) {
		if (keys[i]->of_sample)
			TRY(pack(&reader->packed, keys[i], sample));
	}
	if (reader->last && is_packed_as(reader->last, &reader->packed)) {
		*out = reader->last;
		return NULL;
	}
	hash = hash_bytes(reader->packed.data, reader->packed.size, 0);
	set = hash_table_find(&reader->sets, hash, is_packed_as, &reader->packed);
	if (!set) {
		TRY(intern(store, &reader->packed, hash, keys, key_count, &set));
		TRY(hash_table_insert(&reader->sets, hash, set));
	}
	*out = reader->last = set;
	return NULL;
}

void value_store_deinit(struct value_store *store)
{
	hash_table_deinit(&store->sets);
	string_pool_deinit(&store->texts);
}

void value_reader_deinit(struct value_reader *reader)
{
	hash_table_deinit(&reader->sets);
	buffer_deinit(&reader->packed);
}

struct key_value sample_value(const struct sample_values *values, const struct sort_key *key)
{
	size_t i = 0;

	while (i < values->count && values->items[i].key != key)
		i++;
	assert(i < values->count);
	return values->items[i].value;
}

int key_value_compare(const struct sort_key *key, struct key_value a, struct key_value b)
{
	int order = COMPARE(a.is_absent, b.is_absent);

	if (!order && a.function && b.function)
		order = scope_compare_names(a.function, b.function);
	if (!order)
		order = key->format->is_signed ? COMPARE((int64_t)a.number, (int64_t)b.number) :
						 COMPARE(a.number, b.number);
	return order || a.text == b.text ? order : strcmp(a.text ?: "", b.text ?: "");
}

int sample_values_compare(const struct sample_values *a, const struct sample_values *b)
{
	int order = 0;

	for (size_t i = 0; a != b && !order && i < a->count; i++)
		order = key_value_compare(a->items[i].key, a->items[i].value, b->items[i].value);
	return order;
}
