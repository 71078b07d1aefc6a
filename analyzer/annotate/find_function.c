/* Finds the functions of a name, opening images that have no samples only if it must. */
#include "analyzer/annotate/annotator_state.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/suggest.h"

enum name_form {
	AS_STORED,
	DEMANGLED,
	SHORTENED, /* without some scopes, or without template arguments */
};

struct function_search {
	const char *name;
	size_t length;
	struct string_pool *pool;
	enum name_form form;
	struct buffer demangled, bare;
	ranked_vector found;
};

static void function_search_deinit(struct function_search *search)
{
	buffer_deinit(&search->demangled);
	buffer_deinit(&search->bare);
	vector_deinit(&search->found);
}

/* A version, as in memcpy@@GLIBC_2.14, need not be given. */
static bool is_wanted(const struct function_search *search, const char *name)
{
	if (name[0] != search->name[0] || strncmp(name, search->name, search->length) != 0)
		return false;
	name += search->length;
	return !name[0] || (name[0] == '@' && !text_equal(name, "@plt"));
}

static bool ends_as_wanted(const struct function_search *search, const char *name)
{
	while (name && !is_wanted(search, name))
		name = symbol_without_outer_scope(name);
	return name;
}

/* The name under which to list the symbol, until the next call; NULL if it does not match. */
static const char *matching_name(struct function_search *search, const char *name)
{
	search->demangled.size = search->bare.size = 0;
	if (search->form != AS_STORED && demangle(&search->demangled, name))
		name = buffer_string(&search->demangled);
	if (search->form != SHORTENED)
		return is_wanted(search, name) ? search->name : NULL;
	if (!strpbrk(name, ":.<["))
		return NULL;
	symbol_put_bare_name(&search->bare, name);
	return ends_as_wanted(search, name) ||
			       ends_as_wanted(search, buffer_string(&search->bare)) ?
		       name :
		       NULL;
}

static struct pp_error *search_image(struct function_search *search,
				     const struct named_image *named)
{
	const struct symtab *table = &named->image->symbols;
	const struct symbol *previous = NULL;

	vector_for_each(symbol, &table->symbols) {
		const struct symbol *function = symbol;
		const char *name = matching_name(search, symbol->name);

		if (!name)
			continue;
		name = string_pool_intern(search->pool, name, SIZE_MAX);
		if (!name)
			return error_no_memory();
		if (symbol->rank < SYMBOL_SIZED)
			function = symtab_function_at(table, symbol->addr) ?: symbol;
		if (!previous || previous->addr != function->addr)
			TRY(vector_push(&search->found,
					(struct ranked_function){
						{ name, named->object, named->image, function } }));
		previous = function;
	}
	return NULL;
}

static int compare_objects(const void *left, const void *right)
{
	return object_compare(((const struct named_image *)left)->object,
			      ((const struct named_image *)right)->object);
}

static bool is_among(const named_image_vector *images, const struct object *object)
{
	size_t size = sizeof(*images->items);

	return images->count && bsearch(&(struct named_image){ .object = (struct object *)object },
					images->items, images->count, size, compare_objects);
}

/* Opens the images of the kernel, or of everything else, that have no samples. */
static struct pp_error *add_unsampled(struct annotator *annotator, bool kernel,
				      named_image_vector *out)
{
	struct analysis *analysis = annotator->analysis;

	for (size_t i = 0; analysis && i < analysis->objects.all.count; i++) {
		struct object *object = analysis->objects.all.items[i];
		struct image *image = NULL;

		if ((object->kind == OBJECT_KERNEL) != kernel ||
		    is_among(&annotator->images, object))
			continue;
		if (kernel)
			TRY(kernel_space_vmlinux(analysis->kernel, &image));
		else if (object->kind == OBJECT_MODULE || object->kind == OBJECT_FILE)
			TRY(locator_image(analysis->locator, object, &image));
		if (image)
			TRY(vector_push(out, (struct named_image){ object, image, object->name }));
		if (image && kernel)
			break;
	}
	vector_sort(out, compare_objects);
	return NULL;
}

static struct pp_error *search_images(struct function_search *search, enum name_form form,
				      const named_image_vector *images)
{
	if (search->found.count)
		return NULL;
	search->form = form;
	vector_for_each(named, images)
		TRY(search_image(search, named));
	return NULL;
}

static struct pp_error *search_whole_names(struct function_search *search,
					   const named_image_vector *images)
{
	return search_images(search, AS_STORED, images) ?: search_images(search, DEMANGLED, images);
}

