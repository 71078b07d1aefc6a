#include "analyzer/image/derived/jit_map.h"

#include "analyzer/architectures.h"
#include "formats/kernel/saved_text.h"

typedef VECTOR(struct symbol) symbol_vector;

static int compare_places(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->addr, b->addr) ?: COMPARE(b->size, a->size) ?: strcmp(a->name, b->name);
}

static uint64_t end_of(const struct symbol *symbol)
{
	return symbol->addr + symbol->size;
}

struct piece {
	const struct symbol *symbol;
	struct piece *around; /* the nearest earlier piece that reaches at least as far */
	bool clashes;
};

static bool names_differ(const struct piece *a, const struct piece *b)
{
	return !text_equal(a->symbol->name, b->symbol->name);
}

/* @piece comes next after @open in order of place. */
static void find_clashes(struct piece *piece, struct piece *open)
{
	uint64_t start = piece->symbol->addr;

	for (; open && end_of(open->symbol) < end_of(piece->symbol); open = open->around) {
		if (end_of(open->symbol) > start && (open->clashes || names_differ(open, piece)))
			open->clashes = piece->clashes = true;
	}
	piece->around = open;
	if (!open)
		return;
	piece->clashes |=
		open->clashes || (open->symbol->addr == start && names_differ(open, piece));
	for (; piece->clashes && open && !open->clashes && open->symbol->addr == start;
	     open = open->around)
		open->clashes = true;
}

/*
 * Keeps the pieces that overlap none of another name. One that starts inside another and ends
 * inside it is kept too: runtimes list an interpreter, and then its parts.
 */
static struct pp_error *add_unambiguous(struct symtab *table, symbol_vector *symbols,
					size_t *ambiguous)
{
	auto_free struct piece *pieces = calloc(symbols->count + 1, sizeof(*pieces));

	if (!pieces)
		return error_no_memory();
	vector_sort(symbols, compare_places);
	for (size_t i = 0; i < symbols->count; i++) {
		pieces[i].symbol = &symbols->items[i];
		find_clashes(&pieces[i], i ? &pieces[i - 1] : NULL);
	}
	for (size_t i = 0; i < symbols->count; i++) {
		*ambiguous += pieces[i].clashes;
		if (!pieces[i].clashes)
			TRY(symtab_add(table, pieces[i].symbol));
	}
	return symtab_finish(table);
}

static struct pp_error *fill(struct image *image, struct bytes text, const char *name,
			     struct warnings *warnings)
{
	cleanup(saved_text_deinit) struct saved_text map = { 0 };
	auto_vector symbol_vector symbols = { 0 };
	size_t ambiguous = 0;

	TRY(saved_text_parse(text, FORMAT_JIT_MAP, name, &map));
	saved_text_warn(&map, name, warnings);
	if (!text.size)
		warn(warnings, "%s: is empty; copy the map after the program has ended", name);
	vector_for_each(entry, &map.entries) {
		struct symbol symbol = { .addr = entry->addr,
					 .size = entry->size,
					 .name = arena_strdup(&image->arena, entry->name),
					 .rank = SYMBOL_FUNCTION,
					 .binding = STB_GLOBAL };

		if (!symbol.name)
			return error_no_memory();
		if (symbol.size && symbol.name[0])
			TRY(vector_push(&symbols, symbol));
	}
	TRY(add_unambiguous(&image->symbols, &symbols, &ambiguous));
	if (ambiguous)
		warn(warnings,
		     "%s: %zu pieces of code share their addresses with others and stay unnamed, since a map has no times; have the runtime write a jitdump, and record with -k mono",
		     name, ambiguous);
	return NULL;
}

struct pp_error *image_from_jit_map(struct bytes text, const char *name, const struct arch *arch,
				    struct warnings *warnings, struct image **out)
{
	struct pp_error *error;
	struct image *image;

	TRY(image_create_empty(arch ?: arch_by_elf(EM_NONE, 8), &image));
	error = fill(image, text, name, warnings);
	if (error)
		image_destroy(image);
	else
		*out = image;
	return error;
}
