#include "analyzer/walk/walk.h"

#include "analyzer/walk/counters.h"
#include "analyzer/walk/merge.h"
#include "analyzer/walk/repeats.h"
#include "formats/base/threads/lock.h"
#include "formats/base/threads/thread.h"

#define WINDOW 24 /* samples that are resolved together */
#define BATCH_RECORDS 512
#define BATCHES_PER_THREAD 4
#define FEWEST_BATCHES 32 /* lets the others go on while one thread is held up */

/* A stretch of the time order. Batches are filled and emitted in turn, and worked on at once. */
struct batch {
	struct merged_batch merged;
	counter_change_vector changes;
	struct buffer text;
	bool is_ready;
	struct batch *next; /* in time, or among the spare ones */
};

struct crew {
	struct analysis *analysis;
	const struct walk *walk;
	const struct filter *filter;
	pthread_mutex_t lock; /* of all that follows, except the merge */
	pthread_cond_t batch_freed;
	struct pp_error *error; /* the first; it stops everybody */
	size_t next_chunk;
	struct batch *batches;
	size_t batch_count;
	struct batch *spare; /* the last one emitted comes first, being still in the CPU's cache */
	struct batch *oldest, *newest; /* of those in use */
	uint64_t records_emitted;
	bool is_emitting;
	pthread_mutex_t merge_lock;
	struct merge *merge; /* NULL if order does not matter */
	bool reads_ahead; /* to keep the merge's lock brief; one thread would only lose by it */
	struct counters counters;
};

struct worker {
	struct crew *crew;
	pthread_t thread;
	void *state;
	struct resolver resolver;
	struct repeats repeats;
	size_t gathered;
	struct perf_sample raw[WINDOW];
	struct sample samples[WINDOW];
};

static void fail(struct crew *crew, struct pp_error *error)
{
	hold_lock(&crew->lock);

	if (crew->error)
		error_free(error);
	else
		crew->error = error;
	pthread_cond_broadcast(&crew->batch_freed);
}

/* Resolves and visits the samples that have gathered. */
static struct pp_error *deliver(struct worker *worker, struct buffer *out)
{
	const struct walk *walk = worker->crew->walk;
	size_t count = worker->gathered;

	worker->gathered = 0;
	if (worker->repeats.slots && unlikely(stack_cache_is_full(&worker->resolver.cache)))
		repeats_drain(&worker->repeats);
	if (!walk->resolves_nothing)
		TRY(resolve_samples(&worker->resolver, worker->samples, count));
	for (const struct sample *sample = worker->samples; sample < worker->samples + count;
	     sample++) {
		if (!sample->is_excluded || walk->wants_excluded)
			TRY(walk->visit(walk->context, worker->state, sample, out));
		if (worker->repeats.slots && !sample->is_excluded)
			repeats_remember(&worker->repeats, sample, walk->sum_of(sample));
	}
	return NULL;
}

/* @change is what a counter read makes of the sample, or NULL. */
static always_inlined struct pp_error *gather(struct worker *worker, const struct record *record,
					      uint64_t position,
					      const struct counter_change *change,
					      struct buffer *out)
{
	const struct capture *capture = worker->crew->analysis->capture;
	const struct perf_event *event = event_of_record(&capture->events, record);
	struct perf_sample *raw = &worker->raw[worker->gathered];
	struct sample *sample = &worker->samples[worker->gathered];
	const struct filter *filter = worker->crew->filter;

	if (unlikely(!event || !sample_decode(event, record, raw, NULL))) {
		worker->resolver.usage.totals.malformed++;
		return NULL;
	}
	if (!change && (event->attr.sample_type & SAMPLE_READ))
		return NULL;
	sample->raw = raw;
	sample->event = change ? change->event : event;
	sample->period = change ? change->amount : raw->period;
	sample->moment = capture_moment(capture, raw->time, position);
	if (filter->selects_samples && !filter_has_sample(filter, raw, sample->event))
		return NULL;
	return ++worker->gathered == WINDOW ? deliver(worker, out) : NULL;
}

/* Leaves in @rest the start of a record that @piece does not have whole. */
static struct pp_error *work_on_piece(struct worker *worker, const struct chunk *piece,
				      struct bytes *rest)
{
	bool big_endian = worker->crew->analysis->capture->big_endian;
	struct record record;
	struct sifted others;

	while (worker->repeats.slots && record_frame(*rest, big_endian, &record)) {
		TRY(repeats_sift(&worker->repeats, piece, rest, &others));
		for (const struct record *other = others.samples;
		     other < others.samples + others.count; other++)
			TRY(gather(worker, other, chunk_position_of(piece, other), NULL, NULL));
	}
	while (record_next(rest, big_endian, &record)) {
		stream_prefetch(*rest);
		if (record.type == RECORD_SAMPLE)
			TRY(gather(worker, &record, chunk_position_of(piece, &record), NULL, NULL));
	}
	return deliver(worker, NULL);
}

