#include "analyzer/image/jit_map.h"

#include "analyzer/architectures.h"

typedef VECTOR(struct symbol) symbol_vector;

static bool take_hex(char **rest, uint64_t *out)
{
	char *word = *rest + strspn(*rest, " \t"), *end = word + strcspn(word, " \t");

	if (!*end)
		return false;
	*end = 0;
	*rest = end + 1;
	return text_to_u64(text_starts_with(word, "0x") ? word + 2 : word, 16, out);
}

static struct pp_error *parse(char *text, symbol_vector *symbols, size_t *bad_lines)
{
	for (char *line; (line = strsep(&text, "\r\n"));) {
		struct symbol symbol = { .rank = SYMBOL_FUNCTION, .binding = STB_GLOBAL };

		if (!*line)
			continue;
		if (!take_hex(&line, &symbol.addr) || !take_hex(&line, &symbol.size) ||
		    symbol.size > UINT64_MAX - symbol.addr) {
			++*bad_lines;
			continue;
		}
		symbol.name = line + strspn(line, " \t");
		if (symbol.size && *symbol.name)
			TRY(vector_push(symbols, symbol));
	}
	return NULL;
}

static int compare_places(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->addr, b->addr) ?: COMPARE(b->size, a->size) ?: strcmp(a->name, b->name);
}

static uint64_t end_of(const struct symbol *symbol)
{
	return symbol->addr + symbol->size;
}

/*
 * Keeps the pieces that overlap none of another name. One that lies strictly inside another is
 * kept too: runtimes list an interpreter, and then its parts.
 */
static struct pp_error *add_unambiguous(struct symtab *table, symbol_vector *symbols,
					size_t *ambiguous)
{
	struct symbol *furthest = NULL, *previous = NULL;
	auto_free bool *clashes = calloc(symbols->count + 1, sizeof(*clashes));

	if (!clashes)
		return error_no_memory();
	vector_sort(symbols, compare_places);
	vector_for_each(symbol, symbols) {
		struct symbol *rivals[] = { previous, furthest };

		for (size_t i = 0; i < ARRAY_SIZE(rivals); i++) {
			struct symbol *rival = rivals[i];

			if (!rival || end_of(rival) <= symbol->addr)
				continue;
			if (clashes[rival - symbols->items] ||
			    (!text_equal(rival->name, symbol->name) &&
			     (rival->addr == symbol->addr || end_of(rival) < end_of(symbol))))
				clashes[rival - symbols->items] = clashes[symbol - symbols->items] =
					true;
		}
		if (!furthest || end_of(symbol) > end_of(furthest))
			furthest = symbol;
		previous = symbol;
	}
	for (size_t i = 0; i < symbols->count; i++) {
		*ambiguous += clashes[i];
		if (!clashes[i])
			TRY(symtab_add(table, &symbols->items[i]));
	}
	return symtab_finish(table);
}

static struct pp_error *fill(struct image *image, struct bytes text, const char *name,
			     struct warnings *warnings)
{
	char *copy =
		arena_strndup(&image->arena, text.size ? (const char *)text.data : "", text.size);
	auto_vector symbol_vector symbols = { 0 };
	size_t bad_lines = 0, ambiguous = 0;

	if (!copy)
		return error_no_memory();
	TRY(parse(copy, &symbols, &bad_lines));
	TRY(add_unambiguous(&image->symbols, &symbols, &ambiguous));
	if (bad_lines)
		warn(warnings,
		     "%s: skipped %zu lines that are not START SIZE NAME; copy the map after the program has ended",
		     name, bad_lines);
	if (ambiguous)
		warn(warnings,
		     "%s: %zu pieces of code share their addresses with others and stay unnamed, since a map has no times; record a jitdump and run 'perf inject --jit'",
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