static struct pp_error *offer_images(struct suggestions *suggestions,
				     const named_image_vector *images, struct string_pool *pool)
{
	vector_for_each(named, images) {
		vector_for_each(symbol, &named->image->symbols.symbols)
			TRY(suggestions_offer_function(suggestions, symbol->name, false, pool));
	}
	return NULL;
}

static struct pp_error *not_found(struct annotator *annotator, const char *name,
				  const named_image_vector *unsampled)
{
	struct suggestions suggestions = { name };
	auto_buffer struct buffer text = { 0 };

	vector_for_each(ranked, &annotator->sampled)
		TRY(suggestions_offer_function(&suggestions, ranked->function.symbol->name, true,
					       &annotator->strings));
	TRY(offer_images(&suggestions, &annotator->images, &annotator->strings));
	TRY(offer_images(&suggestions, unsampled, &annotator->strings));
	if (annotator->analysis)
		buffer_printf(&text, "%s: no function '%s' in the images that were found",
			      annotator->analysis->capture->name, name);
	else
		buffer_printf(&text, "%s%s: no function '%s'",
			      annotator->images.count ? annotator->images.items->name : "",
			      annotator->images.count > 1 ? " and the others" : "", name);
	if (!suggestions_put(&suggestions, &text))
		buffer_puts(&text,
			    annotator->analysis ?
				    "; 'postperf doctor' lists the missing ones" :
				    "; if it was inlined, 'postperf probe -D' says into what");
	return error_new(PP_ENOTFOUND, "%s", buffer_string(&text));
}

/* A cold part that is asked for by name ranks with its function. */
static struct pp_error *find_rank(const struct annotator *annotator, struct ranked_function *found)
{
	const struct listed_function *function = &found->function;
	struct place place = { .object = function->object,
			       .image = function->image,
			       .link_addr = function->symbol->addr };
	struct listed_function owner;

	if (!annotator->sampled.count)
		return NULL;
	TRY(annotator_function_at(&place, &owner));
	vector_for_each(ranked, &annotator->sampled) {
		if (owner.symbol && ranked->function.object == owner.object &&
		    ranked->function.image == owner.image &&
		    ranked->function.symbol->addr == owner.symbol->addr) {
			found->samples = ranked->samples;
			found->percent = ranked->percent;
		}
	}
	return NULL;
}

static struct pp_error *find(struct annotator *annotator, const char *name, bool may_be_short,
			     ranked_vector *out)
{
	cleanup(function_search_deinit) struct function_search search = { name, strlen(name),
									  &annotator->strings };
	auto_vector named_image_vector unsampled = { 0 };
	bool any_sampled = false;

	TRY(search_whole_names(&search, &annotator->images));
	for (int round = 0; round < 2 && !search.found.count; round++) {
		TRY(add_unsampled(annotator, round == 0, &unsampled));
		TRY(search_whole_names(&search, &unsampled));
	}
	if (may_be_short) {
		TRY(search_images(&search, SHORTENED, &annotator->images));
		TRY(search_images(&search, SHORTENED, &unsampled));
	}
	if (!search.found.count)
		return not_found(annotator, name, &unsampled);
	vector_for_each(found, &search.found) {
		TRY(find_rank(annotator, found));
		any_sampled |= found->samples > 0;
	}
	vector_for_each(found, &search.found) {
		if (found->samples || !any_sampled)
			TRY(vector_push(out, *found));
	}
	return NULL;
}

struct pp_error *annotator_find(struct annotator *annotator, const char *name, ranked_vector *out)
{
	return find(annotator, name, true, out);
}

struct pp_error *annotator_follow(struct annotator *annotator, const struct listing_place *place,
				  struct listed_function *function, uint64_t *link_addr)
{
	const struct listed_function *around = &place->function;
	auto_vector ranked_vector found = { 0 };
	const char *name;

	if (!place->symbol)
		return error_new(PP_ENOTFOUND, "no function is known at that address");
	if (around->symbol && !text_ends_with(place->symbol, "@plt")) {
		*link_addr = place->link_addr;
		return annotator_function_at(&(struct place){ .object = around->object,
							      .image = around->image,
							      .link_addr = *link_addr },
					     function);
	}
	name = string_pool_intern(&annotator->strings, place->symbol, strcspn(place->symbol, "@"));
	TRY(name ? find(annotator, name, false, &found) : error_no_memory());
	/* Only a global function can be called from another image. */
	vector_for_each(ranked, &found) {
		if (found.count == 1 || ranked->function.symbol->binding != STB_LOCAL) {
			*function = ranked->function;
			*link_addr = function->symbol->addr + (uint64_t)place->offset;
			return NULL;
		}
	}
	return error_new(PP_ENOTFOUND, "several functions are called '%s', and none is global",
			 name);
}
