/* The first pass: reads each record's header and time, and nothing more of a sample. */
#include "formats/compress/decompress.h"
#include "formats/perf/reading.h"
#include "formats/perf/sample_runs.h"

/* Small, to share a capture out; larger in a large one, where each release stops every thread. */
#define SMALL_CHUNK ((size_t)512 << 10)
#define LARGE_CHUNK ((size_t)2 << 20)
/* A large file is seen through windows. One gives way to the next this far before its end. */
#define WINDOW_SIZE (UINT64_C(128) << 20)
#define WINDOW_OVERLAP ((size_t)8 << 20)

struct indexer {
	struct capture *capture;
	const struct capture_options *options;
	const struct blob *source;
	uint64_t end; /* of the records in @source */
	struct blob window;
	struct bytes rest; /* of the window */
	uint64_t beyond; /* how much follows that */
	bool is_in_damage; /* that began in an earlier window */
	struct chunk chunk; /* being filled; it ends where @rest starts */
	bool is_expanded; /* compressed records do not nest */
	struct decompressor *zstd;
	struct spool expanded;
	struct scouted_runs scouted;
	uint64_t round_time; /* the latest, when the last round finished */
	unsigned int rounds_since_damage;
};

uint64_t capture_find_time(const struct capture *capture, const struct record *record)
{
	const struct event_list *events = &capture->events;
	struct perf_sample sample;

	if (record->type >= RECORD_ATTR)
		return 0;
	if (record->type != RECORD_SAMPLE) {
		sample_decode_id(events, record, &sample);
		return sample.time;
	}
	return sample_decode_any(events, record, &sample) ? sample.time : 0;
}

static size_t chunk_size(const struct indexer *indexer)
{
	return blob_full_size(indexer->source) > KEPT_RESIDENT ? LARGE_CHUNK : SMALL_CHUNK;
}

static uint64_t bytes_left(const struct indexer *indexer)
{
	return indexer->rest.size + indexer->beyond;
}

static uint64_t file_offset(const struct indexer *indexer)
{
	return indexer->end - bytes_left(indexer);
}

/* Makes @bytes outlast the window. */
static struct pp_error *keep_bytes(struct indexer *indexer, struct bytes *bytes)
{
	if (indexer->window.is_window && bytes->size)
		bytes->data = arena_copy(&indexer->capture->arena, bytes->data, bytes->size);
	return bytes->data || !bytes->size ? NULL : error_no_memory();
}

static void begin_chunk(struct indexer *indexer)
{
	indexer->chunk = (struct chunk){
		.records = { indexer->rest.data, 0 },
		.source = *indexer->source,
		.offset = file_offset(indexer),
		.position = indexer->capture->size,
		.min_clock = UINT64_MAX,
	};
	indexer->chunk.source.is_borrowed = true;
}

/* Ends the chunk before @rest, and starts the next @gap bytes further on. */
static struct pp_error *end_chunk(struct indexer *indexer, uint64_t gap)
{
	struct capture *capture = indexer->capture;
	struct chunk *chunk = &indexer->chunk;
	size_t in_window = (size_t)MIN(gap, indexer->rest.size);

	chunk->records.size = (size_t)(indexer->rest.data - chunk->records.data);
	capture->size += chunk->records.size;
	if (blob_full_size(indexer->source) > KEPT_RESIDENT || capture->size > KEPT_RESIDENT)
		blob_release(&indexer->window, chunk->records);
	if (indexer->source->unmapped)
		chunk->records.data = NULL;
	if (chunk->min_clock != UINT64_MAX)
		TRY(vector_push(&capture->chunks, *chunk));
	indexer->beyond -= gap - in_window;
	indexer->rest.data += in_window;
	indexer->rest.size -= in_window;
	begin_chunk(indexer);
	progress_update(&indexer->options->progress, "reading the capture", file_offset(indexer),
			indexer->end);
	return NULL;
}

static void note_time(struct indexer *indexer, uint64_t time)
{
	indexer->chunk.min_clock = MIN(indexer->chunk.min_clock, time == UINT64_MAX ? 0 : time);
}

/* Steps over samples until something else comes or the chunk is full. */
static void index_samples(struct indexer *indexer)
{
	struct capture_totals *totals = &indexer->capture->totals;
	size_t room =
		chunk_size(indexer) - (size_t)(indexer->rest.data - indexer->chunk.records.data);
	struct sample_run run =
		sample_run_at(indexer->capture, &indexer->scouted, indexer->rest, room);

	if (!run.count)
		return;
	note_time(indexer, run.first_time);
	if (!totals->by_type[RECORD_SAMPLE] || run.first_time < totals->first_sample_time)
		totals->first_sample_time = run.first_time;
	totals->last_sample_time = MAX(totals->last_sample_time, run.last_time);
	totals->by_type[RECORD_SAMPLE] += run.count;
	indexer->rest = bytes_from(indexer->rest, run.size);
}

