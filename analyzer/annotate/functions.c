/* Which functions there are to list: the sampled ones, and those of a given name. */
#include "analyzer/annotate/annotator_state.h"
#include "analyzer/annotate/cold_parts.h"
#include "analyzer/image/demangle.h"
#include "analyzer/image/suggest.h"
#include "formats/base/keyed_sort.h"

struct pp_error *annotator_function_at(const struct place *place, struct listed_function *out)
{
	const struct symbol *symbol =
		place->image ? symtab_function_at(&place->image->symbols,
						  place->link_addr - place->is_return) :
			       NULL;
	const struct cold_parts *cold;

	*out = (struct listed_function){ 0 };
	if (!symbol)
		return NULL;
	TRY(image_cold_parts(place->image, &cold));
	symbol = cold_parts_owner(cold, symbol);
	*out = (struct listed_function){ symbol->name, place->object, place->image, symbol };
	return NULL;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct ranked_function *a = left, *b = right;

	return COMPARE(b->percent, a->percent)					   ?:
		       COMPARE(b->samples, a->samples)				   ?:
		       object_compare(a->function.object, b->function.object)	   ?:
		       COMPARE(a->function.symbol->addr, b->function.symbol->addr) ?:
		       strcmp(a->function.name, b->function.name);
}

void ranked_functions_sort(ranked_vector *functions)
{
	vector_sort(functions, compare_ranks);
}

struct function_hits {
	uint64_t key; /* the function's address */
	const struct symbol *symbol;
	const struct address_hits *hits;
};

static double share_of(struct weight part, struct weight whole)
{
	return whole.period ? 100.0 * (double)part.period / (double)whole.period :
			      100.0 * (double)part.samples / (double)whole.samples;
}

static struct pp_error *rank_image(struct annotator *annotator, const struct image_counts *counts)
{
	const struct listing_event *events = annotator->counts.events.items;
	auto_free struct weight *sums = calloc(annotator->counts.events.count, sizeof(*sums));
	auto_vector VECTOR(struct function_hits) all = { 0 };

	if (!sums)
		return error_no_memory();
	vector_for_each(hits, &counts->hits) {
		struct place place = { counts->object, counts->image, hits->link_addr };
		struct listed_function function;

		TRY(annotator_function_at(&place, &function));
		if (function.symbol)
			TRY(vector_push(&all, (struct function_hits){ function.symbol->addr,
								      function.symbol, hits }));
	}
	TRY(vector_sort_by(&all, key));
	for (size_t first = 0, end; first < all.count; first = end) {
		const struct symbol *symbol = all.items[first].symbol;
		struct ranked_function ranked = { { symbol->name, counts->object, counts->image,
						    symbol } };

		for (end = first; end < all.count && all.items[end].key == symbol->addr; end++) {
			const struct address_hits *hits = all.items[end].hits;
			double percent;

			weight_add(&sums[hits->column], hits->weight);
			percent = share_of(sums[hits->column], events[hits->column].total);
			ranked.percent = MAX(ranked.percent, percent);
			ranked.samples += hits->weight.samples;
		}
		for (size_t i = first; i < end; i++)
			sums[all.items[i].hits->column] = (struct weight){ 0 };
		TRY(vector_push(&annotator->sampled, ranked));
	}
	return NULL;
}

struct pp_error *annotator_rank(struct annotator *annotator)
{
	vector_for_each(counts, &annotator->counts.images) {
		struct object *object = (*counts)->object;

		TRY(vector_push(&annotator->images,
				(struct named_image){ object, (*counts)->image, object->name }));
		TRY(rank_image(annotator, *counts));
	}
	ranked_functions_sort(&annotator->sampled);
	return NULL;
}

const ranked_vector *annotator_sampled(const struct annotator *annotator)
{
	return &annotator->sampled;
}

struct name_search {
	const char *name;
	size_t length;
	bool by_demangling;
	struct buffer scratch;
	ranked_vector found;
};

static void name_search_deinit(struct name_search *search)
{
	buffer_deinit(&search->scratch);
	vector_deinit(&search->found);
}

/* A version, as in memcpy@@GLIBC_2.14, need not be given. */
static bool has_name(struct name_search *search, const char *name)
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

static struct pp_error *search_image(struct name_search *search, const struct named_image *named)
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

static struct pp_error *search_images(struct name_search *search, const named_image_vector *images)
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
	struct place place = { function->object, function->image, function->symbol->addr };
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
	cleanup(name_search_deinit) struct name_search search = { name, strlen(name) };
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
		return annotator_function_at(
			&(struct place){ around->object, around->image, *link_addr }, function);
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
