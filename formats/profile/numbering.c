#include "formats/profile/numbering.h"

#include "formats/base/buffer.h"

struct pp_error *numbering_add(struct numbering *numbering, uint64_t key, uint32_t *out)
{
	uintptr_t known = (uintptr_t)hash_table_get(&numbering->by_key, key);

	if (!known) {
		TRY(vector_push(&numbering->keys, key));
		known = numbering->keys.count;
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced */
		TRY(hash_table_put(&numbering->by_key, key, (void *)known));
	}
	*out = (uint32_t)(known - 1);
	return NULL;
}

void numbering_deinit(struct numbering *numbering)
{
	hash_table_deinit(&numbering->by_key);
	vector_deinit(&numbering->keys);
}

struct pp_error *string_numbering_add(struct string_numbering *numbering, const char *text,
				      uint32_t *out)
{
	auto_buffer struct buffer safe = { 0 };

	buffer_put_safe(&safe, text ?: "");
	text = string_pool_intern(&numbering->pool, buffer_string(&safe), SIZE_MAX);
	if (!text || safe.failed)
		return error_no_memory();
	TRY(numbering_add(&numbering->pointers, (uintptr_t)text, out));
	return *out < numbering->texts.count ? NULL : vector_push(&numbering->texts, text);
}

void string_numbering_deinit(struct string_numbering *numbering)
{
	string_pool_deinit(&numbering->pool);
	numbering_deinit(&numbering->pointers);
	vector_deinit(&numbering->texts);
}
