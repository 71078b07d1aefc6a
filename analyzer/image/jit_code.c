#include "analyzer/image/jit_code.h"

#include "analyzer/architectures.h"
#include "formats/base/keyed_sort.h"

#define MOST_SHEETS ((size_t)1 << (64 - JIT_SHEET_SHIFT))

struct placed_piece {
	uint64_t link_addr;
	const struct jit_piece *piece;
};

struct jit_code {
	struct blob contents;
	struct jit_dump dump;
	VECTOR(struct placed_piece) placed; /* by link address */
	size_t sheet_count;
	bool has_times; /* that the capture's can be compared with */
};

void jit_code_destroy(struct jit_code *code)
{
	if (!code)
		return;
	vector_deinit(&code->placed);
	jit_dump_deinit(&code->dump);
	blob_deinit(&code->contents);
	free(code);
}

const struct jit_dump *jit_code_dump(const struct jit_code *code)
{
	return &code->dump;
}

bool jit_code_has_bytes(const struct jit_code *code)
{
	return code->placed.count && code->placed.items->piece->code.size;
}

/* Each piece goes to the first sheet that has room for it. */
static struct pp_error *deal_into_sheets(struct jit_code *code)
{
	auto_vector VECTOR(uint64_t) ends = { 0 };

	vector_for_each(piece, &code->dump.pieces) {
		if (piece->size && piece->addr < BIT(JIT_SHEET_SHIFT) &&
		    piece->size < BIT(JIT_SHEET_SHIFT) - piece->addr)
			TRY(vector_push(&code->placed,
					(struct placed_piece){ piece->addr, piece }));
	}
	TRY(vector_sort_by(&code->placed, link_addr));
	vector_for_each(placed, &code->placed) {
		size_t sheet = 0;

		while (sheet < ends.count && ends.items[sheet] > placed->link_addr)
			sheet++;
		if (sheet == MOST_SHEETS)
			return error_new(
				PP_ELIMIT,
				"more than %zu pieces of code in it share one address; run 'perf inject --jit'",
				MOST_SHEETS);
		if (sheet == ends.count)
			TRY(vector_push(&ends, 0));
		ends.items[sheet] = placed->link_addr + placed->piece->size;
		placed->link_addr |= (uint64_t)sheet << JIT_SHEET_SHIFT;
	}
	code->sheet_count = ends.count;
	return vector_sort_by(&code->placed, link_addr);
}

static struct pp_error *add_symbols(struct image *image)
{
	vector_for_each(placed, &image->jit->placed) {
		const struct symbol symbol = { .addr = placed->link_addr,
					       .size = placed->piece->size,
					       .name = placed->piece->name,
					       .rank = SYMBOL_FUNCTION,
					       .binding = STB_GLOBAL };

		if (symbol.name[0])
			TRY(symtab_add(&image->symbols, &symbol));
	}
	return symtab_finish(&image->symbols);
}

static void warn_of_gaps(const struct jit_code *code, const struct jit_source *source)
{
	if (code->dump.unread_bytes)
		warn(source->warnings,
		     "%s: its last %zu bytes are cut short or damaged, so later code is missing; copy it after the program has ended",
		     source->name, code->dump.unread_bytes);
	if (!code->has_times && code->sheet_count > 1)
		warn(source->warnings,
		     "%s: code that shares its addresses with other code stays unnamed, since the capture has another clock; %s",
		     source->name,
		     code->dump.counts_cycles ? "run without JITDUMP_USE_ARCH_TIMESTAMP" :
						"record with -k mono");
}

/* A 64-bit kernel may run a 32-bit runtime. */
static struct pp_error *choose_arch(const struct jit_dump *dump, const struct arch *recorded,
				    const struct arch **out)
{
	uint16_t machine = (uint16_t)dump->elf_machine;

	*out = arch_by_elf(machine, 8);
	if (!(*out)->elf_machine)
		*out = arch_by_elf(machine, 4);
	if (recorded && (recorded->elf_machine == machine || !machine))
		*out = recorded;
	if (!recorded || !(*out)->elf_machine || arch_runs(recorded, *out))
		return NULL;
	return error_new(PP_EMISMATCH, "it is for %s, but the capture is from %s", (*out)->name,
			 recorded->name);
}

static struct pp_error *fill(struct image *image, const struct jit_source *source)
{
	struct jit_code *code = image->jit;

	TRY(jit_dump_parse(code->contents.bytes, &code->dump));
	TRY(choose_arch(&code->dump, source->arch, &image->arch));
	image->big_endian = code->dump.big_endian;
	code->has_times = source->has_monotonic_clock && !code->dump.counts_cycles;
	TRY(deal_into_sheets(code));
	warn_of_gaps(code, source);
	return add_symbols(image);
}

