/* Which function a sample counts for, and the sampled functions from hottest to coldest. */
#include "analyzer/annotate/annotator_state.h"
#include "analyzer/code/cold_parts.h"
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

static struct pp_error *rank_image(struct annotator *annotator, const struct image_counts *counts)
{
	const struct listing_event *events = annotator->counts.events.items;
	auto_free struct weight *sums = calloc(annotator->counts.events.count, sizeof(*sums));
	auto_vector VECTOR(struct function_hits) all = { 0 };

	if (!sums)
		return error_no_memory();
	vector_for_each(hits, &counts->hits) {
		struct place place = { .object = counts->object,
				       .image = counts->image,
				       .link_addr = hits->link_addr };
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
			percent = weight_percent(sums[hits->column], events[hits->column].total,
						 false);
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
