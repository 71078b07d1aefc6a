#include "analyzer/code/patched_ranges.h"

#include "analyzer/code/kernel_tables.h"
#include "formats/base/keyed_sort.h"

struct range_list {
	VECTOR(struct patched_range) ranges;
};

/* The other kinds keep an instruction's length and flow. */
static const struct {
	enum site_kind kind;
	bool is_switch;
} kinds[] = {
	{ SITE_FTRACE, true },	     { SITE_JUMP_LABEL, true }, { SITE_STATIC_CALL, true },
	{ SITE_ALTERNATIVE, false }, { SITE_PARAVIRT, false },	{ SITE_RETPOLINE, false },
};

static struct pp_error *add_sites(struct image *image, enum site_kind kind, bool is_switch,
				  struct range_list *list)
{
	struct kernel_sites sites;

	TRY(image_kernel_sites(image, kind, &sites));
	for (size_t i = 0; i < sites.count; i++) {
		struct patched_range range = { sites.items[i].addr, 0, is_switch };
		struct code code = { image_bytes(image, range.start), range.start, range.start };
		struct insn insn;

		image->arch->flow->decode(&code, &insn);
		range.end = range.start + (sites.items[i].size ?: insn.size);
		if (range.end > range.start)
			TRY(vector_push(&list->ranges, range));
	}
	return NULL;
}

static struct pp_error *fill(struct image *image, struct range_list *list)
{
	struct patched_range *last = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		TRY(add_sites(image, kinds[i].kind, kinds[i].is_switch, list));
	TRY(vector_sort_by(&list->ranges, start));
	vector_for_each(range, &list->ranges) {
		if (last && range->start < last->end) {
			last->end = MAX(last->end, range->end);
			last->is_switch = false;
		} else {
			last = &list->ranges.items[kept++];
			*last = *range;
		}
	}
	list->ranges.count = kept;
	return NULL;
}

static void destroy_list(void *value)
{
	struct range_list *list = value;

	vector_deinit(&list->ranges);
	free(list);
}

static struct pp_error *create_list(struct image *image, void **out)
{
	struct range_list *list = calloc(1, sizeof(*list));
	struct pp_error *error;

	if (!list)
		return error_no_memory();
	error = fill(image, list);
	if (error)
		destroy_list(list);
	else
		*out = list;
	return error;
}

struct pp_error *image_patched_ranges(struct image *image, uint64_t link_addr,
				      struct patched_ranges *out)
{
	static const struct image_extension extension = { create_list, destroy_list };
	const struct range_list *list;
	size_t passed;
	void *value;

	TRY(image_extension_get(image, &extension, &value));
	list = value;
	passed = vector_count_at_most(&list->ranges, end, link_addr);
	out->count = list->ranges.count - passed;
	out->items = out->count ? list->ranges.items + passed : NULL;
	return NULL;
}
