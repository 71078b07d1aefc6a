/* A capture's threads as a tree, with the maps that each had at its end, and their own counts. */
#pragma once

#include "analyzer/session/analysis.h"

struct listed_task {
	int32_t pid, tid, parent_tid; /* the last is -1 if unknown */
	const char *comm; /* NULL if unknown */
	size_t depth;
	const struct address_space *space;
};

typedef VECTOR(struct listed_task) task_list;

/* Each thread follows the one that made it. A tid that was used again is there again. */
must_check struct pp_error *task_list_make(const struct analysis *analysis, task_list *out);

typedef VECTOR(struct mmap_body) map_list;

/* All the programs' maps, in the order that task_maps() needs. */
must_check struct pp_error *recorded_maps_list(const struct capture *capture, map_list *out);
/* Fills @out by address. A map that later ones hide in part is cut to what is left of it. */
must_check struct pp_error *task_maps(const struct listed_task *task, const map_list *recorded,
				      map_list *out);

/* What perf record -s wrote when a thread ended. */
struct thread_count {
	int32_t pid, tid;
	const struct perf_event *event;
	uint64_t value;
};

typedef VECTOR(struct thread_count) thread_counts;

/* One for each thread and event, in that order. */
must_check struct pp_error *thread_counts_read(const struct capture *capture, thread_counts *out);
