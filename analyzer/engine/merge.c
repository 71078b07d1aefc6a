#include "analyzer/engine/merge.h"

#define TYPICAL_RECORD_SIZE 128
#define LARGEST_BATCH ((size_t)128 << 10) /* deep stacks make long text */

struct loaded_chunk {
	const struct chunk *chunk;
	size_t runs_left;
	VECTOR(struct merged_record) records;
};

struct run {
	const struct merged_record *next, *end;
	struct loaded_chunk *owner;
};

struct merge {
	const struct capture *capture;
	uint64_t record_types;
	VECTOR(const struct chunk *) waiting; /* the earliest last */
	VECTOR(struct run) heap;
};

static struct moment earliest_in(const struct chunk *chunk)
{
	return (struct moment){ chunk->min_clock, chunk->position };
}

static int compare_latest_first(const void *left, const void *right)
{
	struct moment a = earliest_in(*(const struct chunk *const *)left),
		      b = earliest_in(*(const struct chunk *const *)right);

	return moment_before(a, b) - moment_before(b, a);
}

struct pp_error *merge_create(const struct capture *capture, uint64_t record_types,
			      struct merge **out)
{
	auto_free struct merge *merge = calloc(1, sizeof(*merge));

	if (!merge)
		return error_no_memory();
	merge->capture = capture;
	merge->record_types = record_types | BIT(RECORD_SAMPLE);
	TRY(vector_reserve(&merge->waiting, capture->chunks.count));
	vector_for_each(chunk, &capture->chunks)
		merge->waiting.items[merge->waiting.count++] = chunk;
	vector_sort(&merge->waiting, compare_latest_first);
	*out = take(merge);
	return NULL;
}

/* True if that was the chunk's last. */
static bool drop_run(struct loaded_chunk *owner)
{
	if (--owner->runs_left)
		return false;
	vector_deinit(&owner->records);
	free(owner);
	return true;
}

void merge_destroy(struct merge *merge)
{
	if (!merge)
		return;
	vector_for_each(run, &merge->heap)
		drop_run(run->owner);
	vector_deinit(&merge->heap);
	vector_deinit(&merge->waiting);
	free(merge);
}

static bool run_before(const struct run *a, const struct run *b)
{
	return moment_before(a->next->moment, b->next->moment);
}

static struct pp_error *add_run(struct merge *merge, struct run run)
{
	size_t at = merge->heap.count;

	TRY(vector_push(&merge->heap, run));
	run.owner->runs_left++;
	for (; at && run_before(&run, &merge->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
		merge->heap.items[at] = merge->heap.items[(at - 1) / 2];
	merge->heap.items[at] = run;
	return NULL;
}

static void sink_top(struct merge *merge)
{
	struct run *heap = merge->heap.items, top = heap[0];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < merge->heap.count; at = child) {
		child +=
			child + 1 < merge->heap.count && run_before(&heap[child + 1], &heap[child]);
		if (!run_before(&heap[child], &top))
			break;
		heap[at] = heap[child];
	}
	heap[at] = top;
}

static struct pp_error *split_into_runs(struct merge *merge, struct loaded_chunk *loaded)
{
	const struct capture *capture = merge->capture;
	const struct chunk *chunk = loaded->chunk;
	struct bytes rest = chunk->records;
	const struct merged_record *records;
	struct record record;

	TRY(vector_reserve(&loaded->records, rest.size / TYPICAL_RECORD_SIZE));
	while (record_next(&rest, capture->big_endian, &record)) {
		stream_prefetch(rest);
		if (record.type < RECORD_ATTR && (merge->record_types >> record.type & 1))
			TRY(vector_push(
				&loaded->records,
				(struct merged_record){
					record.body.data,
					capture_moment(capture,
						       capture_record_time(capture, &record),
						       chunk_position_of(chunk, &record)),
					(uint16_t)record.body.size, record.misc, record.type }));
	}
	records = loaded->records.items;
	for (size_t first = 0, end = 1; first < loaded->records.count; first = end++) {
		while (end < loaded->records.count &&
		       records[end].moment.clock >= records[end - 1].moment.clock)
			end++;
		TRY(add_run(merge, (struct run){ records + first, records + end, loaded }));
	}
	return NULL;
}

static struct pp_error *load_chunk(struct merge *merge, const struct chunk *chunk)
{
	struct loaded_chunk *loaded = calloc(1, sizeof(*loaded));
	struct pp_error *error;

	if (!loaded)
		return error_no_memory();
	*loaded = (struct loaded_chunk){ .chunk = chunk,
					 .runs_left = 1 }; /* held while it is split */
	error = split_into_runs(merge, loaded);
	if (drop_run(loaded))
		capture_release(merge->capture, chunk);
	return error;
}

struct pp_error *merge_next(struct merge *merge, size_t most, struct merged_batch *batch)
{
	size_t size = 0;

	batch->records.count = batch->finished.count = 0;
	TRY(vector_reserve(&batch->records, most));
	while (batch->records.count < most && size < LARGEST_BATCH &&
	       (merge->heap.count || merge->waiting.count)) {
		struct run *top = merge->heap.items;

		if (merge->waiting.count &&
		    (!merge->heap.count ||
		     !moment_before(top->next->moment,
				    earliest_in(*vector_last(&merge->waiting))))) {
			TRY(load_chunk(merge, merge->waiting.items[--merge->waiting.count]));
			continue;
		}
		size += top->next->size;
		batch->records.items[batch->records.count++] = *top->next++;
		if (top->next == top->end) {
			const struct chunk *chunk = top->owner->chunk;
			bool is_finished = drop_run(top->owner);

			*top = merge->heap.items[--merge->heap.count];
			if (is_finished)
				TRY(vector_push(&batch->finished, chunk));
		}
		if (merge->heap.count > 1)
			sink_top(merge);
	}
	return NULL;
}
