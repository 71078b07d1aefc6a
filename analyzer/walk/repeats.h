/*
 * In a long capture, nearly every sample repeats an earlier one's task and stack. Such repeats are
 * counted in one cache line each, without being resolved, and added to their sums later.
 */
#pragma once

#include "analyzer/walk/resolver.h"
#include "analyzer/walk/weight.h"

#define SIFTED_AT_ONCE 64

/* One for each thread. Zeroed, it is off. */
struct repeats {
	struct repeat *slots;
	size_t mask;
	bool by_thread;
	struct resolver *resolver;
};

/* Leaves it off if the stacks depend on more than the chains. */
must_check struct pp_error *repeats_init(struct repeats *repeats, struct resolver *resolver,
					 bool by_thread);
void repeats_deinit(struct repeats *repeats);

/*
 * All that a sample's sum depends on, besides its time. Where the chain counts, the two halves of
 * its digest are added to @ip and @space.
 */
struct repeat_key {
	uint64_t ip;
	uint64_t space; /* 0 if all the addresses are the kernel's */
	const void *task; /* or its comm, if threads are not told apart; NULL for no key */
	uint32_t kind; /* the event's index, and the record's misc field */
};

struct sifted {
	size_t count;
	struct record samples[SIFTED_AT_ONCE];
	struct repeat_key keys[SIFTED_AT_ONCE];
};

/*
 * Takes some records from @rest, the end of @chunk. Leaves in @others the samples that are no
 * repeats.
 */
must_check struct pp_error *repeats_sift(struct repeats *repeats, const struct chunk *chunk,
					 struct bytes *rest, struct sifted *others);

/* @work was sifted out with @key, and went into @sum. */
void repeats_remember(struct repeats *repeats, const struct repeat_key *key,
		      const struct sample_work *work, struct weight *sum);

/* Adds all that was counted to where it belongs. Comes before the stack cache ends any entry. */
void repeats_drain(struct repeats *repeats);
