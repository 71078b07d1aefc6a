/* Addresses that a few of the samples have in a program, and how well they fit a file. */
#pragma once

#include "analyzer/timeline/timeline.h"
#include "formats/perf/perf_sample.h"

#define MOST_EVIDENCE_FRAMES 8 /* of one chain */
#define MOST_OFFSETS_IN_SET 128
#define OFFSET_SLOTS ((size_t)2 * MOST_OFFSETS_IN_SET)

/* In another build, about one return address in 8 fits by chance, and one sampled address in 2. */
#define BITS_OF_A_RETURN 3
#define BITS_TO_CONFIRM 40

/* Distinct file offsets, in a table that is at most half full. 0 is a free slot. */
struct offset_set {
	uint64_t *slots;
	size_t count;
};

must_check struct pp_error *offset_set_add(struct offset_set *set, uint64_t offset);

struct program_evidence {
	struct offset_set sampled, returns;
};

void program_evidence_deinit(struct program_evidence *evidence);

typedef struct pp_error *evidence_visitor(void *context, const struct perf_sample *sample,
					  const struct address_space *space);
/* Visits about @budget samples, spread over the capture. */
must_check struct pp_error *visit_some_samples(const struct capture *capture,
					       const struct timeline *timeline, size_t budget,
					       evidence_visitor *visit, void *context);

struct tally {
	size_t judged, misfits;
};

/* A sampled address should start an instruction, and a return address should follow a call. */
must_check struct pp_error *judge_sampled(const struct image *image,
					  const struct offset_set *sampled, struct tally *out);
must_check struct pp_error *judge_returns(struct image *image, const struct offset_set *returns,
					  struct tally *out);

/* How much the addresses that fit speak for the file. */
static inline size_t tally_bits(struct tally tally, size_t bits_each)
{
	return tally.misfits * 16 > tally.judged ? 0 : (tally.judged - tally.misfits) * bits_each;
}
