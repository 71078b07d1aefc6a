/* Gives frames their source lines: one batch for each image. */
#include "analyzer/image/debug_info.h"
#include "analyzer/session/frames.h"
#include "analyzer/symbols/demangle.h"
#include "formats/base/threads/share.h"

struct image_frames {
	struct frame **frames;
	size_t count;
};

struct source_search {
	struct frame_table *table;
	struct source_request request;
	VECTOR(struct image_frames) images; /* the one with the most frames first */
};

static int compare_by_image(const void *left, const void *right)
{
	const struct frame *a = *(struct frame *const *)left, *b = *(struct frame *const *)right;

	return COMPARE((uintptr_t)a->place.image, (uintptr_t)b->place.image);
}

static int compare_most_first(const void *left, const void *right)
{
	const struct image_frames *a = left, *b = right;

	return COMPARE(b->count, a->count);
}

static struct pp_error *find_in_image(const struct source_search *search, struct image_frames image)
{
	auto_free struct source_location *found = calloc(image.count, sizeof(*found));
	auto_free uint64_t *addrs = calloc(image.count, sizeof(*addrs));
	struct source_request request = search->request;
	struct frame **frames = image.frames;

	if (!found || !addrs)
		return error_no_memory();
	for (size_t i = 0; i < image.count; i++)
		addrs[i] = frames[i]->place.link_addr - frames[i]->place.is_return;
	request.link_addrs = addrs;
	request.count = image.count;
	TRY(source_lines_find(frames[0]->place.image, &request, &search->table->strings, found));
	for (size_t i = 0; i < image.count; i++)
		frames[i]->source = found[i];
	return NULL;
}

/*
 * The first job searches every image, since the answers share one pool of strings. The others open
 * the images ahead of it, which for compressed or relocatable DWARF is most of the work.
 */
static struct pp_error *search_or_open(void *context, size_t index, unsigned int thread)
{
	const struct source_search *search = context;
	struct debug_info *info;

	(void)thread;
	if (index)
		return debug_info_get(search->images.items[index].frames[0]->place.image, &info);
	vector_for_each(image, &search->images)
		TRY(find_in_image(search, *image));
	return NULL;
}

struct pp_error *frames_find_sources(struct frame_table *table, enum source_detail detail,
				     struct warnings *warnings)
{
	struct source_search search = { table, { .detail = detail, .warnings = warnings } };
	auto_vector VECTOR(struct frame *) wanted = { 0 };
	struct pp_error *error = NULL;

	vector_for_each(frame, &table->frames) {
		if ((*frame)->place.image)
			TRY(vector_push(&wanted, *frame));
	}
	vector_sort(&wanted, compare_by_image);
	for (size_t first = 0, end = 0; !error && first < wanted.count; first = end) {
		while (end < wanted.count &&
		       wanted.items[end]->place.image == wanted.items[first]->place.image)
			end++;
		error = vector_push(&search.images,
				    (struct image_frames){ wanted.items + first, end - first });
	}
	vector_sort(&search.images, compare_most_first);
	error = error ?:
			threads_share(table->threads, search.images.count, search_or_open, &search);
	vector_deinit(&search.images);
	return error;
}

void put_inlined_name(struct buffer *out, const struct source_frame *source, bool demangles)
{
	if (source->linkage_name && !demangles)
		buffer_puts(out, source->linkage_name);
	else if (!source->linkage_name || !demangle(out, source->linkage_name))
		buffer_puts(out, source->function ?: "[unknown]");
}
