#include "formats/ctype/catalog.h"

#include "formats/base/text.h"
#include "formats/ctype/type_reader.h"
#include "formats/dwarf/name_search.h"

/* So many functions in alphabetical order are no accident. */
#define SORTED_RUN 64

struct listing {
	struct definition definition;
	size_t rank;
	bool is_ambiguous;
};

struct definition_index {
	struct hash_table listings;
	struct arena arena;
	bool is_filled;
	const char *last_function;
	size_t function_count, sorted_run;
};

struct type_catalog {
	const struct dwarf_file *dwarf;
	struct dwarf_handle handle;
	struct btf_types *btf;
	struct pp_error *btf_problem;
	struct definition_index from_btf, from_dwarf;
};

struct pp_error *catalog_open(const struct type_sources *sources, struct type_catalog **out)
{
	struct type_catalog *catalog = calloc(1, sizeof(*catalog));
	struct pp_error *error = NULL;

	if (!catalog)
		return error_no_memory();
	catalog->dwarf = sources->dwarf;
	if (sources->btf.size)
		error = btf_types_open(sources, &catalog->btf);
	if (error && error->code != PP_ECORRUPT) {
		free(catalog);
		return error;
	}
	catalog->btf_problem = error;
	*out = catalog;
	return NULL;
}

static void index_deinit(struct definition_index *index)
{
	hash_table_deinit(&index->listings);
	arena_deinit(&index->arena);
}

void catalog_close(struct type_catalog *catalog)
{
	if (!catalog)
		return;
	index_deinit(&catalog->from_btf);
	index_deinit(&catalog->from_dwarf);
	dwarf_handle_close(&catalog->handle);
	btf_types_close(catalog->btf);
	error_free(catalog->btf_problem);
	free(catalog);
}

bool catalog_has_btf(const struct type_catalog *catalog)
{
	return catalog->btf;
}

const char *catalog_btf_problem(const struct type_catalog *catalog)
{
	return catalog->btf_problem ? catalog->btf_problem->message : NULL;
}

static bool has_same_name(const void *item, const void *key)
{
	const struct definition *listed = &((const struct listing *)item)->definition,
				*wanted = key;

	return listed->form == wanted->form && text_equal(listed->name, wanted->name);
}

static size_t count_function(struct definition_index *index, const char *name)
{
	if (index->sorted_run < SORTED_RUN)
		index->sorted_run =
			strcmp(index->last_function ?: "", name) <= 0 ? index->sorted_run + 1 : 0;
	index->last_function = name;
	return ++index->function_count;
}

static struct pp_error *add_definition(void *context, const struct definition *definition)
{
	struct definition_index *index = context;
	uint64_t hash = hash_string(definition->name);
	struct listing *listing =
		hash_table_find(&index->listings, hash, has_same_name, definition);

	if (listing) {
		listing->is_ambiguous |= listing->definition.value != definition->value;
		return NULL;
	}
	listing = arena_new(&index->arena, struct listing);
	if (!listing)
		return error_no_memory();
	listing->definition = *definition;
	if (definition->form == FORM_FUNCTION)
		listing->rank = count_function(index, definition->name);
	return hash_table_insert(&index->listings, hash, listing);
}

static struct catalog_match look_up(const struct definition_index *index, enum type_form form,
				    const char *name)
{
	const struct listing *listing =
		hash_table_find(&index->listings, hash_string(name), has_same_name,
				&(struct definition){ form, name });

	if (!listing || listing->is_ambiguous)
		return (struct catalog_match){ listing ? MATCH_SEVERAL : MATCH_NONE };
	return (struct catalog_match){ MATCH_ONE, c_type_at(listing->definition.type),
				       (int64_t)listing->definition.value,
				       index->sorted_run < SORTED_RUN ? listing->rank : 0 };
}

static struct pp_error *index_dwarf(struct type_catalog *catalog)
{
	auto_vector unit_offsets units = { 0 };
	Dwarf_Die root;

	TRY(dwarf_handle_open(catalog->dwarf, &catalog->handle));
	TRY(dwarf_units_all(catalog->dwarf, &units));
	vector_for_each(offset, &units) {
		if (dwarf_handle_unit(&catalog->handle, *offset, &root))
			TRY(dwarf_each_definition(&root, add_definition, &catalog->from_dwarf));
	}
	return NULL;
}

struct pp_error *catalog_find(struct type_catalog *catalog, enum type_form form, const char *name,
			      struct catalog_match *out)
{
	if (catalog->btf && !catalog->from_btf.is_filled) {
		catalog->from_btf.is_filled = true;
		TRY(btf_each_definition(catalog->btf, add_definition, &catalog->from_btf));
	}
	*out = look_up(&catalog->from_btf, form, name);
	if (out->count != MATCH_NONE || !catalog->dwarf || form == FORM_FUNCTION)
		return NULL;
	if (!catalog->from_dwarf.is_filled) {
		catalog->from_dwarf.is_filled = true;
		TRY(index_dwarf(catalog));
	}
	*out = look_up(&catalog->from_dwarf, form, name);
	return NULL;
}

struct pp_error *catalog_section_variables(const struct type_catalog *catalog, const char *name,
					   section_variables *out)
{
	return catalog->btf ? btf_section_variables(catalog->btf, name, out) : NULL;
}

struct pp_error *catalog_find_in_unit(Dwarf_Die *unit, enum type_form form, const char *name,
				      struct catalog_match *out)
{
	cleanup(index_deinit) struct definition_index index = { 0 };

	TRY(dwarf_each_definition(unit, add_definition, &index));
	*out = look_up(&index, form, name);
	return NULL;
}
