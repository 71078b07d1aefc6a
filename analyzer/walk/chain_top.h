/*
 * Makes a call chain start at the sampled address, so that every view gives a sample to the same
 * function. With PEBS or IBS the kernel starts the chain where the interrupt arrived, some
 * instructions later. With --user-callchains a kernel sample's chain has no kernel part.
 */
#pragma once

#include "analyzer/walk/resolver.h"
#include "formats/perf/chain.h"

/* In both, @chains are the kernel's part and the user's. */

/* A quick test that passes nearly every sample. */
static inline bool chain_top_is_sampled(const struct sample *sample, const struct bytes chains[2])
{
	const struct bytes *inner = chains[0].size ? &chains[0] : &chains[1];

	return inner->size >= 2 * CHAIN_ENTRY_SIZE &&
	       load_u64(inner->data + CHAIN_ENTRY_SIZE, sample->raw->big_endian) == sample->ip;
}

/* What it leaves in @chains is valid until the next call. */
must_check struct pp_error *chain_top_correct(struct sample_work *work, struct bytes chains[2]);
