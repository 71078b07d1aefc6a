/* Runs one stage with no workers: a thread merges the records, and the caller feeds them. */
#include "analyzer/walk/stage_runner.h"
#include "analyzer/walk/walk.h"
#include "formats/base/pages.h"
#include "formats/base/threads/lock.h"
#include "formats/base/threads/thread.h"

#define BATCH_RECORDS 1024
#define RING_SIZE 32

struct scan {
	_Alignas(THREAD_DISTANCE) struct merge *merge;
	struct merged_batch ring[RING_SIZE];
	pthread_mutex_t lock; /* of all that follows */
	pthread_cond_t changed;
	size_t filled, used; /* counts of batches */
	bool has_ended; /* no more will be filled, or no more are wanted */
	struct pp_error *error; /* of the merge */
};

/* Each side sleeps until half the ring is there for it, so that they seldom wake each other. */
static struct merged_batch *next_to_fill(struct scan *scan)
{
	hold_lock(&scan->lock);

	if (scan->filled - scan->used == RING_SIZE) {
		while (!scan->has_ended && scan->filled - scan->used > RING_SIZE / 2)
			pthread_cond_wait(&scan->changed, &scan->lock);
	}
	return scan->has_ended ? NULL : &scan->ring[scan->filled % RING_SIZE];
}

/* The merging thread has less to do, so it also lets go of what the batch's last use finished. */
static struct pp_error *refill(struct merge *merge, struct merged_batch *batch)
{
	vector_for_each(chunk, &batch->finished)
		chunk_release(*chunk);
	return merge_next(merge, BATCH_RECORDS, batch);
}

static void fill(struct scan *scan, struct merged_batch *batch)
{
	struct pp_error *error = refill(scan->merge, batch);
	hold_lock(&scan->lock);

	scan->error = error;
	scan->filled += !error;
	scan->has_ended |= error || !batch->records.count;
	if (scan->has_ended || scan->filled - scan->used == RING_SIZE / 2)
		pthread_cond_broadcast(&scan->changed);
}

static void *fill_all(void *scan)
{
	for (struct merged_batch *batch; (batch = next_to_fill(scan));)
		fill(scan, batch);
	return NULL;
}

/* NULL after the last batch, or if the merge has failed. */
static struct merged_batch *next_to_use(struct scan *scan, bool has_used_one, bool is_alone)
{
	hold_lock(&scan->lock);

	scan->used += has_used_one;
	if (scan->filled - scan->used == RING_SIZE / 2)
		pthread_cond_broadcast(&scan->changed);
	while (!is_alone && !scan->has_ended && scan->filled == scan->used)
		pthread_cond_wait(&scan->changed, &scan->lock);
	return scan->filled == scan->used ? NULL : &scan->ring[scan->used % RING_SIZE];
}

static struct pp_error *use_all(struct scan *scan, const struct analysis *analysis,
				struct stage_runner *runner, struct stage_output *out,
				bool is_alone)
{
	uint64_t records = 0;

	for (bool has_used_one = false;; has_used_one = true) {
		struct merged_batch *batch = is_alone ? next_to_fill(scan) : NULL;

		if (batch)
			fill(scan, batch);
		batch = next_to_use(scan, has_used_one, is_alone);
		if (!batch)
			return NULL;
		TRY(stage_runner_feed(runner, batch, out));
		records += batch->records.count;
		progress_update(&analysis->inputs->progress, "reading events", records,
				analysis->capture->totals.by_type[RECORD_SAMPLE]);
	}
}

static void stop_filling(struct scan *scan)
{
	hold_lock(&scan->lock);

	scan->has_ended = true;
	pthread_cond_broadcast(&scan->changed);
}

struct pp_error *walk_scanning(struct analysis *analysis, const struct stage *stage)
{
	struct scan scan = { .lock = PTHREAD_MUTEX_INITIALIZER,
			     .changed = PTHREAD_COND_INITIALIZER };
	cleanup(stage_runner_deinit) struct stage_runner runner = { 0 };
	struct stage_output out = { 0 };
	struct pp_error *error;
	pthread_t merger;
	bool is_alone;

	TRY(stage_runner_init(&runner, analysis, stage));
	TRY(merge_create(analysis->capture, runner.record_types, &scan.merge));
	is_alone = analysis->threads < 2 || !thread_start(&merger, fill_all, &scan);
	error = use_all(&scan, analysis, &runner, &out, is_alone);
	stop_filling(&scan);
	if (!is_alone)
		pthread_join(merger, NULL);
	for (size_t i = 0; i < RING_SIZE; i++) {
		vector_deinit(&scan.ring[i].records);
		vector_deinit(&scan.ring[i].finished);
	}
	vector_deinit(&out.samples);
	arena_deinit(&out.arena);
	merge_destroy(scan.merge);
	if (error)
		error_free(scan.error);
	return error ?: scan.error;
}
