#include "analyzer/walk/frame_finder.h"

#define TIMED_FRAMES 8192
#define USUAL_MEMO_SIZE 96

struct timed_frame {
	uint64_t hash;
	struct time_span valid;
	const struct frame *frame;
};

struct pp_error *locate_in_mapping(struct analysis *analysis, const struct mapping *mapping,
				   uint64_t file_offset, struct place *out)
{
	struct image *image = NULL;

	/* The vdso may be cut from vmlinux, which must be verified first. */
	if (mapping->object->kind == OBJECT_VDSO)
		TRY(kernel_space_vmlinux(analysis->kernel, &image));
	if (mapping->object->kind != OBJECT_MEMORY)
		TRY(locator_image(analysis->locator, mapping->object, &image));
	*out = (struct place){ .object = mapping->object,
			       .reason = image ? UNNAMED_NO_SYMBOL : UNNAMED_NO_IMAGE };
	if (image && image_link_addr_of(image, file_offset, &out->link_addr))
		out->image = image;
	return NULL;
}

static struct pp_error *resolve(struct analysis *analysis, const struct frame_request *request,
				struct time_span *valid)
{
	struct place place = { .reason = UNNAMED_UNMAPPED };
	const struct frame_key *key = &request->key;

	if (request->mapping) {
		TRY(locate_in_mapping(analysis, request->mapping, key->addr, &place));
		if (place.image)
			place_in_image(&place, place.image, place.link_addr, key->is_caller);
	} else if (key->mode == MODE_KERNEL) {
		TRY(kernel_space_resolve(analysis->kernel, key->addr, request->clock,
					 key->is_caller, &place, valid));
	} else if (key->mode > MODE_USER) {
		place.reason = UNNAMED_GUEST;
	}
	return frame_intern(&analysis->frames, key, &place, *valid, request->answer);
}

/* For a frame that the shared table lacked: a new one, or one that does not hold for all time. */
static struct pp_error *answer_slowly(struct frame_finder *finder,
				      const struct frame_request *request)
{
	const struct timed_frame *known =
		finder->timed ? &finder->timed[request->hash % TIMED_FRAMES] : NULL;
	struct time_span valid = ALL_TIME;

	if (known && known->hash == request->hash &&
	    time_span_holds(known->valid, request->clock) &&
	    frame_has_key(known->frame, &request->key)) {
		*request->answer = known->frame;
		time_span_narrow(request->valid, known->valid);
		return NULL;
	}
	TRY(resolve(finder->analysis, request, &valid));
	if (time_span_is_all(valid))
		return NULL;
	time_span_narrow(request->valid, valid);
	finder->timed = finder->timed ?: calloc(TIMED_FRAMES, sizeof(*finder->timed));
	if (!finder->timed)
		return error_no_memory();
	finder->timed[request->hash % TIMED_FRAMES] =
		(struct timed_frame){ request->hash, valid, *request->answer };
	return NULL;
}

static struct pp_error *answer(struct frame_finder *finder, const struct frame_request *request)
{
	*request->answer = shared_table_find(&finder->analysis->frames.by_key, request->hash,
					     frame_has_key, &request->key);
	return *request->answer ? NULL : answer_slowly(finder, request);
}

struct pp_error *frame_finder_answer(struct frame_finder *finder)
{
	const struct shared_table *known = &finder->analysis->frames.by_key;

	vector_for_each(request, &finder->requests) {
		const struct frame *guess = shared_table_find(known, request->hash, NULL, NULL);

		*request->answer = guess;
		if (guess)
			prefetch_all(guess, offsetof(struct frame, place.image));
	}
	vector_for_each(request, &finder->requests) {
		const char *memo;

		if (unlikely(!*request->answer || !frame_has_key(*request->answer, &request->key)))
			TRY(answer(finder, request));
		memo = frame_memo(*request->answer);
		if (memo)
			prefetch_all(memo, USUAL_MEMO_SIZE);
	}
	finder->requests.count = 0;
	return NULL;
}

struct pp_error *frame_finder_find(struct frame_finder *finder,
				   const struct address_context *context, uint64_t addr,
				   const struct frame **out)
{
	struct time_span valid = ALL_TIME;
	struct frame_request request = frame_request_for(context, context->mode, addr, false);

	request.answer = out;
	request.valid = &valid;
	return answer(finder, &request);
}

void frame_finder_deinit(struct frame_finder *finder)
{
	vector_deinit(&finder->requests);
	free(take(finder->timed));
}
