#include "analyzer/walk/walk.h"

#include "analyzer/walk/repeats.h"
#include "analyzer/walk/stage_runner.h"
#include "formats/base/pages.h"
#include "formats/base/threads/lock.h"
#include "formats/base/threads/share.h"

#define WINDOW 48 /* samples that are resolved together */
#define BATCH_RECORDS 2048
#define BATCHES_PER_THREAD 4
#define FEWEST_BATCHES 16 /* lets the others go on while one thread is held up */

/* A stretch of the time order. Batches are filled and emitted in turn, and worked on at once. */
struct batch {
	_Alignas(THREAD_DISTANCE) struct merged_batch merged;
	struct stage_output derived;
	struct buffer text;
	bool is_ready;
	struct batch *next; /* in time, or among the spare ones */
};

/* Who gets the samples. One of the first four is set. */
struct consumer {
	sample_visitor *visit;
	const struct walk_printer *printer;
	const struct walk_sums *sums;
	uint64_t *counts;
	bool in_one_thread, in_time_order, allows_passing_frames;
	uint64_t record_types;
	const struct stage *only_stage;
};

/* What the workers of one walk share. */
struct walk_state {
	struct analysis *analysis;
	const struct walk *walk;
	struct consumer consumer;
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
	struct stage_runner stages;
};

struct worker {
	struct walk_state *shared;
	void *state;
	struct resolver resolver;
	struct repeats repeats;
	size_t gathered;
	struct perf_sample raw[WINDOW];
	struct sample_work samples[WINDOW];
	struct repeat_key keys[WINDOW];
};

static void fail(struct walk_state *shared, struct pp_error *error)
{
	hold_lock(&shared->lock);

	if (shared->error)
		error_free(error);
	else
		shared->error = error;
	pthread_cond_broadcast(&shared->batch_freed);
}

static struct pp_error *add_to_sum(struct worker *worker, const struct sample_work *work)
{
	const struct walk_sums *sums = worker->shared->consumer.sums;
	struct weight weight = { 1, work->sample.period };
	void *context = worker->shared->walk->context, *earlier[2], *sum;

	if (work->is_excluded)
		return sums->add_excluded(context, worker->state, work->sample.event, weight);
	for (size_t i = 0; i < ARRAY_SIZE(earlier); i++)
		earlier[i] = work->entries[i] ? work->entries[i]->memo : NULL;
	TRY(sums->find_sum(context, worker->state, &work->sample, earlier, &sum));
	weight_add(sum, weight);
	for (size_t i = 0; i < ARRAY_SIZE(earlier); i++) {
		if (work->entries[i]) {
			work->entries[i]->memo = sum;
			work->entries[i]->memo_size = CACHE_LINE;
		}
	}
	if (worker->repeats.slots)
		repeats_remember(&worker->repeats, &worker->keys[work - worker->samples], work,
				 sum);
	return NULL;
}

/* Resolves the samples that have gathered, and hands them to the consumer. */
static struct pp_error *deliver(struct worker *worker, struct buffer *out)
{
	const struct consumer *consumer = &worker->shared->consumer;
	const struct sample_work *end = worker->samples + worker->gathered;
	void *context = worker->shared->walk->context;

	if (worker->repeats.slots && unlikely(stack_cache_is_full(&worker->resolver.cache)))
		repeats_drain(&worker->repeats);
	if (!consumer->counts)
		TRY(resolve_samples(&worker->resolver, worker->samples, worker->gathered));
	worker->gathered = 0;
	for (const struct sample_work *work = worker->samples; work < end; work++) {
		if (consumer->sums)
			TRY(add_to_sum(worker, work));
		else if (consumer->counts)
			consumer->counts[work->sample.event->index]++;
		else if (consumer->printer && !work->is_excluded)
			TRY(consumer->printer->print_sample(context, worker->state, &work->sample,
							    out));
		else if (!work->is_excluded)
			TRY(consumer->visit(context, worker->state, &work->sample));
	}
	return NULL;
}

static struct pp_error *judge_fields(struct worker *worker, struct sample *sample, bool *counts)
{
	const struct cached_task *task;

