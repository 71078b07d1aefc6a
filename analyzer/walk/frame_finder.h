/*
 * Turns addresses into frames. One finder for each thread. The frames of a large capture do not fit
 * the CPU's caches, so many are asked for at once, and their trips to memory overlap.
 */
#pragma once

#include "analyzer/walk/sample.h"

struct frame_request {
	struct frame_key key;
	const struct mapping *mapping;
	uint64_t clock, hash;
	const struct frame **answer;
	struct time_span *valid;
};

/* Zeroed, with @analysis set. */
struct frame_finder {
	struct analysis *analysis;
	VECTOR(struct frame_request) requests;
};

/* All but where the answer goes. */
static inline struct frame_request frame_request_for(const struct address_context *context,
						     enum cpu_mode mode, uint64_t runtime_addr,
						     bool is_caller)
{
	const struct mapping *mapping =
		mode == MODE_USER ? address_space_find(context->space, runtime_addr) : NULL;
	struct frame_key key = { NULL, runtime_addr, mode, is_caller };

	if (mapping) {
		key.object = mapping->object;
		key.addr = mapping_file_offset(mapping, runtime_addr);
	}
	return (struct frame_request){ key, mapping, context->clock, frame_key_hash(&key) };
}

static inline must_check struct pp_error *frame_finder_ask(struct frame_finder *finder,
							   struct frame_request request)
{
	shared_table_prefetch(&finder->analysis->frames.by_key, request.hash);
	return vector_push(&finder->requests, request);
}

/* Sets each request's *answer, and narrows its *valid to the time over which that holds. */
must_check struct pp_error *frame_finder_answer(struct frame_finder *finder);

/* The object, image and link address of a byte of @mapping's file; no symbol is sought. */
must_check struct pp_error *locate_in_mapping(struct analysis *analysis,
					      const struct mapping *mapping, uint64_t file_offset,
					      struct place *out);