static bool is_anonymous_map(const struct record *record)
{
	struct mmap_body map;

	return (record->type == RECORD_MMAP || record->type == RECORD_MMAP2) &&
	       record_mode(record) != MODE_KERNEL && decode_mmap(record, &map) &&
	       text_equal(map.path, "//anon");
}

/* A copy, because touching the mapping again would bring its neighbours back into memory. */
static struct pp_error *keep_sideband(struct indexer *indexer, const struct record *record,
				      uint64_t time)
{
	struct capture *capture = indexer->capture;
	struct sideband kept = { { time, chunk_position_of(&indexer->chunk, record) }, *record };

	kept.record.body.data =
		arena_copy(is_anonymous_map(record) ? &capture->anonymous_maps : &capture->arena,
			   record->body.data, record->body.size);
	return kept.record.body.data ? vector_push(&capture->sideband, kept) : error_no_memory();
}

/* Moves the body to where it outlasts the window. A vendor's record may run past the window's end.
 */
static struct pp_error *keep_untimed(struct indexer *indexer, struct record *record)
{
	uint64_t position = chunk_position_of(&indexer->chunk, record);
	struct file_range body = { indexer->chunk.offset + (position - indexer->chunk.position),
				   record->body.size };

	if (body.offset + body.size <= indexer->end - indexer->beyond)
		TRY(keep_bytes(indexer, &record->body));
	else
		TRY(capture_keep_range(indexer->capture, indexer->source, body, &record->body));
	return vector_push(&indexer->capture->untimed_records,
			   (struct untimed_record){ position, *record });
}

static struct pp_error *keep_deferred_chain(struct indexer *indexer, const struct record *record)
{
	struct capture *capture = indexer->capture;
	struct deferred_chain_body body;
	struct perf_sample id;
	struct bytes *entries;

	if (!decode_deferred_chain(record, &body))
		return NULL;
	TRY(keep_bytes(indexer, &body.entries));
	sample_decode_id(&capture->events, record, &id);
	entries = arena_copy(&capture->arena, &body.entries, sizeof(body.entries));
	return entries ? hash_table_put(&capture->deferred_chains,
					deferred_chain_key(id.tid, body.cookie), entries) :
			 error_no_memory();
}

static struct pp_error *keep_cgroup(struct capture *capture, const struct record *record)
{
	struct cgroup_body body, *kept;

	if (!decode_cgroup(record, &body))
		return NULL;
	body.path = arena_strdup(&capture->arena, body.path);
	kept = body.path ? arena_copy(&capture->arena, &body, sizeof(body)) : NULL;
	return kept ? hash_table_put(&capture->cgroups, body.id, kept) : error_no_memory();
}

static struct pp_error *index_kernel_record(struct indexer *indexer, const struct record *record)
{
	struct capture *capture = indexer->capture;
	uint64_t time = capture_record_time(capture, record);

	note_time(indexer, time);
	/* A guest has pids and addresses of its own, which say nothing of the host's. */
	if (mode_is_guest(record_mode(record)))
		return NULL;
	switch (record->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		capture->totals.cut_map_lists += !!(record->misc & MISC_MAP_LIST_CUT);
		return keep_sideband(indexer, record, time);
	case RECORD_COMM:
	case RECORD_FORK:
	case RECORD_KSYMBOL:
	case RECORD_TEXT_POKE:
		return keep_sideband(indexer, record, time);
	case RECORD_CGROUP:
		return keep_cgroup(capture, record);
	case RECORD_CALLCHAIN_DEFERRED:
		return keep_deferred_chain(indexer, record);
	case RECORD_LOST:
		capture->totals.lost_records += decode_lost(record);
		return NULL;
	case RECORD_LOST_SAMPLES:
		capture->totals.lost_samples +=
			record->misc & MISC_LOST_BY_BPF ? 0 : decode_lost(record);
		return NULL;
	default:
		return NULL;
	}
}

/* All the compressed records of one file are pieces of one stream. */
static struct pp_error *expand(struct indexer *indexer, const struct record *record)
{
	struct cursor cursor = record_cursor(record);
	struct bytes piece = record->type == RECORD_COMPRESSED2 ?
				     cursor_bytes(&cursor, cursor_u64(&cursor)) :
				     record->body;
	struct pp_error *error;

