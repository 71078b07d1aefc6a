/*
 * In a flat profile, nearly every sample repeats an earlier one's task and address. Such repeats
 * are counted in one cache line each, without being resolved, and added to their sums later.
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

must_check struct pp_error *repeats_init(struct repeats *repeats, struct resolver *resolver,
					 bool by_thread);
void repeats_deinit(struct repeats *repeats);

struct sifted {
	size_t count;
	struct record samples[SIFTED_AT_ONCE];
};

/* Takes some records from @rest, the end of @chunk. Leaves in @others the samples that are no
 * repeats. */
must_check struct pp_error *repeats_sift(struct repeats *repeats, const struct chunk *chunk,
					 struct bytes *rest, struct sifted *others);

/* @work has no chain, and went into @sum. */
void repeats_remember(struct repeats *repeats, const struct sample_work *work, struct weight *sum);

/* Adds all that was counted to where it belongs. Comes before the stack cache ends any entry. */
void repeats_drain(struct repeats *repeats);
