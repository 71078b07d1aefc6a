#include "analyzer/probe/target/probe_types.h"

#include "analyzer/image/image_types.h"
#include "analyzer/probe/target/target.h"

/* How near in BTF a neighbour must be. */
#define MOST_RANKS_APART 256
#define LEAST_DESCENTS 4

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

/* Whether all that are known in @ranks before @cut lie on one side of all those from it on. */
static bool parts_files(const size_t *ranks, size_t count, size_t cut, size_t own,
			bool *lies_across)
{
	size_t least[2] = { SIZE_MAX, SIZE_MAX }, most[2] = { 0 };
	bool other = own < cut;

	for (size_t i = 0; i < count; i++) {
		if (i != own && ranks[i]) {
			least[i >= cut] = MIN(least[i >= cut], ranks[i]);
			most[i >= cut] = MAX(most[i >= cut], ranks[i]);
		}
	}
	*lies_across = least[other] < ranks[own] && ranks[own] < most[other];
	return most[0] && most[1] && most[0] < least[1];
}

bool rank_is_of_other_file(const size_t *all_ranks, size_t count, size_t own)
{
	bool has_far = false, has_near = false, is_mixed_in = false, lies_across;
	size_t ranks[2 * NEIGHBOURS + 1], rank = all_ranks[own], descents = 0;

	for (size_t i = 0; i < count; i++) {
		bool is_near =
			MAX(rank, all_ranks[i]) - MIN(rank, all_ranks[i]) <= MOST_RANKS_APART;

		ranks[i] = is_near ? all_ranks[i] : 0;
		descents += i && ranks[i] && ranks[i] < ranks[i - 1];
		if (!all_ranks[i] || all_ranks[i] == rank)
			continue;
		*(is_near ? &has_near : &has_far) = true;
		is_mixed_in |= is_near && (i < own) == (ranks[i] > rank);
	}
	if (!has_near)
		return has_far;
	/* Clang keeps the order of the code, and then nothing shows where a file ends. */
	if (descents < LEAST_DESCENTS)
		return false;
	/* A symbol between two files may be of either, so only the cuts that are further off count.
	 */
	for (size_t cut = 1; cut < count; cut++) {
		if (cut != own && cut != own + 1 &&
		    parts_files(ranks, count, cut, own, &lies_across) && lies_across)
			return true;
	}
	return !is_mixed_in && parts_files(ranks, count, own, own, &lies_across);
}

static struct pp_error *is_of_other_file(struct probe_image *image, const struct symbol *symbol,
					 size_t rank, bool *out)
{
	const struct symtab *table = &image->image->symbols;
	size_t index = (size_t)(symbol - table->symbols.items);
	size_t ranks[2 * NEIGHBOURS + 1], count = 0, own = MIN(index, NEIGHBOURS);

	*out = false;
	if (!rank || symbol->binding != STB_LOCAL)
		return NULL;
	for (size_t i = index - own; i <= index + NEIGHBOURS && i < table->symbols.count; i++) {
		struct catalog_match other;

		TRY(catalog_find(image->catalog, FORM_FUNCTION, table->symbols.items[i].name,
				 &other));
		ranks[count++] = other.rank;
	}
	ranks[own] = rank;
	*out = rank_is_of_other_file(ranks, count, own);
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
