#include "analyzer/annotate/text_cache.h"

#define LONGEST_KEPT 15
#define MOST_KEPT (1 << 18)

struct cache_key {
	uint8_t size_and_order;
	uint8_t bytes[LONGEST_KEPT];
};

struct cached {
	struct cache_key key;
	struct kept_text text;
};

static bool has_key(const void *item, const void *key)
{
	return memcmp(&((const struct cached *)item)->key, key, sizeof(struct cache_key)) == 0;
}

static struct pp_error *keep_text(struct text_cache *cache, const struct code *code,
				  struct arena *arena, struct insn *insn, struct kept_text *out)
{
	struct insn_text text;

	disassemble(cache->disassembler, code, insn, &text);
	*out = (struct kept_text){ arena_strdup(arena, text.mnemonic),
				   arena_strdup(arena, text.operands), text.has_address,
				   text.address_at };
	return out->mnemonic && out->operands ? NULL : error_no_memory();
}

struct pp_error *text_cache_disassemble(struct text_cache *cache, const struct code *code,
					struct arena *arena, struct insn *insn,
					struct kept_text *out)
{
	struct cached entry = { 0 }, *found;
	uint64_t hash;

	cache->arch->flow->decode(code, insn);
	/* A Thumb instruction reads differently inside an IT block. */
	if (insn->has_target || insn->has_operand_addr || insn->is_invalid || code->thumb ||
	    insn->size > LONGEST_KEPT)
		return keep_text(cache, code, arena, insn, out);
	entry.key.size_and_order = (uint8_t)(insn->size << 1 | code->big_endian);
	memcpy(entry.key.bytes, code_ahead(code).data, insn->size);
	hash = hash_bytes(&entry.key, sizeof(entry.key), 0);
	found = hash_table_find(&cache->by_bytes, hash, has_key, &entry.key);
	if (found) {
		*out = found->text;
		return NULL;
	}
	if (cache->by_bytes.count >= MOST_KEPT)
		return keep_text(cache, code, arena, insn, out);
	TRY(keep_text(cache, code, &cache->arena, insn, &entry.text));
	*out = entry.text;
	found = arena_copy(&cache->arena, &entry, sizeof(entry));
	return found ? hash_table_insert(&cache->by_bytes, hash, found) : error_no_memory();
}

void text_cache_deinit(struct text_cache *cache)
{
	disassembler_destroy(cache->disassembler);
	hash_table_deinit(&cache->by_bytes);
	arena_deinit(&cache->arena);
}
