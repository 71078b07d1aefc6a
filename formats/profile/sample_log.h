/*
 * A list of samples that is written once and then read in order. They are packed and kept in a
 * spool, so memory does not follow their number. Any number of logs may share one spool.
 */
#pragma once

#include "formats/base/vector.h"
#include "formats/io/spool.h"

struct stack_sample {
	uint32_t path, task, event;
	uint32_t cpu; /* or NO_INDEX */
	uint64_t time; /* in nanoseconds; 0 where samples were summed */
	uint64_t count, period;
};

struct sample_block {
	uint64_t offset;
	size_t size;
};

/* A zeroed log is empty. */
struct sample_log {
	uint64_t count;
	uint64_t first_time, last_time; /* of the first and the last that were added */
	VECTOR(struct sample_block) blocks; /* in the spool */
	struct buffer pending; /* comes after those */
};

must_check struct pp_error *sample_log_add(struct sample_log *log, struct spool *spool,
					   const struct stack_sample *sample);

typedef struct pp_error *logged_sample_visitor(void *context, const struct stack_sample *sample);
must_check struct pp_error *sample_log_each(const struct sample_log *log, const struct spool *spool,
					    logged_sample_visitor *visit, void *context);

void sample_log_deinit(struct sample_log *log);
