/*
 * The target's tasks over time: what each thread was called, and what its process had mapped.
 * Changes are made in order; after the last, any thread may ask. A zeroed timeline is empty.
 */
#pragma once

#include "analyzer/timeline/address_space.h"
#include "formats/perf/capture.h"

struct timeline {
	struct hash_table threads; /* by tid */
	VECTOR(struct process *) processes;
	struct string_pool comms;
	struct arena arena;
	uint64_t map_count;
	VECTOR(struct provisional_map *) provisional;
};

/* A thread at some moment. */
struct task_state {
	const char *comm; /* one pointer for each name; NULL if the capture does not say */
	const struct address_space *space;
	const struct address_space *space_before_exec;
	struct moment from, until; /* over which all this holds */
};

must_check struct pp_error *timeline_fork(struct timeline *timeline, struct moment moment,
					  const struct task_body *fork, bool inherits_maps);
must_check struct pp_error *timeline_rename(struct timeline *timeline, struct moment moment,
					    const struct comm_body *comm, bool is_exec);
must_check struct pp_error *timeline_map(struct timeline *timeline, struct moment moment,
					 int32_t pid, int32_t tid, const struct mapping *mapping);
/* While changes are made: the maps that the thread has so far. */
const struct address_space *timeline_latest_space(struct timeline *timeline, int32_t pid,
						  int32_t tid);
void timeline_deinit(struct timeline *timeline);

struct task_state timeline_task_at(const struct timeline *timeline, int32_t pid, int32_t tid,
				   struct moment moment);
/* The process of the thread @tid, or @tid itself if the capture does not say. */
int32_t timeline_pid_of(const struct timeline *timeline, int32_t tid, struct moment moment);