	TRY(resolve_task(&worker->resolver, sample->raw, sample->moment, &task));
	*counts =
		field_filter_admits(worker->shared->filter->fields, worker->shared->analysis,
				    sample->raw, task->task, sample->moment.clock, &sample->period);
	return trace_names_check(worker->shared->analysis->trace_names);
}

/* Keeps the sample that was just filled in, if the filter has it. */
static always_inlined struct pp_error *admit(struct worker *worker, struct sample *sample,
					     struct buffer *out)
{
	const struct filter *filter = worker->shared->filter;

	if (filter->selects_samples && !filter_has_sample(filter, sample->raw, sample->event))
		return NULL;
	if (unlikely(filter->fields)) {
		bool counts;

		TRY(judge_fields(worker, sample, &counts));
		if (!counts)
			return NULL;
	}
	return ++worker->gathered == WINDOW ? deliver(worker, out) : NULL;
}

static always_inlined struct pp_error *gather(struct worker *worker, const struct record *record,
					      uint64_t position, struct buffer *out)
{
	const struct capture *capture = worker->shared->analysis->capture;
	struct perf_sample *raw = &worker->raw[worker->gathered];
	struct sample *sample = &worker->samples[worker->gathered].sample;

	if (unlikely(!sample_decode_any(&capture->events, record, raw))) {
		worker->resolver.usage.totals.malformed++;
		return NULL;
	}
	sample->raw = raw;
	sample->event = raw->event;
	sample->period = raw->period;
	sample->moment = capture_moment(capture, raw->time, position);
	sample->detail = (struct bytes){ 0 };
	return admit(worker, sample, out);
}

static struct pp_error *gather_derived(struct worker *worker, const struct derived_sample *derived,
				       struct buffer *out)
{
	struct sample *sample = &worker->samples[worker->gathered].sample;

	*sample = (struct sample){ &derived->raw, derived->event, derived->period, derived->moment,
				   derived->detail };
	return admit(worker, sample, out);
}

/* Leaves in @rest the start of a record that @piece does not have whole. */
static struct pp_error *work_on_piece(struct worker *worker, const struct chunk *piece,
				      struct bytes *rest)
{
	bool big_endian = worker->shared->analysis->capture->big_endian;
	struct record record;
	struct sifted others;

	while (worker->repeats.slots && record_frame(*rest, big_endian, &record)) {
		TRY(repeats_sift(&worker->repeats, piece, rest, &others));
		for (size_t i = 0; i < others.count; i++) {
			worker->keys[worker->gathered] = others.keys[i];
			TRY(gather(worker, &others.samples[i],
				   chunk_position_of(piece, &others.samples[i]), NULL));
		}
	}
	while (record_next(rest, big_endian, &record)) {
		if (record.type == RECORD_SAMPLE)
			TRY(gather(worker, &record, chunk_position_of(piece, &record), NULL));
	}
	return deliver(worker, NULL);
}

static struct pp_error *work_on_chunk(struct worker *worker, const struct chunk *chunk,
				      uint8_t *room)
{
	auto_chunk struct chunk held = { 0 };

	TRY(capture_hold(worker->shared->analysis->capture, chunk, &held));
	for (size_t done = 0; done < chunk->records.size;) {
		struct chunk piece = { .records = blob_view(
					       &held.source,
					       stream_piece(bytes_from(held.records, done)), room),
				       .position = chunk->position + done };
		struct bytes rest = piece.records;

		TRY(work_on_piece(worker, &piece, &rest));
		if (rest.size == piece.records.size) /* the file has changed */
			break;
		done += piece.records.size - rest.size;
	}
	return NULL;
}

static const struct chunk *take_chunk(struct walk_state *shared)
{
	const struct capture *capture = shared->analysis->capture;
	hold_lock(&shared->lock);

	if (shared->error || shared->next_chunk == capture->chunks.count)
		return NULL;
	progress_update(&shared->analysis->inputs->progress, "resolving samples",
			shared->next_chunk, capture->chunks.count);
	return &capture->chunks.items[shared->next_chunk++];
}

static struct pp_error *work_on_chunks(struct worker *worker)
{
	const struct walk_sums *sums = worker->shared->consumer.sums;
	auto_free uint8_t *room = malloc(STREAM_PIECE_SIZE);

