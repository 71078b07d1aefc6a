/* Finds the functions of a name, opening images that have no samples only if it must. */
#include "analyzer/annotate/annotator_state.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/suggest.h"

struct function_search {
	const char *name;
	size_t length;
	bool by_demangling;
	struct buffer scratch;
	ranked_vector found;
};

static void function_search_deinit(struct function_search *search)
{
	buffer_deinit(&search->scratch);
	vector_deinit(&search->found);
}

/* A version, as in memcpy@@GLIBC_2.14, need not be given. */
static bool has_name(struct function_search *search, const char *name)
{
	if (search->by_demangling) {
		search->scratch.size = 0;
		if (!demangle(&search->scratch, name))
			return false;
		name = buffer_string(&search->scratch);
	}
	if (name[0] != search->name[0] || strncmp(name, search->name, search->length) != 0)
		return false;
	name += search->length;
	return !name[0] || (name[0] == '@' && !text_equal(name, "@plt"));
}

static struct pp_error *search_image(struct function_search *search, const struct named_image *named)
{
	const struct symtab *table = &named->image->symbols;
	const struct symbol *previous = NULL;

	vector_for_each(symbol, &table->symbols) {
		const struct symbol *function = symbol;

		if (!has_name(search, symbol->name))
			continue;
		if (symbol->rank < SYMBOL_SIZED)
			function = symtab_function_at(table, symbol->addr) ?: symbol;
		if (!previous || previous->addr != function->addr)
			TRY(vector_push(&search->found,
					(struct ranked_function){ { search->name, named->object,
								    named->image, function } }));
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

static struct pp_error *search_images(struct function_search *search, const named_image_vector *images)
{
	for (int pass = 0; pass < 2 && !search->found.count; pass++) {
		search->by_demangling = pass;
		vector_for_each(named, images)
			TRY(search_image(search, named));
	}
	return NULL;
}

static struct pp_error *not_found(const struct annotator *annotator, const char *name,
				  const named_image_vector *unsampled)
{
	struct suggestions suggestions = { name };
	auto_buffer struct buffer text = { 0 };

	vector_for_each(named, &annotator->images)
		suggestions_offer_symbols(&suggestions, &named->image->symbols);
	vector_for_each(named, unsampled)
		suggestions_offer_symbols(&suggestions, &named->image->symbols);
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

struct pp_error *annotator_find(struct annotator *annotator, const char *name, ranked_vector *out)
{
	cleanup(function_search_deinit) struct function_search search = { name, strlen(name) };
	auto_vector named_image_vector unsampled = { 0 };
	bool any_sampled = false;

	TRY(search_images(&search, &annotator->images));
	for (int round = 0; round < 2 && !search.found.count; round++) {
		TRY(add_unsampled(annotator, round == 0, &unsampled));
		TRY(search_images(&search, &unsampled));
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
	TRY(name ? annotator_find(annotator, name, &found) : error_no_memory());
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
