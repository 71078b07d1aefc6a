#include "formats/perf/sample_runs.h"

#include "formats/base/threads/share.h"
#include "formats/perf/reading.h"

#define LEAST_SHARE ((size_t)8 << 20) /* of the stream, that is worth a thread */
#define LONGEST_RUN ((size_t)512 << 10)
#define SHORTEST_RUN ((size_t)2 << 10) /* that is worth its memory */
#define SEARCHED_FOR_START ((size_t)512 << 10)
#define RELEASE_STEP ((size_t)4 << 20)

struct scout {
	const struct capture *capture;
	const struct blob *source;
	struct bytes rest; /* to the end of the stream */
	size_t stop_at; /* when this much is left */
	struct sample_run open; /* which the next piece may go on with */
	struct scouted_runs found;
};

static struct sample_run measure_run(const struct capture *capture, struct bytes stream,
				     size_t room)
{
	struct sample_run run = { .start = stream.data, .first_time = UINT64_MAX };
	size_t stop_at = stream.size > room ? stream.size - room : 0;
	struct bytes rest = stream;
	struct record record;

	while (rest.size > stop_at && record_frame(rest, capture->big_endian, &record) &&
	       record.type == RECORD_SAMPLE) {
		uint64_t time = capture_record_time(capture, &record);

		time = time == UINT64_MAX ? 0 : time;
		run.first_time = MIN(run.first_time, time);
		run.last_time = MAX(run.last_time, time < CLOSING_TIME ? time : 0);
		run.count++;
		rest.data += RECORD_HEADER_SIZE + record.body.size;
		rest.size -= RECORD_HEADER_SIZE + record.body.size;
	}
	run.size = stream.size - rest.size;
	return run;
}

static bool close_run(struct scout *scout)
{
	struct sample_run run = scout->open;

	scout->open = (struct sample_run){ 0 };
	return run.size < SHORTEST_RUN || succeeded(vector_push(&scout->found.runs, run));
}

/* @run is at the start of what is left. */
static bool add_run(struct scout *scout, struct sample_run run)
{
	struct sample_run *open = &scout->open;

	if (open->size + run.size > LONGEST_RUN && !close_run(scout))
		return false;
	if (!open->size)
		*open = (struct sample_run){ .start = scout->rest.data, .first_time = UINT64_MAX };
	open->size += run.size;
	open->count += run.count;
	open->first_time = MIN(open->first_time, run.first_time);
	open->last_time = MAX(open->last_time, run.last_time);
	return true;
}

static bool is_unusual(const struct record *record)
{
	return !record_type_name(record->type) || record->type == RECORD_AUXTRACE ||
	       record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}

/* Steps over the whole records of @piece. False at anything unusual, which is left to the pass. */
static bool scout_piece(struct scout *scout, struct bytes piece)
{
	const uint8_t *start = piece.data;
	struct record record;

	while (scout->rest.size > scout->stop_at &&
	       record_frame(piece, scout->capture->big_endian, &record)) {
		size_t size = RECORD_HEADER_SIZE + record.body.size;

		if (record.type == RECORD_SAMPLE) {
			struct sample_run run = measure_run(scout->capture, piece,
							    scout->rest.size - scout->stop_at);

			if (!run.size || !add_run(scout, run))
				return false;
			size = run.size;
		} else if (is_unusual(&record) || !close_run(scout)) {
			return false;
		}
		piece = bytes_from(piece, size);
		scout->rest = bytes_from(scout->rest, size);
	}
	return piece.data != start;
}

static struct pp_error *scout_ahead(void *scouts, size_t index, unsigned int thread)
{
	auto_free uint8_t *room = malloc(STREAM_PIECE_SIZE);
	struct scout *scout = (struct scout *)scouts + index;
	const uint8_t *kept = scout->rest.data;

	(void)thread;
	while (scout->rest.size > scout->stop_at &&
	       scout_piece(scout, blob_view(scout->source, stream_piece(scout->rest), room))) {
		if ((size_t)(scout->rest.data - kept) >= RELEASE_STEP) {
			blob_release(scout->source,
				     (struct bytes){ kept, (size_t)(scout->rest.data - kept) });
			kept = scout->rest.data;
		}
	}
	close_run(scout);
	return NULL;
}

struct pp_error *scout_sample_runs(const struct capture *capture, const struct blob *source,
				   struct bytes stream, unsigned int threads,
				   struct scouted_runs *out)
{
	size_t count = MIN(threads, stream.size / LEAST_SHARE);
	auto_free struct scout *scouts = count > 1 ? calloc(count, sizeof(*scouts)) : NULL;
	struct pp_error *error;

	if (!scouts)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		size_t start = stream.size / count * i;
		size_t skipped = i ? find_sound_records(capture, bytes_slice(stream, start,
									     SEARCHED_FOR_START)) :
				     0;

		scouts[i] = (struct scout){ capture, source, bytes_from(stream, start + skipped),
					    i + 1 < count ?
						    stream.size - stream.size / count * (i + 1) :
						    0 };
	}
	error = threads_share(threads, count, scout_ahead, scouts);
	for (size_t i = 0; i < count; i++) {
		vector_for_each(run, &scouts[i].found.runs)
			error = error ?: vector_push(&out->runs, *run);
		vector_deinit(&scouts[i].found.runs);
	}
	return error;
}

struct sample_run sample_run_at(const struct capture *capture, struct scouted_runs *scouted,
				struct bytes stream, size_t room)
{
	while (scouted->next < scouted->runs.count &&
	       scouted->runs.items[scouted->next].start < stream.data)
		scouted->next++;
	if (scouted->next < scouted->runs.count) {
		const struct sample_run *run = &scouted->runs.items[scouted->next];

		if (run->start == stream.data)
			return *run;
		room = MIN(room, (size_t)(run->start - stream.data));
	}
	return measure_run(capture, stream, room);
}