	if (indexer->is_expanded)
		return NULL;
	if (!indexer->zstd)
		TRY(decompressor_create(COMPRESSION_ZSTD, 1, &indexer->zstd));
	error = cursor.overrun ? error_new(PP_ECORRUPT, "bad size") :
				 decompressor_feed(indexer->zstd, piece, &indexer->expanded);
	if (!error || (error->code != PP_ECORRUPT && error->code != PP_EMISMATCH))
		return error;
	error_free(error);
	indexer->capture->damage.bad_compression = true;
	indexer->is_expanded = true; /* nothing after the damage can be decoded */
	return NULL;
}

/* How much follows the record outside its own size. */
static uint64_t payload_size(const struct capture *capture, const struct record *record)
{
	struct cursor cursor = record_cursor(record);

	if (record->type == RECORD_AUXTRACE)
		return cursor_u64(&cursor);
	return record->type == RECORD_TRACING_DATA && record->body.size <= 8 && capture->is_pipe ?
		       cursor_u32(&cursor) :
		       0;
}

/* In a round the recorder empties each buffer in turn, so times overlap only with the next round.
 */
static void finish_round(struct indexer *indexer)
{
	struct capture *capture = indexer->capture;

	capture->totals.whole_time = indexer->round_time;
	indexer->round_time = capture->totals.last_sample_time;
	if (capture->damage.skipped_places && ++indexer->rounds_since_damage == 2)
		capture->damage.skipped_until = indexer->round_time;
}

static struct pp_error *index_recorder_record(struct indexer *indexer, struct record *record)
{
	struct capture *capture = indexer->capture;
	uint64_t wanted = payload_size(capture, record);
	struct file_range range = { file_offset(indexer), MIN(wanted, bytes_left(indexer)) };
	struct bytes payload = { 0 };

	if (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2)
		return expand(indexer, record);
	if (record->type == RECORD_FINISHED_ROUND)
		finish_round(indexer);
	capture->damage.cut |= range.size < wanted;
	if (record->type == RECORD_TRACING_DATA)
		TRY(capture_keep_range(capture, indexer->source, range, &payload));
	TRY(keep_untimed(indexer, record));
	TRY(header_read_record(capture, record, payload, indexer->options->warnings));
	return range.size ? end_chunk(indexer, range.size) : NULL;
}

static struct pp_error *skip_damage(struct indexer *indexer)
{
	struct capture_damage *damage = &indexer->capture->damage;
	struct bytes rest = indexer->rest;
	size_t gap = find_sound_records(indexer->capture, rest);
	bool is_cut = rest.size < RECORD_HEADER_SIZE ||
		      load_u16(rest.data + 6, indexer->capture->big_endian) > rest.size;
	bool goes_on = indexer->beyond && gap > rest.size - WINDOW_OVERLAP;

	if (goes_on)
		gap = rest.size - WINDOW_OVERLAP;
	if (gap == rest.size && is_cut && !indexer->is_in_damage) {
		damage->partial_bytes += gap;
	} else {
		if (!indexer->is_in_damage && !damage->skipped_places++) {
			damage->first_skipped_offset = file_offset(indexer);
			damage->skipped_from = indexer->capture->totals.whole_time;
		}
		damage->skipped_until = indexer->rounds_since_damage = 0;
		damage->skipped_bytes += gap;
	}
	indexer->is_in_damage = goes_on;
	return end_chunk(indexer, gap);
}

/* simpleperf's own records keep the upper half of their size in the misc field. */
static struct pp_error *index_vendor_record(struct indexer *indexer, struct record record)
{
	uint64_t size =
		(uint64_t)record.misc << 16 | load_u16(indexer->rest.data + 6, record.big_endian);

	if (size < RECORD_HEADER_SIZE || size > bytes_left(indexer))
		return skip_damage(indexer);
	record.body.size = (size_t)size - RECORD_HEADER_SIZE;
	TRY(keep_untimed(indexer, &record));
	TRY(vector_push(&indexer->capture->vendor_records, record));
	return end_chunk(indexer, size);
}

static struct pp_error *index_other_record(struct indexer *indexer)
{
	struct capture *capture = indexer->capture;
	struct bytes after = indexer->rest;
	struct record record = { 0 };
	bool is_whole = record_next(&after, capture->big_endian, &record);

	if (is_vendor_record(record.type))
		return index_vendor_record(indexer, record);
	if (!is_whole ||
	    (!record_type_name(record.type) && !unknown_record_is_credible(capture, indexer->rest)))
		return skip_damage(indexer);
	indexer->rest = after;
	if (header_is_early_feature(capture, &record))
		return keep_bytes(indexer, &record.body) ?:
							   header_read_early_feature(capture, &record,
										     indexer->options->warnings);
	if (!record_type_name(record.type)) {
		capture->totals.unknown_records++;
		return keep_untimed(indexer, &record);
	}
	capture->totals.by_type[record.type]++;
	return record.type < RECORD_ATTR ? index_kernel_record(indexer, &record) :
					   index_recorder_record(indexer, &record);
}