	if (sums && sums->key != SUM_BY_ANYTHING && !worker->shared->filter->fields)
		TRY(repeats_init(&worker->repeats, &worker->resolver, sums->key == SUM_BY_THREAD));
	for (const struct chunk *chunk; (chunk = take_chunk(worker->shared));)
		TRY(work_on_chunk(worker, chunk, room));
	repeats_drain(&worker->repeats);
	return NULL;
}

static struct pp_error *deliver_other(struct worker *worker, const struct record *record,
				      struct moment moment, struct buffer *out)
{
	const struct walk_state *shared = worker->shared;
	const struct cached_task *task;
	struct perf_sample id;

	TRY(deliver(worker, out));
	if (record->type != RECORD_SAMPLE)
		sample_decode_id(&shared->analysis->capture->events, record, &id);
	else if (!sample_decode_any(&shared->analysis->capture->events, record, &id))
		id = (struct perf_sample){ .pid = -1, .tid = -1, .cpu = NO_CPU };
	else if (!filter_has_sample(shared->filter, &id, id.event))
		return NULL;
	/* No task of the host is known by a guest's pid. */
	if (mode_is_guest(record_mode(record)))
		id.pid = id.tid = -1;
	TRY(resolve_task(&worker->resolver, &id, moment, &task));
	if (task->is_excluded || (id.time && !filter_has_time(shared->filter, &id)))
		return NULL;
	return shared->consumer.printer->print_record(
		shared->walk->context, worker->state,
		&(struct other_record){ record, &id, task->task, moment }, out);
}

/* For a printer of all records, which also gets those that a stage has dropped. */
static struct pp_error *deliver_as_stored(struct worker *worker, const struct merged_record *merged,
					  struct buffer *out)
{
	bool big_endian = worker->shared->analysis->capture->big_endian;
	struct record record;

	merged_record_frame(merged, big_endian, &record);
	record.type = load_u32(merged->body - RECORD_HEADER_SIZE, big_endian);
	TRY(deliver_other(worker, &record, merged->moment, out));
	return merged->type == RECORD_SAMPLE ?
		       gather(worker, &record, merged->moment.position, out) :
		       NULL;
}

static struct pp_error *work_on_batch(struct worker *worker, struct batch *batch)
{
	bool big_endian = worker->shared->analysis->capture->big_endian;
	const struct merged_record *records = batch->merged.records.items;
	const struct derived_sample *derived = batch->derived.samples.items;
	size_t count = batch->merged.records.count, next_derived = 0;
	bool prints_all = worker->shared->consumer.record_types & BIT(RECORD_SAMPLE);
	struct buffer *out = &batch->text;
	struct record record;

	out->size = 0;
	/* A batch of samples with stack dumps is shorter than a window. */
	for (size_t i = 0; i < MIN(count, WINDOW); i++)
		merged_record_prefetch(&records[i]);
	for (size_t i = 0;; i++) {
		while (next_derived < batch->derived.samples.count &&
		       derived[next_derived].records_before == i)
			TRY(gather_derived(worker, &derived[next_derived++], out));
		if (i == count)
			break;
		if (i + WINDOW < count)
			merged_record_prefetch(&records[i + WINDOW]);
		merged_record_frame(&records[i], big_endian, &record);
		if (unlikely(prints_all))
			TRY(deliver_as_stored(worker, &records[i], out));
		else if (record.type == RECORD_SAMPLE)
			TRY(gather(worker, &record, records[i].moment.position, out));
		else if (worker->shared->consumer.record_types & BIT(record.type))
			TRY(deliver_other(worker, &record, records[i].moment, out));
	}
	TRY(deliver(worker, out));
	return buffer_check(out);
}

/* NULL after a failure. Under the merge's lock, so batches are linked in time order. */
static struct batch *claim_batch(struct walk_state *shared)
{
	hold_lock(&shared->lock);
	struct batch *batch;

	while (!shared->error && !shared->spare)
		pthread_cond_wait(&shared->batch_freed, &shared->lock);
	if (shared->error)
		return NULL;
	batch = shared->spare;
	shared->spare = take(batch->next);
	*(shared->oldest ? &shared->newest->next : &shared->oldest) = batch;
	shared->newest = batch;
	return batch;
}

static struct pp_error *take_batch(struct walk_state *shared, struct batch **out)
{
	hold_lock(&shared->merge_lock);

