/* Gives frames their source lines: one batch for each image. */
#include "analyzer/session/frames.h"
#include "analyzer/symbols/demangle.h"

static int compare_by_image(const void *left, const void *right)
{
	const struct frame *a = *(struct frame *const *)left, *b = *(struct frame *const *)right;

	return COMPARE((uintptr_t)a->place.image, (uintptr_t)b->place.image);
}

static struct pp_error *find_in_image(struct frame_table *table, struct frame **frames,
				      struct source_request request)
{
	auto_free struct source_location *found = calloc(request.count, sizeof(*found));
	auto_free uint64_t *addrs = calloc(request.count, sizeof(*addrs));

	if (!found || !addrs)
		return error_no_memory();
	for (size_t i = 0; i < request.count; i++)
		addrs[i] = frames[i]->place.link_addr - frames[i]->place.is_return;
	request.link_addrs = addrs;
	TRY(source_lines_find(frames[0]->place.image, &request, &table->strings, found));
	for (size_t i = 0; i < request.count; i++)
		frames[i]->source = found[i];
	return NULL;
}

struct pp_error *frames_find_sources(struct frame_table *table, enum source_detail detail,
				     struct warnings *warnings)
{
	auto_vector VECTOR(struct frame *) wanted = { 0 };

	vector_for_each(frame, &table->frames) {
		if ((*frame)->place.image)
			TRY(vector_push(&wanted, *frame));
	}
	vector_sort(&wanted, compare_by_image);
	for (size_t first = 0, end = 0; first < wanted.count; first = end) {
		while (end < wanted.count &&
		       wanted.items[end]->place.image == wanted.items[first]->place.image)
			end++;
		TRY(find_in_image(table, wanted.items + first,
				  (struct source_request){ .count = end - first,
							   .detail = detail,
							   .warnings = warnings }));
	}
	return NULL;
}

void put_inlined_name(struct buffer *out, const struct source_frame *source, bool demangles)
{
	if (source->linkage_name && !demangles)
		buffer_puts(out, source->linkage_name);
	else if (!source->linkage_name || !demangle(out, source->linkage_name))
		buffer_puts(out, source->function ?: "[unknown]");
}