static struct pp_error *index_window(struct indexer *indexer)
{
	uint64_t offset = file_offset(indexer), left = bytes_left(indexer);
	uint64_t size = indexer->source->unmapped ? MIN(left, WINDOW_SIZE) : left;
	size_t overlap = size < left ? WINDOW_OVERLAP : 0;

	blob_deinit(&indexer->window);
	TRY(blob_map_window(indexer->source, offset, size, &indexer->window, &indexer->rest));
	indexer->beyond = left - size;
	indexer->scouted.runs.count = indexer->scouted.next = 0;
	/* A pipe may still add events, and with them change where the time is. */
	if (!indexer->capture->is_pipe || indexer->is_expanded)
		TRY(scout_sample_runs(indexer->capture, &indexer->window, indexer->rest,
				      indexer->options->threads, &indexer->scouted));
	begin_chunk(indexer);
	if (indexer->is_in_damage)
		TRY(skip_damage(indexer));
	while (indexer->rest.size > overlap) {
		const uint8_t *before = indexer->rest.data;

		if (indexer->capture->events.all.count)
			index_samples(indexer);
		if (indexer->rest.data == before)
			TRY(index_other_record(indexer));
		if ((size_t)(indexer->rest.data - indexer->chunk.records.data) >=
		    chunk_size(indexer))
			TRY(end_chunk(indexer, 0));
	}
	return end_chunk(indexer, 0);
}

static struct pp_error *index_source(struct capture *capture, const struct blob *source,
				     struct file_range records, bool is_expanded,
				     const struct capture_options *options)
{
	struct indexer indexer = { capture,
				   options,
				   source,
				   records.offset + records.size,
				   .beyond = records.size,
				   .is_expanded = is_expanded,
				   .expanded.temp_dir = options->temp_dir };
	struct pp_error *error = NULL;

	while (!error && bytes_left(&indexer))
		error = index_window(&indexer);
	blob_deinit(&indexer.window);
	decompressor_destroy(indexer.zstd);
	vector_deinit(&indexer.scouted.runs);
	error = error ?: index_spool(capture, &indexer.expanded, options);
	spool_deinit(&indexer.expanded);
	return error;
}

struct pp_error *index_records(struct capture *capture, const struct blob *source,
			       struct file_range records, const struct capture_options *options)
{
	return index_source(capture, source, records, false, options);
}

struct pp_error *index_spool(struct capture *capture, struct spool *records,
			     const struct capture_options *options)
{
	struct blob source;

	if (!records->size)
		return NULL;
	TRY(vector_reserve(&capture->spools, capture->spools.count + 1));
	records->maps_start_only = true;
	TRY(spool_finish(records, &source));
	capture->spools.items[capture->spools.count++] = source;
	return index_source(capture, &source, (struct file_range){ 0, blob_full_size(&source) },
			    true, options);
}

static int compare_sideband(const void *left, const void *right)
{
	const struct sideband *a = left, *b = right;

	return COMPARE(a->moment.clock, b->moment.clock) ?:
		       COMPARE(a->moment.position, b->moment.position);
}

void index_finish(struct capture *capture)
{
	if (capture->totals.first_sample_time >= CLOSING_TIME)
		capture->totals.first_sample_time = 0;
	vector_for_each(chunk, &capture->chunks)
		chunk->min_clock = capture_moment(capture, chunk->min_clock, chunk->position).clock;
	vector_for_each(kept, &capture->sideband)
		kept->moment = capture_moment(capture, kept->moment.clock, kept->moment.position);
	/* Sorting takes as much memory again. */
	for (size_t i = 1; i < capture->sideband.count; i++) {
		if (compare_sideband(&capture->sideband.items[i - 1], &capture->sideband.items[i]) >
		    0) {
			vector_sort(&capture->sideband, compare_sideband);
			break;
		}
	}
}

void capture_drop_anonymous_maps(struct capture *capture)
{
	const size_t much_room = (size_t)16 << 20;
	struct sideband *shrunk;
	size_t kept = 0;

	if (capture->anonymous_maps.total < much_room)
		return;
	vector_for_each(entry, &capture->sideband) {
		if (!is_anonymous_map(&entry->record))
			capture->sideband.items[kept++] = *entry;
	}
	capture->sideband.count = kept;
	arena_deinit(&capture->anonymous_maps);
	shrunk = reallocarray(capture->sideband.items, kept + 1, sizeof(*shrunk));
	if (shrunk) {
		capture->sideband.items = shrunk;
		capture->sideband.capacity = kept + 1;
	}
}
