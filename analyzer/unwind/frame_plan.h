/* How to find the caller from one address of an image. It is worked out once, and cached. */
#pragma once

#include "analyzer/image/image.h"
#include "formats/base/hash_table.h"
#include "formats/unwind/frame_rule.h"

/* Where a rule came from, which decides the checks that its return address must pass. */
enum trust {
	TRUST_TABLE, /* it must be code */
	TRUST_DERIVED, /* a call must also come before it */
	TRUST_GUESSED, /* a direct call must also be to this function */
};

/* Whether the address is plausible as a return address. */
enum arrival {
	ARRIVAL_UNKNOWN, /* the code is not at hand */
	ARRIVAL_NOT_CODE,
	ARRIVAL_NO_CALL,
	ARRIVAL_AFTER_CALL,
};

struct frame_address {
	struct image *image;
	uint64_t link_addr;
	bool is_caller;
	bool is_thumb; /* of a caller; elsewhere the symbol tells */
};

struct saved_slot {
	struct value_location location;
	uint8_t slot;
};

struct frame_plan {
	struct frame_address address;
	enum {
		PLAN_NONE,
		PLAN_RULE,
		PLAN_TRAMPOLINE, /* returns from a signal handler: see @signal */
		PLAN_OUTERMOST,
	} kind;
	enum trust trust;
	enum arrival arrival;
	uint64_t callee; /* where the call before it goes, unless by a stub or a register; or 0 */
	uint64_t function_start, function_end; /* equal if unknown */
	const struct signal_layout *signal;
	bool is_signal;
	uint8_t saved_count;
	struct value_location cfa, return_address;
	struct saved_slot saved[];
};

static inline bool frame_plan_covers(const struct frame_plan *plan, const struct image *image,
				     uint64_t link_addr)
{
	return image == plan->address.image &&
	       link_addr - plan->function_start < plan->function_end - plan->function_start;
}

/* For one thread. A zeroed cache is empty. */
struct plan_cache {
	struct hash_table plans;
	struct arena arena;
};

/* The image's architecture must have unwind rules. @out lasts until the cache is trimmed. */
must_check struct pp_error *plan_cache_get(struct plan_cache *cache,
					   const struct frame_address *position,
					   const struct frame_plan **out);
/* Empties the cache if it has grown too large. */
void plan_cache_trim(struct plan_cache *cache);
void plan_cache_deinit(struct plan_cache *cache);