static struct pp_error *work_on_chunk(struct worker *worker, const struct chunk *chunk,
				      uint8_t *room)
{
	for (size_t done = 0; done < chunk->records.size;) {
		struct chunk piece = {
			.records = blob_view(&chunk->source,
					     stream_piece(bytes_from(chunk->records, done)), room),
			.position = chunk->position + done
		};
		struct bytes rest = piece.records;

		TRY(work_on_piece(worker, &piece, &rest));
		if (rest.size == piece.records.size) /* the file has changed */
			break;
		done += piece.records.size - rest.size;
	}
	capture_release(worker->crew->analysis->capture, chunk);
	return NULL;
}

static const struct chunk *take_chunk(struct crew *crew)
{
	const struct capture *capture = crew->analysis->capture;
	hold_lock(&crew->lock);

	if (crew->error || crew->next_chunk == capture->chunks.count)
		return NULL;
	progress_update(&crew->analysis->inputs->progress, "resolving samples", crew->next_chunk,
			capture->chunks.count);
	return &capture->chunks.items[crew->next_chunk++];
}

static struct pp_error *work_in_any_order(struct worker *worker)
{
	auto_free uint8_t *room = malloc(STREAM_PIECE_SIZE);

	if (worker->crew->walk->sum_of)
		TRY(repeats_init(&worker->repeats, &worker->resolver,
				 worker->crew->walk->sums_by_thread));
	for (const struct chunk *chunk; (chunk = take_chunk(worker->crew));)
		TRY(work_on_chunk(worker, chunk, room));
	repeats_drain(&worker->repeats);
	return NULL;
}

static struct pp_error *deliver_other(struct worker *worker, const struct record *record,
				      struct moment moment, struct buffer *out)
{
	const struct crew *crew = worker->crew;
	const struct cached_task *task;
	struct perf_sample id;

	sample_decode_id(&crew->analysis->capture->events, record, &id);
	TRY(resolve_task(&worker->resolver, &id, moment, &task));
	if (task->is_excluded || (id.time && !filter_has_time(crew->filter, &id)))
		return NULL;
	return crew->walk->visit_record(crew->walk->context, worker->state,
					&(struct other_record){ record, &id, task->task }, out);
}

static struct pp_error *work_on_batch(struct worker *worker, struct batch *batch)
{
	struct buffer *out = worker->crew->walk->emit ? &batch->text : NULL;
	bool big_endian = worker->crew->analysis->capture->big_endian;
	size_t next_change = 0;
	struct record record;

	batch->text.size = 0;
	vector_for_each(merged, &batch->merged.records) {
		size_t first_change = next_change;

		if (merged + WINDOW <= vector_last(&batch->merged.records))
			merged_record_prefetch(merged + WINDOW);
		merged_record_frame(merged, big_endian, &record);
		if (record.type != RECORD_SAMPLE) {
			TRY(deliver(worker, out));
			TRY(deliver_other(worker, &record, merged->moment, out));
			continue;
		}
		while (next_change < batch->changes.count &&
		       batch->changes.items[next_change].record == merged)
			TRY(gather(worker, &record, merged->moment.position,
				   &batch->changes.items[next_change++], out));
		if (next_change == first_change)
			TRY(gather(worker, &record, merged->moment.position, NULL, out));
	}
	TRY(deliver(worker, out));
	return buffer_check(&batch->text);
}

/* NULL after a failure. Under the merge's lock, so batches are linked in time order. */
static struct batch *claim_batch(struct crew *crew)
{
	hold_lock(&crew->lock);
	struct batch *batch;

	while (!crew->error && !crew->spare)
		pthread_cond_wait(&crew->batch_freed, &crew->lock);
	if (crew->error)
		return NULL;
	batch = crew->spare;
	crew->spare = take(batch->next);
	*(crew->oldest ? &crew->newest->next : &crew->oldest) = batch;
	crew->newest = batch;
	return batch;
}

static struct pp_error *take_batch(struct crew *crew, struct batch **out)
{
	hold_lock(&crew->merge_lock);

	*out = claim_batch(crew);
	if (!*out)
		return NULL;
	TRY(merge_next(crew->merge, BATCH_RECORDS, &(*out)->merged));
	return counters_read(&crew->counters, &(*out)->merged, &(*out)->changes);
}

static struct pp_error *emit_batch(struct crew *crew, const struct batch *batch)
{
	const struct capture *capture = crew->analysis->capture;

	vector_for_each(chunk, &batch->merged.finished)
		capture_release(capture, *chunk);
	crew->records_emitted += batch->merged.records.count;
	progress_update(&crew->analysis->inputs->progress, "resolving samples",
			crew->records_emitted, capture->totals.by_type[RECORD_SAMPLE]);
	return batch->text.size ?
		       crew->walk->emit(crew->walk->context, buffer_bytes(&batch->text)) :
		       NULL;
}

/* Whoever finds the next batch ready emits it, so nobody waits for a turn. */
static struct pp_error *hand_in(struct crew *crew, struct batch *batch)
{
	struct pp_error *error = NULL;
	hold_lock(&crew->lock);

