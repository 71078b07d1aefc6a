/*
 * Turns addresses into frames. One finder for each thread. The frames of a large capture do not fit
 * the CPU's caches, so many are asked for at once, and their trips to memory overlap.
 */
#pragma once

#include "analyzer/walk/sample.h"

struct frame_request {
	struct frame_key key;
	const struct mapping *mapping;
	uint64_t clock;
	const struct frame **answer;
	struct time_span *valid;
	uint64_t hash; /* of the key; the finder sets it */
};

/* Zeroed, with @analysis set. */
struct frame_finder {
	struct analysis *analysis;
	VECTOR(struct frame_request) requests;
};

/* NULL unless it is a user address that is mapped. */
static inline const struct mapping *mapping_for(const struct address_context *context,
						enum cpu_mode mode, uint64_t runtime_addr)
{
	return mode == MODE_USER ? address_space_find(context->space, runtime_addr) : NULL;
}

static inline struct frame_key frame_key_of(const struct mapping *mapping, enum cpu_mode mode,
					    uint64_t runtime_addr, bool is_caller)
{
	if (mapping)
		return (struct frame_key){ mapping->object,
					   mapping_file_offset(mapping, runtime_addr), mode,
					   is_caller };
	return (struct frame_key){ NULL, runtime_addr, mode, is_caller };
}

/* Makes room for @count more requests. */
static inline must_check struct pp_error *frame_finder_reserve(struct frame_finder *finder,
							       size_t count)
{
	return vector_reserve(&finder->requests, finder->requests.count + count);
}

static always_inlined void frame_finder_ask(struct frame_finder *finder,
					    struct frame_request request)
{
	request.hash = frame_key_hash(&request.key);
	shared_table_prefetch(&finder->analysis->frames.by_key, request.hash);
	finder->requests.items[finder->requests.count++] = request;
}

/* Sets each request's *answer, and narrows its *valid to the time over which that holds. */
must_check struct pp_error *frame_finder_answer(struct frame_finder *finder);

/* The object, image and link address of a byte of @mapping's file; no symbol is sought. */
must_check struct pp_error *locate_in_mapping(struct analysis *analysis,
					      const struct mapping *mapping, uint64_t file_offset,
					      struct place *out);