struct pp_error *image_from_jit_dump(struct blob *contents, const struct jit_source *source,
				     struct image **out)
{
	auto_blob struct blob owned = blob_move(contents);
	struct pp_error *error;
	struct image *image;

	TRY(image_create_empty(NULL, &image));
	image->jit = calloc(1, sizeof(*image->jit));
	if (image->jit)
		image->jit->contents = blob_move(&owned);
	error = image->jit ? fill(image, source) : error_no_memory();
	if (error)
		image_destroy(image);
	else
		*out = image;
	return error;
}

static const struct placed_piece *piece_at(const struct jit_code *code, uint64_t link_addr)
{
	size_t below = vector_count_at_most(&code->placed, link_addr, link_addr);
	const struct placed_piece *placed = below ? &code->placed.items[below - 1] : NULL;

	return placed && link_addr - placed->link_addr < placed->piece->size ? placed : NULL;
}

static bool is_later(const struct jit_piece *a, const struct jit_piece *b)
{
	return a->time > b->time || (a->time == b->time && a > b);
}

static bool are_alike(const struct jit_piece *a, const struct jit_piece *b)
{
	return a->addr == b->addr && a->size == b->size && text_equal(a->name, b->name);
}

bool jit_code_find(const struct jit_code *code, uint64_t runtime_addr, uint64_t time,
		   uint64_t *link_addr, struct time_span *valid)
{
	const struct placed_piece *found = NULL;

	if (runtime_addr != jit_runtime_addr(runtime_addr))
		return false;
	for (uint64_t sheet = 0; sheet < code->sheet_count; sheet++) {
		const struct placed_piece *placed =
			piece_at(code, sheet << JIT_SHEET_SHIFT | runtime_addr);

		if (!placed)
			continue;
		if (!code->has_times && found && !are_alike(found->piece, placed->piece))
			return false;
		if (code->has_times && placed->piece->time > time)
			valid->until = MIN(valid->until, placed->piece->time);
		else if (!found || is_later(placed->piece, found->piece))
			found = placed;
	}
	if (!found)
		return false;
	if (code->has_times)
		valid->from = MAX(valid->from, found->piece->time);
	*link_addr = found->link_addr + runtime_addr - found->piece->addr;
	return true;
}

bool jit_code_find_from(const struct jit_code *code, uint64_t from, uint64_t *link_addr)
{
	const struct placed_piece *own = piece_at(code, from);

	return own && (piece_at(code, *link_addr) == own ||
		       jit_code_find(code, jit_runtime_addr(*link_addr), own->piece->time,
				     link_addr, &ALL_TIME));
}

bool jit_code_bytes(const struct jit_code *code, uint64_t link_addr, struct code *out)
{
	const struct placed_piece *placed = piece_at(code, link_addr);

	if (!placed || !placed->piece->code.size)
		return false;
	*out = (struct code){ .bytes = placed->piece->code,
			      .start = placed->link_addr,
			      .addr = link_addr,
			      .big_endian = code->dump.big_endian };
	return true;
}

struct pp_error *jit_code_source_at(const struct jit_code *code, uint64_t link_addr,
				    struct string_pool *pool, struct source_location *out)
{
	const struct placed_piece *placed = piece_at(code, link_addr);
	struct source_frame *frame;
	struct jit_line line;

	if (!placed ||
	    !jit_dump_line_at(&code->dump, placed->piece, link_addr - placed->link_addr, &line))
		return NULL;
	frame = arena_new(&pool->arena, struct source_frame);
	if (!frame)
		return error_no_memory();
	frame->file = frame->path = string_pool_intern(pool, line.file, line.file_length);
	frame->line = line.line;
	*out = (struct source_location){ frame, 1 };
	return frame->file ? NULL : error_no_memory();
}

static bool has_name(const void *symbol, const void *name)
{
	return text_equal(((const struct symbol *)symbol)->name, name);
}

static void destroy_methods(void *table)
{
	hash_table_deinit(table);
}

static struct pp_error *create_methods(struct image *image, void **out)
{
	struct hash_table *table = *out = arena_new(&image->arena, struct hash_table);
	struct pp_error *error = NULL;

	if (!table)
		return error_no_memory();
	vector_for_each(symbol, &image->symbols.symbols) {
		uint64_t hash = hash_string(symbol->name);

		if (!error && !hash_table_find(table, hash, has_name, symbol->name))
			error = hash_table_insert(table, hash, symbol);
	}
	if (error)
		destroy_methods(table);
	return error;
}

struct pp_error *jit_method_of(struct image *image, const struct symbol *symbol,
			       const struct symbol **out)
{
	static const struct image_extension methods = { create_methods, destroy_methods };
	void *table;

	TRY(image_extension_get(image, &methods, &table));
	*out = hash_table_find(table, hash_string(symbol->name), has_name, symbol->name);
	return NULL;
}
