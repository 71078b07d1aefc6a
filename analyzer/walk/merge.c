#include "analyzer/walk/merge.h"

#include <stdatomic.h>

#include "formats/base/pages.h"
#include "formats/base/threads/lock.h"

#define TYPICAL_RECORD_SIZE 128
#define LARGEST_BATCH ((size_t)128 << 10) /* deep stacks make long text */
#define CHUNKS_AHEAD 2
#define RECORDS_AHEAD 8
#define USUAL_RUNS 256 /* at most */
#define HEADERS_AHEAD ((size_t)2048) /* bytes */
#define LARGE_RECORDS_AHEAD 4
#define NEVER ((struct moment){ UINT64_MAX, UINT64_MAX })

struct source {
	const struct chunk *chunk;
	struct chunk held;
	size_t runs_left;
	pthread_mutex_t lock; /* held while the records are listed */
	bool is_listed;
	VECTOR(struct merged_record) records;
};

struct run {
	const struct merged_record *next, *end;
	struct source *owner;
	struct moment
		moment; /* that of @next, so that the heap is ordered without a trip to memory */
};

struct merge {
	const struct capture *capture;
	uint64_t record_types;
	bool in_file_order;
	VECTOR(struct source) sources; /* the earliest first */
	atomic_size_t loaded; /* how many of them have gone into the heap */
	atomic_size_t read_ahead; /* and how many merge_read_ahead() has taken on */
	VECTOR(struct run) heap;
};

static struct moment earliest_in(const struct source *source)
{
	return (struct moment){ source->chunk->min_clock, source->chunk->position };
}

static int compare_earliest_first(const void *left, const void *right)
{
	struct moment a = earliest_in(left), b = earliest_in(right);

	return moment_before(b, a) - moment_before(a, b);
}

struct pp_error *merge_create(const struct capture *capture, uint64_t record_types,
			      struct merge **out)
{
	auto_free struct merge *merge = alloc_apart(sizeof(*merge));

	if (!merge)
		return error_no_memory();
	merge->capture = capture;
	merge->record_types = record_types | BIT(RECORD_SAMPLE);
	TRY(vector_reserve(&merge->sources, capture->chunks.count));
	vector_for_each(chunk, &capture->chunks)
		merge->sources.items[merge->sources.count++] = (struct source){ .chunk = chunk };
	vector_sort(&merge->sources, compare_earliest_first);
	vector_for_each(source, &merge->sources)
		pthread_mutex_init(&source->lock, NULL);
	merge->heap.items = alloc_apart(USUAL_RUNS * sizeof(struct run));
	merge->heap.capacity = merge->heap.items ? USUAL_RUNS : 0;
	*out = take(merge);
	return NULL;
}

void merge_use_file_order(struct merge *merge)
{
	merge->in_file_order = true;
	for (size_t i = 0; i < merge->sources.count; i++)
		merge->sources.items[i].chunk = &merge->capture->chunks.items[i];
}

/* True if that was the chunk's last. */
static bool drop_run(struct source *owner)
{
	if (--owner->runs_left)
		return false;
	vector_deinit(&owner->records);
	return true;
}

void merge_destroy(struct merge *merge)
{
	if (!merge)
		return;
	vector_for_each(source, &merge->sources) {
		vector_deinit(&source->records);
		chunk_release(&source->held);
	}
	vector_deinit(&merge->heap);
	vector_deinit(&merge->sources);
	free(merge);
}

