/* Cuts a part's bytes into instructions and data, in step with its symbols. */
#include "analyzer/annotate/builder.h"
#include "analyzer/code/code_marks.h"

/* What is known of each byte. The low bits are the size of the data items that it is part of. */
enum {
	WORD_ITEMS = 4,
	ITEM_SIZE = 0x0f,
	STARTS_ITEM = 0x10,
	IS_THUMB = 0x20,
};

struct splitter {
	struct builder *builder;
	struct reading *reading;
	uint64_t link_start;
	uint8_t *map;
	size_t size;
	bool finds_data;
};

void reading_deinit(struct reading *reading)
{
	vector_deinit(&reading->insns);
	vector_deinit(&reading->decoded);
}

static void mark_data(struct splitter *splitter, uint64_t offset, uint64_t size, uint8_t item_size)
{
	if (offset >= splitter->size || !size)
		return;
	size = MIN(size, splitter->size - offset);
	for (uint8_t *at = splitter->map + offset; at < splitter->map + offset + size; at++)
		*at = (uint8_t)((*at & ~ITEM_SIZE) | item_size);
	splitter->map[offset] |= STARTS_ITEM;
	splitter->map[offset + size] |= STARTS_ITEM;
}

static void apply_marks(struct splitter *splitter, const struct code_marks *all)
{
	const struct symbol *symbol = splitter->reading->part->symbol;
	uint64_t start = splitter->link_start;
	size_t next = start ? vector_count_at_most(&all->marks, link_addr, start - 1) : 0;
	bool follows_thumb = next && all->marks.items[next - 1].mode == MODE_THUMB;
	/* Only a function's symbol has a Thumb bit. */
	uint8_t state =
		symbol->thumb || (symbol->rank < SYMBOL_FUNCTION && follows_thumb) ? IS_THUMB : 0;
	uint64_t object_end = 0;

	for (size_t offset = 0; offset < splitter->size; offset++) {
		uint8_t starts = offset == object_end ? STARTS_ITEM : 0;

		for (;
		     next < all->marks.count && all->marks.items[next].link_addr == start + offset;
		     next++) {
			const struct code_mark *mark = &all->marks.items[next];

			starts = STARTS_ITEM;
			if (mark->mode == MODE_OBJECT)
				object_end = MAX(object_end, offset + mark->size);
			else
				state = mark->mode == MODE_DATA	 ? WORD_ITEMS :
					mark->mode == MODE_THUMB ? IS_THUMB :
								   0;
		}
		splitter->map[offset] = starts | (offset < object_end ? WORD_ITEMS : state);
	}
}

static void mark_labels(struct splitter *splitter)
{
	const struct symtab *table = &splitter->builder->image->symbols;
	uint64_t start = splitter->link_start;

	for (size_t i = vector_count_at_most(&table->symbols, addr, start);
	     i < table->symbols.count && table->symbols.items[i].addr - start < splitter->size; i++)
		splitter->map[table->symbols.items[i].addr - start] |= STARTS_ITEM;
}

/* How many of @size bytes at @offset come before something else must start. */
static size_t room_at(const struct splitter *splitter, size_t offset, size_t size)
{
	size_t room = 1;

	while (room < size && offset + room < splitter->size &&
	       !(splitter->map[offset + room] & STARTS_ITEM))
		room++;
	return room;
}

static struct pp_error *read_data(struct splitter *splitter, const struct code *code, size_t offset,
				  struct listing_insn *insn)
{
	struct builder *builder = splitter->builder;
	size_t size = room_at(splitter, offset, splitter->map[offset] & ITEM_SIZE);
	const char *word = builder->rules->word_directive ?: ".long";

	while (size == 3 ||
	       code->addr % (builder->rules->has_unaligned_words ? MIN(size, 2) : size))
		size--;
	insn->is_data = true;
	insn->bytes.size = size;
	insn->mnemonic = size == 4 ? word : size == 2 ? ".short" : ".byte";
	buffer_puts(&builder->text, "0x");
	buffer_put_hex(&builder->text, load_uint(insn->bytes.data, size, code->big_endian),
		       2 * size, '0');
	insn->operands = builder_take_text(builder);
	return insn->operands ? NULL : error_no_memory();
}

static struct pp_error *read_instruction(struct splitter *splitter, const struct code *code,
					 size_t offset, struct listing_insn *insn,
					 struct decoded *decoded)
{
	struct builder *builder = splitter->builder;
	struct kept_text text;

