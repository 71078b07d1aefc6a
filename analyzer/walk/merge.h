/*
 * A capture's records in time order. Chunks are loaded by their earliest time and split into sorted
 * runs, and a record is given out once no unloaded chunk can hold an earlier one. That is exact for
 * every layout, and needs no FINISHED_ROUND.
 */
#pragma once

#include "formats/perf/capture.h"

struct merged_record {
	const uint8_t *body;
	struct moment moment;
	uint16_t size, misc; /* kept, so that a file that changes cannot move the record's end */
	uint32_t type;
};

static inline void merged_record_frame(const struct merged_record *merged, bool big_endian,
				       struct record *out)
{
	*out = (struct record){
		merged->type, merged->misc, big_endian, { merged->body, merged->size }
	};
}

/* A stack dump is followed by its real size. */
static inline void merged_record_prefetch(const struct merged_record *merged)
{
	for (size_t at = 0; at < MIN(merged->size, 320U); at += CACHE_LINE)
		prefetch(merged->body + at);
	prefetch(merged->body + merged->size - 1);
}

struct merge;

/* Takes samples, and the other records whose type has its bit in @record_types. */
must_check struct pp_error *merge_create(const struct capture *capture, uint64_t record_types,
					 struct merge **out);
/* Makes a new merge give the records as they lie in the files. */
void merge_use_file_order(struct merge *merge);
void merge_destroy(struct merge *merge);

struct merged_batch {
	VECTOR(struct merged_record) records; /* none at the end of the capture */
	VECTOR(struct chunk *) finished; /* to release, since their last record is in this batch */
};

/* Refills @batch with the next records, at most @most. For one thread at a time. */
must_check struct pp_error *merge_next(struct merge *merge, size_t most,
				       struct merged_batch *batch);
/* Reads a chunk that merge_next() will soon need, if one is due. Any thread may, at any time. */
must_check struct pp_error *merge_read_ahead(struct merge *merge);