static bool run_before(const struct run *a, const struct run *b)
{
	return moment_before(a->moment, b->moment);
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

/* Puts @top in the place of the heap's first run. */
static always_inlined void sink(struct merge *merge, struct run top)
{
	struct run *heap = merge->heap.items;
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

/*
 * Each header says where the next is, so the CPU cannot look ahead by itself. Records with a stack
 * dump are large, and all of one size.
 */
static inline void prefetch_header_ahead(struct bytes rest, size_t last_size)
{
	size_t ahead = MAX(HEADERS_AHEAD, last_size * LARGE_RECORDS_AHEAD);

	if (rest.size > ahead + TYPICAL_RECORD_SIZE)
		prefetch_all(rest.data + ahead, CACHE_LINE + 1);
}

/* Done once, by whichever thread comes first. */
static struct pp_error *list_records(const struct merge *merge, struct source *source)
{
	const struct capture *capture = merge->capture;
	const struct chunk *chunk = &source->held;
	struct record record;
	struct bytes rest;
	hold_lock(&source->lock);

	if (source->is_listed)
		return NULL;
	chunk_release(&source->held); /* after a failure */
	TRY(capture_hold(capture, source->chunk, &source->held));
	rest = chunk->records;
	source->records.count = 0;
	TRY(vector_reserve(&source->records, rest.size / TYPICAL_RECORD_SIZE));
	while (record_next(&rest, capture->big_endian, &record)) {
		prefetch_header_ahead(rest, RECORD_HEADER_SIZE + record.body.size);
		if (record.type < RECORD_ATTR && (merge->record_types >> record.type & 1))
			TRY(vector_push(
				&source->records,
				(struct merged_record){
					record.body.data,
					capture_moment(capture,
						       capture_record_time(capture, &record),
						       chunk_position_of(chunk, &record)),
					(uint16_t)record.body.size, record.misc, record.type }));
	}
	source->is_listed = true;
	return NULL;
}

struct pp_error *merge_read_ahead(struct merge *merge)
{
	size_t next = merge->read_ahead;

	if (next >= MIN(merge->loaded + CHUNKS_AHEAD, merge->sources.count) ||
	    !atomic_compare_exchange_strong(&merge->read_ahead, &next, next + 1))
		return NULL;
	return list_records(merge, &merge->sources.items[next]);
}

/* Adds each sorted stretch of the source to the heap. */
static struct pp_error *load(struct merge *merge, struct source *source)
{
	const struct merged_record *records;

	TRY(list_records(merge, source));
	records = source->records.items;
	source->runs_left = 1; /* so that a source with no run is released too */
	for (size_t first = 0, end = 1; first < source->records.count; first = end++) {
		while (end < source->records.count &&
		       (records[end].moment.clock >= records[end - 1].moment.clock ||
			merge->in_file_order))
			end++;
		TRY(add_run(merge, (struct run){ records + first, records + end, source,
						 records[first].moment }));
	}
	if (drop_run(source))
		chunk_release(&source->held);
	return NULL;
}

/* When the next source has to be in the heap. */
static struct moment next_source_due(const struct merge *merge)
{
	size_t next = merge->loaded;

	return next < merge->sources.count && !merge->in_file_order ?
		       earliest_in(&merge->sources.items[next]) :
		       NEVER;
}

/* Until when the top run is sure to stay there. */
static struct moment end_of_turn(const struct merge *merge, struct moment source_due)
{
	struct moment end = source_due;

	for (size_t i = 1; i < MIN(merge->heap.count, 3); i++) {
		if (moment_before(merge->heap.items[i].moment, end))
			end = merge->heap.items[i].moment;
	}
	return end;
}

/* Takes at least one record. Returns the size of those that it took, which stops at @room. */
static size_t take_turn(struct run *run, struct moment until, size_t most, size_t room,
			struct merged_batch *batch)
{
	struct merged_record *to = batch->records.items + batch->records.count;
	const struct merged_record *next = run->next;
	const struct merged_record *end = next + MIN((size_t)(run->end - next), most);
	size_t size = 0;

	prefetch(next + MIN(end - next, RECORDS_AHEAD));
	do {
		size += next->size;
		*to++ = *next++;
	} while (next < end && size < room && moment_before(next->moment, until));
	batch->records.count += (size_t)(next - run->next);
	run->next = next;
	return size;
}

struct pp_error *merge_next(struct merge *merge, size_t most, struct merged_batch *batch)
{
	struct moment source_due = next_source_due(merge);
	size_t size = 0;

	batch->records.count = batch->finished.count = 0;
	TRY(vector_reserve(&batch->records, most));
	while (batch->records.count < most && size < LARGEST_BATCH) {
		struct run *top = merge->heap.items;

		if (!merge->heap.count || !moment_before(top->moment, source_due)) {
			if (merge->loaded == merge->sources.count)
				break;
			TRY(load(merge, &merge->sources.items[merge->loaded++]));
			source_due = next_source_due(merge);
			continue;
		}
		size += take_turn(top, end_of_turn(merge, source_due), most - batch->records.count,
				  LARGEST_BATCH - size, batch);
		if (likely(top->next != top->end)) {
			sink(merge,
			     (struct run){ top->next, top->end, top->owner, top->next->moment });
		} else {
			struct chunk *chunk = &top->owner->held;
			bool is_finished = drop_run(top->owner);

			merge->heap.count--;
			sink(merge, merge->heap.items[merge->heap.count]);
			if (is_finished)
				TRY(vector_push(&batch->finished, chunk));
		}
	}
	return NULL;
}