	*out = claim_batch(shared);
	if (!*out)
		return NULL;
	TRY(merge_next(shared->merge, BATCH_RECORDS, &(*out)->merged));
	return stage_runner_feed(&shared->stages, &(*out)->merged, &(*out)->derived);
}

static struct pp_error *emit_batch(struct walk_state *shared, const struct batch *batch)
{
	const struct capture *capture = shared->analysis->capture;

	vector_for_each(chunk, &batch->merged.finished)
		chunk_release(*chunk);
	shared->records_emitted += batch->merged.records.count;
	progress_update(&shared->analysis->inputs->progress, "resolving samples",
			shared->records_emitted, capture->totals.by_type[RECORD_SAMPLE]);
	return batch->text.size ? shared->consumer.printer->emit(shared->walk->context,
								 buffer_bytes(&batch->text)) :
				  NULL;
}

/* Whoever finds the next batch ready emits it, so nobody waits for a turn. */
static struct pp_error *hand_in(struct walk_state *shared, struct batch *batch)
{
	struct pp_error *error = NULL;
	hold_lock(&shared->lock);

	batch->is_ready = true;
	if (shared->is_emitting)
		return NULL;
	shared->is_emitting = true;
	while (!shared->error && (batch = shared->oldest) && batch->is_ready) {
		pthread_mutex_unlock(&shared->lock);
		error = emit_batch(shared, batch);
		lock_acquire(&shared->lock);
		if (error)
			return error; /* still emitting, so that nothing follows the gap */
		batch->is_ready = false;
		shared->oldest = batch->next;
		batch->next = shared->spare;
		shared->spare = batch;
		pthread_cond_broadcast(&shared->batch_freed);
	}
	shared->is_emitting = false;
	return NULL;
}

static struct pp_error *work_on_batches(struct worker *worker)
{
	for (bool is_last = false; !is_last;) {
		struct batch *batch;

		TRY(take_batch(worker->shared, &batch));
		if (!batch)
			break;
		is_last = !batch->merged.records.count;
		TRY(work_on_batch(worker, batch));
		TRY(hand_in(worker->shared, batch));
		if (worker->shared->reads_ahead)
			TRY(merge_read_ahead(worker->shared->merge));
	}
	return NULL;
}

static struct pp_error *work(void *workers, size_t index, unsigned int thread)
{
	struct worker *worker = ((struct worker **)workers)[index];
	struct pp_error *error =
		worker->shared->merge ? work_on_batches(worker) : work_on_chunks(worker);

	(void)thread;
	error = error ?: resolver_finish(&worker->resolver);
	repeats_deinit(&worker->repeats);
	resolver_deinit(&worker->resolver);
	if (error)
		fail(worker->shared, error);
	return NULL;
}

static struct worker *new_worker(struct walk_state *shared)
{
	struct worker *worker = alloc_apart(sizeof(*worker) + shared->walk->worker_size);

	if (worker) {
		worker->shared = shared;
		worker->state = worker + 1;
		worker->resolver.cache.allows_passing_frames =
			shared->consumer.allows_passing_frames;
		worker->resolver.cache.keeping =
			shared->consumer.sums ? KEEP_EVERY_STACK : KEEP_FREQUENT_STACKS;
		resolver_init(&worker->resolver, shared->analysis, shared->filter,
			      shared->walk->wants_chains);
	}
	return worker;
}

/* A worker that gets no thread of its own starts when all is done, and finds nothing left. */
static struct pp_error *run_workers(struct walk_state *shared, size_t wanted)
{
	auto_free struct worker **workers = calloc(wanted, sizeof(struct worker *));
	const struct walk *walk = shared->walk;
	size_t count = 0;

	while (workers && count < wanted && (workers[count] = new_worker(shared)))
		count++;
	if (!count)
		return error_no_memory();
	TRY(threads_share((unsigned int)count, count, work, workers));
	for (size_t i = 0; i < count; i++) {
		struct pp_error *error =
			walk->finish_worker ?
				walk->finish_worker(walk->context, workers[i]->state) :
				NULL;

		if (error)
			fail(shared, error);
		free(workers[i]);
	}
	return shared->error;
}

