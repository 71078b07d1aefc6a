#include "analyzer/walk/frame_finder.h"

#include "analyzer/image/jit_code.h"

#define USUAL_MEMO_SIZE 96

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
	/* What an address of a jitdump is depends on the time. */
	if (image && !image->jit && image_link_addr_of(image, file_offset, &out->link_addr))
		out->image = image;
	return NULL;
}

static struct pp_error *place_in_jit_dump(struct analysis *analysis,
					  const struct frame_request *request, struct place *place,
					  struct time_span *valid)
{
	const struct frame_key *key = &request->key;
	struct image *image;
	uint64_t link_addr;

	TRY(locator_image(analysis->locator, place->object, &image));
	if (!image || !image->jit)
		return NULL;
	if (jit_code_find(image->jit, key->addr - key->is_caller, request->clock, &link_addr,
			  valid))
		place_in_image(place, image, link_addr + key->is_caller, key->is_caller);
	/* A frame that holds for all time is found with no lock. */
	if (valid->from <= analysis->capture->totals.first_sample_time)
		valid->from = 0;
	time_span_narrow(request->valid, *valid);
	return NULL;
}

/* For a frame that the shared table lacked: a new one, or one that does not hold for all time. */
static struct pp_error *resolve(struct analysis *analysis, const struct frame_request *request)
{
	struct time_span valid = ALL_TIME;
	struct place place = { .reason = UNNAMED_UNMAPPED };
	const struct frame_key *key = &request->key;

	if (request->mapping) {
		TRY(locate_in_mapping(analysis, request->mapping, key->addr, &place));
		if (place.image)
			place_in_image(&place, place.image, place.link_addr, key->is_caller);
		else if (place.object->kind == OBJECT_JIT)
			TRY(place_in_jit_dump(analysis, request, &place, &valid));
	} else if (capture_names_frame(analysis->capture, key->addr)) {
		place = analysis->named_frames.items[key->addr - FIRST_NAMED_FRAME].place;
	} else if (key->mode == MODE_KERNEL) {
		TRY(kernel_space_resolve(analysis->kernel, key->addr, request->clock,
					 key->is_caller, &place, &valid));
		time_span_narrow(request->valid, valid);
	} else if (key->mode > MODE_USER) {
		place.reason = UNNAMED_GUEST;
	}
	return frame_intern(&analysis->frames, key, &place, valid, request->answer);
}

static struct pp_error *answer(struct analysis *analysis, const struct frame_request *request)
{
	*request->answer = shared_table_find(&analysis->frames.by_key, request->hash, frame_has_key,
					     &request->key);
	return *request->answer ? NULL : resolve(analysis, request);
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
			TRY(answer(finder->analysis, request));
		memo = frame_memo(*request->answer);
		if (memo)
			prefetch_all(memo, USUAL_MEMO_SIZE);
	}
	finder->requests.count = 0;
	return NULL;
}

struct pp_error *resolve_address(struct analysis *analysis, const struct address_context *context,
				 uint64_t addr, const struct frame **out)
{
	struct time_span valid = ALL_TIME;
	const struct mapping *mapping = mapping_for(context, context->mode, addr);
	struct frame_key key = frame_key_of(mapping, context->mode, addr, false);

	return answer(analysis, &(struct frame_request){ key, mapping, context->clock, out, &valid,
							 frame_key_hash(&key) });
}
