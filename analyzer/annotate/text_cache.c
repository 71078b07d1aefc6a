#include "analyzer/annotate/text_cache.h"

#include "formats/target/listing_rules.h"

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

static void disassemble_without_target(struct text_cache *cache, const struct code *code,
				       struct insn *insn, struct insn_text *text)
{
	disassemble(cache->disassembler, code, insn, text);
	if (insn->has_target && text->has_address)
		text->operands[text->address_at] = '\0';
}

static struct pp_error *keep_text(const struct insn_text *text, struct arena *arena,
				  struct kept_text *out)
{
	*out = (struct kept_text){ arena_strdup(arena, text->mnemonic),
				   arena_strdup(arena, text->operands), text->has_address,
				   text->address_at };
	return out->mnemonic && out->operands ? NULL : error_no_memory();
}

/* The trailing bytes that decide only a branch's target, which is no part of the kept text. */
static size_t ignored_size(const struct arch *arch, const struct code *code,
			   const struct insn *insn)
{
	if (!insn->has_target || !arch->listing || !arch->listing->target_field_size)
		return 0;
	return arch->listing->target_field_size(code);
}

struct pp_error *text_cache_disassemble(struct text_cache *cache, const struct code *code,
					struct arena *arena, struct insn *insn,
					struct kept_text *out)
{
	struct cached entry = { 0 }, *found;
	struct insn_text text;
	uint64_t hash;

	cache->arch->flow->decode(code, insn);
	/* A Thumb instruction reads differently inside an IT block. */
	if (insn->has_operand_addr || insn->is_invalid || code->thumb ||
	    insn->size > LONGEST_KEPT) {
		disassemble_without_target(cache, code, insn, &text);
		return keep_text(&text, arena, out);
	}
	entry.key.size_and_order = (uint8_t)(insn->size << 1 | code->big_endian);
	memcpy(entry.key.bytes, code_ahead(code).data,
	       insn->size - ignored_size(cache->arch, code, insn));
	hash = hash_bytes(&entry.key, sizeof(entry.key), 0);
	found = hash_table_find(&cache->by_bytes, hash, has_key, &entry.key);
	if (found) {
		*out = found->text;
		return NULL;
	}
	disassemble_without_target(cache, code, insn, &text);
	if (cache->by_bytes.count >= MOST_KEPT || (text.is_relative && !insn->has_target))
		return keep_text(&text, arena, out);
	TRY(keep_text(&text, &cache->arena, &entry.text));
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