static struct pp_error *prepare_order(struct walk_state *shared, size_t threads)
{
	const struct capture *capture = shared->analysis->capture;
	size_t batch_count = MAX(threads * BATCHES_PER_THREAD, FEWEST_BATCHES);

	TRY(stage_runner_init(&shared->stages, shared->analysis, shared->consumer.only_stage));
	if (!shared->consumer.in_time_order && !shared->stages.stages.count)
		return NULL;
	shared->batches = alloc_apart(batch_count * sizeof(*shared->batches));
	if (!shared->batches)
		return error_no_memory();
	shared->reads_ahead = threads > 1;
	shared->batch_count = batch_count;
	for (size_t i = 0; i < shared->batch_count; i++) {
		shared->batches[i].next = shared->spare;
		shared->spare = &shared->batches[i];
	}
	TRY(merge_create(capture, shared->consumer.record_types | shared->stages.record_types,
			 &shared->merge));
	if (shared->consumer.printer && shared->consumer.printer->in_file_order)
		merge_use_file_order(shared->merge);
	return NULL;
}

static struct pp_error *run_walk(struct analysis *analysis, const struct walk *walk,
				 struct consumer consumer)
{
	static const struct filter no_filter;
	size_t threads = consumer.in_one_thread ?
				 1 :
				 MAX(MIN(analysis->threads, analysis->capture->chunks.count), 1);
	struct walk_state shared = {
		.analysis = analysis,
		.walk = walk,
		.consumer = consumer,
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
	error = prepare_order(&shared, threads) ?: run_workers(&shared, threads);
	for (size_t i = 0; i < shared.batch_count; i++) {
		vector_deinit(&shared.batches[i].merged.records);
		vector_deinit(&shared.batches[i].merged.finished);
		vector_deinit(&shared.batches[i].derived.samples);
		arena_deinit(&shared.batches[i].derived.arena);
		buffer_deinit(&shared.batches[i].text);
	}
	free(shared.batches);
	merge_destroy(shared.merge);
	stage_runner_deinit(&shared.stages);
	return error;
}

struct pp_error *walk_in_any_order(struct analysis *analysis, const struct walk *walk,
				   sample_visitor *visit)
{
	return run_walk(analysis, walk, (struct consumer){ .visit = visit });
}

struct pp_error *walk_in_time_order(struct analysis *analysis, const struct walk *walk,
				    sample_visitor *visit)
{
	return run_walk(
		analysis, walk,
		(struct consumer){ .visit = visit, .in_one_thread = true, .in_time_order = true });
}

struct pp_error *walk_stage(struct analysis *analysis, const struct stage *stage,
			    const struct walk *walk, sample_visitor *visit)
{
	return run_walk(analysis, walk,
			(struct consumer){ .visit = visit,
					   .in_one_thread = true,
					   .in_time_order = true,
					   .only_stage = stage });
}

struct pp_error *walk_printing(struct analysis *analysis, const struct walk *walk,
			       const struct walk_printer *printer)
{
	const struct consumer consumer = {
		.printer = printer,
		.in_one_thread = printer->in_one_thread,
		.in_time_order = true,
		.allows_passing_frames = printer->allows_passing_frames,
		.record_types = printer->print_record ? printer->record_types : 0,
	};

	return run_walk(analysis, walk, consumer);
}

struct pp_error *walk_summing(struct analysis *analysis, const struct walk *walk,
			      const struct walk_sums *sums)
{
	return run_walk(analysis, walk, (struct consumer){ .sums = sums });
}

struct pp_error *walk_counting(struct analysis *analysis, uint64_t *counts)
{
	return run_walk(analysis, &(struct walk){ 0 },
			(struct consumer){ .counts = counts, .in_one_thread = true });
}

static struct pp_error *meet_sample(void *context, void *worker, const struct sample *sample)
{
	(void)context, (void)worker, (void)sample;
	return NULL;
}

struct pp_error *analysis_find_sources(struct analysis *analysis, const struct filter *filter,
				       bool wants_chains, enum source_detail detail)
{
	TRY(run_walk(analysis, &(struct walk){ filter, wants_chains },
		     (struct consumer){ .visit = meet_sample, .allows_passing_frames = true }));
	return frames_find_sources(&analysis->frames, detail, analysis->warnings);
}