	TRY(text_cache_disassemble(builder->texts, code, &builder->listing->arena, &decoded->insn,
				   &text));
	insn->bytes.size = room_at(splitter, offset, decoded->insn.size);
	if (insn->bytes.size < decoded->insn.size) {
		decoded->insn =
			(struct insn){ .size = (uint8_t)insn->bytes.size, .is_invalid = true };
		text.mnemonic = "";
	}
	insn->flow = decoded->insn.flow;
	insn->is_conditional = decoded->insn.is_conditional;
	insn->mnemonic = text.mnemonic;
	if (text.mnemonic[0]) {
		decoded->has_address = text.has_address;
		decoded->address_at = text.address_at;
		insn->operands = text.operands;
		return NULL;
	}
	for (size_t i = 0; i < insn->bytes.size; i++)
		buffer_printf(&builder->text, "%s0x%02x", i ? "," : "", insn->bytes.data[i]);
	insn->operands = builder_take_text(builder);
	return insn->operands ? NULL : error_no_memory();
}

/* A decoder looks back for context, and would take a literal that ends in 0xbf18 for an IT. */
static void hide_what_came_before(struct code *code)
{
	code->bytes = code_ahead(code);
	code->start = code->addr;
}

static struct pp_error *read_items(struct splitter *splitter)
{
	struct reading *reading = splitter->reading;
	const struct listing_rules *rules = splitter->builder->rules;
	struct code code = reading->code;

	hide_what_came_before(&code);
	for (size_t offset; (offset = (size_t)(code.addr - reading->code.addr)) < splitter->size;) {
		struct listing_insn insn = { .addr = code.addr,
					     .offset = code.addr - reading->part->addr,
					     .bytes = code_ahead(&code) };
		struct decoded decoded = { .thumb = splitter->map[offset] & IS_THUMB };
		struct inline_data data;

		code.thumb = decoded.thumb;
		if (splitter->finds_data && rules->is_data_word && rules->is_data_word(&code))
			mark_data(splitter, offset, WORD_ITEMS, WORD_ITEMS);
		if (splitter->map[offset] & ITEM_SIZE)
			TRY(read_data(splitter, &code, offset, &insn));
		else
			TRY(read_instruction(splitter, &code, offset, &insn, &decoded));
		if (splitter->finds_data && !insn.is_data && !decoded.insn.is_invalid &&
		    rules->find_inline_data(&code, &decoded.insn, &data))
			mark_data(splitter, data.addr - reading->code.addr, data.size,
				  data.item_size);
		TRY(vector_push(&reading->insns, insn));
		TRY(vector_push(&reading->decoded, decoded));
		code.addr += insn.bytes.size;
		if (insn.is_data)
			hide_what_came_before(&code);
	}
	return NULL;
}

static void mark_joins(struct reading *reading)
{
	bool falls_in = true;

	vector_for_each(decoded, &reading->decoded) {
		uint64_t offset = decoded->insn.target - reading->part->addr;
		enum flow flow = decoded->insn.flow;

		decoded->is_join |= !falls_in;
		falls_in =
			decoded->insn.is_conditional || (flow != FLOW_JUMP && flow != FLOW_RETURN);
		if (decoded->insn.has_target && reading_holds(reading, offset))
			reading->decoded.items[reading_find(reading, offset)].is_join = true;
	}
}

struct pp_error *reading_split(struct builder *builder, struct reading *reading)
{
	struct splitter splitter = {
		.builder = builder,
		.reading = reading,
		.link_start =
			reading->part->symbol->addr + (reading->code.addr - reading->part->addr),
		.size = code_ahead(&reading->code).size,
	};
	auto_free uint8_t *map = calloc(splitter.size + 1, 1);
	const struct code_marks *marks;

	if (!map)
		return error_no_memory();
	TRY(image_code_marks(builder->image, &marks));
	/* Instructions seldom average less than three bytes. */
	TRY(vector_reserve(&reading->insns, splitter.size / 3 + 1));
	TRY(vector_reserve(&reading->decoded, splitter.size / 3 + 1));
	splitter.map = map;
	splitter.finds_data = builder->rules->find_inline_data && !marks->has_mapping_symbols;
	apply_marks(&splitter, marks);
	mark_labels(&splitter);
	TRY(read_items(&splitter));
	mark_joins(reading);
	return NULL;
}