	batch->is_ready = true;
	if (crew->is_emitting)
		return NULL;
	crew->is_emitting = true;
	while (!crew->error && (batch = crew->oldest) && batch->is_ready) {
		pthread_mutex_unlock(&crew->lock);
		error = emit_batch(crew, batch);
		lock_acquire(&crew->lock);
		if (error)
			return error; /* still emitting, so that nothing follows the gap */
		batch->is_ready = false;
		crew->oldest = batch->next;
		batch->next = crew->spare;
		crew->spare = batch;
		pthread_cond_broadcast(&crew->batch_freed);
	}
	crew->is_emitting = false;
	return NULL;
}

static struct pp_error *work_in_time_order(struct worker *worker)
{
	for (bool is_last = false; !is_last;) {
		struct batch *batch;

		TRY(take_batch(worker->crew, &batch));
		if (!batch)
			break;
		is_last = !batch->merged.records.count;
		TRY(work_on_batch(worker, batch));
		TRY(hand_in(worker->crew, batch));
		if (worker->crew->reads_ahead)
			TRY(merge_read_ahead(worker->crew->merge));
	}
	return NULL;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct pp_error *error =
		worker->crew->merge ? work_in_time_order(worker) : work_in_any_order(worker);

	error = error ?: resolver_finish(&worker->resolver);
	repeats_deinit(&worker->repeats);
	resolver_deinit(&worker->resolver);
	if (error)
		fail(worker->crew, error);
	return NULL;
}

static struct worker *new_worker(struct crew *crew)
{
	struct worker *worker = calloc(1, sizeof(*worker) + crew->walk->worker_size);

	if (worker) {
		worker->crew = crew;
		worker->state = worker + 1;
		worker->resolver.cache.allows_passing_frames = crew->walk->allows_passing_frames;
		worker->resolver.cache.keeping = crew->walk->keeping;
		resolver_init(&worker->resolver, crew->analysis, crew->filter,
			      crew->walk->wants_chains);
	}
	return worker;
}

/* The calling thread is the first worker. If no more can be had, fewer do the job. */
static struct pp_error *run_crew(struct crew *crew, size_t wanted)
{
	auto_free struct worker **workers = calloc(wanted, sizeof(struct worker *));
	const struct walk *walk = crew->walk;
	size_t count = 0;

	for (; workers && count < wanted && (workers[count] = new_worker(crew)); count++) {
		if (count && !thread_start(&workers[count]->thread, work, workers[count])) {
			free(workers[count]);
			break;
		}
	}
	if (!count)
		return error_no_memory();
	work(workers[0]);
	for (size_t i = 1; i < count; i++)
		pthread_join(workers[i]->thread, NULL);
	for (size_t i = 0; i < count; i++) {
		struct pp_error *error =
			walk->finish_worker ?
				walk->finish_worker(walk->context, workers[i]->state) :
				NULL;

		if (error)
			fail(crew, error);
		free(workers[i]);
	}
	return crew->error;
}

static struct pp_error *prepare_order(struct crew *crew, size_t threads)
{
	const struct capture *capture = crew->analysis->capture;
	const struct walk *walk = crew->walk;
	size_t batch_count = MAX(threads * BATCHES_PER_THREAD, FEWEST_BATCHES);

	counters_init(&crew->counters, capture);
	if (!walk->emit && !walk->in_time_order && !walk->record_types && !crew->counters.are_read)
		return NULL;
	crew->batches = calloc(batch_count, sizeof(*crew->batches));
	if (!crew->batches)
		return error_no_memory();
	crew->reads_ahead = threads > 1;
	crew->batch_count = batch_count;
	for (size_t i = 0; i < crew->batch_count; i++) {
		crew->batches[i].next = crew->spare;
		crew->spare = &crew->batches[i];
	}
	return merge_create(capture, walk->record_types, &crew->merge);
}

struct pp_error *analysis_walk(struct analysis *analysis, const struct walk *walk)
{
	static const struct filter no_filter;
	size_t threads = walk->in_one_thread ?
				 1 :
				 MAX(MIN(analysis->threads, analysis->capture->chunks.count), 1);
	struct crew crew = {
		.analysis = analysis,
		.walk = walk,
		.filter = walk->filter ?: &no_filter,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.merge_lock = PTHREAD_MUTEX_INITIALIZER,
		.batch_freed = PTHREAD_COND_INITIALIZER,
	};
	struct pp_error *error;

	vector_deinit(&analysis->totals.objects);
	analysis->totals = (struct walk_totals){ 0 };
	vector_for_each(frame, &analysis->frames.frames)
		(*frame)->memo = NULL;
	error = prepare_order(&crew, threads) ?: run_crew(&crew, threads);
	for (size_t i = 0; i < crew.batch_count; i++) {
		vector_deinit(&crew.batches[i].merged.records);
		vector_deinit(&crew.batches[i].merged.finished);
		vector_deinit(&crew.batches[i].changes);
		buffer_deinit(&crew.batches[i].text);
	}
	free(crew.batches);
	merge_destroy(crew.merge);
	counters_deinit(&crew.counters);
	return error;
}
