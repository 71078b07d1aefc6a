#include "analyzer/probe/target/probe_types.h"

#include "analyzer/image/image_types.h"
#include "analyzer/probe/target/target.h"

/* How many symbols on each side are a function's neighbours, and how near in BTF one must be. */
#define NEIGHBOURS 8
#define MOST_RANKS_APART 256

/* A module's catalog holds a copy of the kernel's BTF, and a glob may match in any number. */
static void drop_other_catalogs(const struct probe_image *image)
{
	const struct probe_target *target = image->target;

	for (size_t i = target->named_modules; image->module && i < target->modules.count; i++) {
		catalog_close(target->modules.items[i]->catalog);
		target->modules.items[i]->catalog = NULL;
	}
}

static bool is_named_module(const struct probe_image *image)
{
	for (size_t i = 0; i < image->target->named_modules; i++) {
		if (image->target->modules.items[i] == image)
			return true;
	}
	return false;
}

struct pp_error *probe_image_catalog(struct probe_image *image, struct type_catalog **out)
{
	const struct probe_image *kernel = image->target->kernel;

	if (!image->catalog) {
		if (!is_named_module(image))
			drop_other_catalogs(image);
		TRY(image_open_catalog(image->image, kernel ? kernel->image : NULL,
				       &image->catalog));
	}
	*out = image->catalog;
	return NULL;
}

static struct pp_error *find_unless_found(struct probe_image *image, enum type_form form,
					  const char *name, struct catalog_match *out)
{
	struct type_catalog *catalog;

	if (!image || out->count != MATCH_NONE)
		return NULL;
	TRY(probe_image_catalog(image, &catalog));
	return catalog_find(catalog, form, name, out);
}

struct pp_error *probe_find_type(struct probe_image *image, Dwarf_Die *unit, enum type_form form,
				 const char *name, struct catalog_match *out)
{
	const struct probe_target *target = image->target;

	*out = (struct catalog_match){ MATCH_NONE };
	if (unit->addr)
		TRY(catalog_find_in_unit(unit, form, name, out));
	TRY(find_unless_found(image, form, name, out));
	TRY(find_unless_found(target->kernel, form, name, out));
	for (size_t i = 0; i < target->named_modules; i++)
		TRY(find_unless_found(target->modules.items[i], form, name, out));
	return NULL;
}

static uint64_t base_name_key(const char *name)
{
	return hash_bytes(name, symbol_base_length(name), 0);
}

/* Notes each name that more than one function, or clone, has. */
static struct pp_error *find_shared_names(struct probe_image *image)
{
	cleanup(hash_table_deinit) struct hash_table seen = { 0 };

	image->knows_shared_names = true;
	vector_for_each(symbol, &image->image->symbols.symbols) {
		uint64_t key = base_name_key(symbol->name);
		const struct symbol *other = hash_table_get(&seen, key);

		if (symbol_role_of(symbol->name) != ROLE_ENTRY)
			continue;
		if (other && other->addr != symbol->addr)
			TRY(hash_table_put(&image->shared_names, key, image));
		TRY(hash_table_put(&seen, key, (void *)symbol));
	}
	return NULL;
}

/*
 * Older BTF describes the first function of a name, even a static one that was inlined everywhere.
 * It then lies among the functions of that file, and far from the symbol's neighbours.
 */
static struct pp_error *is_of_other_file(struct probe_image *image, const struct symbol *symbol,
					 size_t rank, bool *out)
{
	const struct symtab *table = &image->image->symbols;
	size_t index = (size_t)(symbol - table->symbols.items);

	*out = false;
	if (!rank || symbol->binding != STB_LOCAL)
		return NULL;
	for (size_t i = index - MIN(index, NEIGHBOURS);
	     i <= index + NEIGHBOURS && i < table->symbols.count; i++) {
		struct catalog_match other;

		TRY(catalog_find(image->catalog, FORM_FUNCTION, table->symbols.items[i].name,
				 &other));
		if (!other.rank || other.rank == rank)
			continue;
		*out = MAX(rank, other.rank) - MIN(rank, other.rank) > MOST_RANKS_APART;
		if (!*out)
			break;
	}
	return NULL;
}

static const char *describe_absence(struct probe_image *image, const struct type_catalog *catalog)
{
	const char *name = probe_image_name(image);

	if (catalog_btf_problem(catalog))
		return probe_text(image->target, "the BTF of %s %s", name,
				  catalog_btf_problem(catalog));
	if (image->dwarf)
		return "no DWARF describes the function";
	if (catalog_has_btf(catalog))
		return probe_text(image->target, "%s has no DWARF, and its BTF lacks the function",
				  name);
	return probe_text(image->target, "%s has neither DWARF nor BTF", name);
}

struct pp_error *probe_find_prototype(struct probe_image *image, const struct symbol *symbol,
				      struct prototype *out)
{
	struct catalog_match match = { MATCH_NONE };
	struct type_catalog *catalog;
	const char *name = "";
	bool is_stray;

	TRY(probe_image_catalog(image, &catalog));
	if (symbol) {
		name = probe_text(image->target, "%.*s", (int)symbol_base_length(symbol->name),
				  symbol->name);
		TRY(catalog_find(catalog, FORM_FUNCTION, name, &match));
	}
	*out = (struct prototype){ match.type };
	if (match.count == MATCH_NONE ||
	    (match.count == MATCH_ONE && match.type.form != FORM_FUNCTION)) {
		out->gap = describe_absence(image, catalog);
		return NULL;
	}
	if (!image->knows_shared_names)
		TRY(find_shared_names(image));
	TRY(is_of_other_file(image, symbol, match.rank, &is_stray));
	if (is_stray)
		out->gap =
			probe_text(image->target,
				   "the BTF of %s may describe another file's function called %s",
				   probe_image_name(image), name);
	/* BTF has no addresses, and may keep one prototype for all the functions of a name. */
	if (match.count == MATCH_SEVERAL ||
	    hash_table_get(&image->shared_names, base_name_key(name)))
		out->gap = probe_text(image->target,
				      "%s has several functions or clones called %s, and BTF does "
				      "not say which it describes",
				      probe_image_name(image), name);
	return NULL;
}
