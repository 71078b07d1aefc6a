#include "formats/perf/sample_runs.h"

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
	bool has_thread;
	pthread_t thread;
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

		stream_prefetch(rest);
		time = time == UINT64_MAX ? 0 : time;
		run.first_time = MIN(run.first_time, time);
		run.last_time = MAX(run.last_time, time);
		run.count++;
		rest.data += RECORD_HEADER_SIZE + record.body.size;
		rest.size -= RECORD_HEADER_SIZE + record.body.size;
	}
	run.size = stream.size - rest.size;
	return run;
}

/* Gives up at anything unusual, such as damage or compression, and leaves that to the pass. */
static void *scout_ahead(void *argument)
{
	struct scout *scout = argument;
	const uint8_t *kept = scout->rest.data;
	struct record record;

	while (scout->rest.size > scout->stop_at) {
		struct sample_run run =
			measure_run(scout->capture, scout->rest,
				    MIN(LONGEST_RUN, scout->rest.size - scout->stop_at));

		if (run.size >= SHORTEST_RUN && !succeeded(vector_push(&scout->found.runs, run)))
			break;
		scout->rest = bytes_from(scout->rest, run.size);
		if (!run.size &&
		    (!record_next(&scout->rest, scout->capture->big_endian, &record) ||
		     !record_type_name(record.type) || record.type == RECORD_AUXTRACE ||
		     record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2))
			break;
		if ((size_t)(scout->rest.data - kept) >= RELEASE_STEP) {
			blob_release(scout->source,
				     (struct bytes){ kept, (size_t)(scout->rest.data - kept) });
			kept = scout->rest.data;
		}
	}
	return NULL;
}

struct pp_error *scout_sample_runs(const struct capture *capture, const struct blob *source,
				   struct bytes stream, unsigned int threads,
				   struct scouted_runs *out)
{
	size_t count = MIN(threads, stream.size / LEAST_SHARE);
	auto_free struct scout *scouts = count > 1 ? calloc(count, sizeof(*scouts)) : NULL;
	struct pp_error *error = NULL;

	if (!scouts)
		return NULL;
	for (size_t i = count; i--;) {
		size_t start = stream.size / count * i;
		size_t skipped = i ? find_sound_records(capture, bytes_slice(stream, start,
									     SEARCHED_FOR_START)) :
				     0;

		scouts[i] = (struct scout){ capture, source, bytes_from(stream, start + skipped),
					    i + 1 < count ?
						    stream.size - stream.size / count * (i + 1) :
						    0 };
		scouts[i].has_thread =
			i && !pthread_create(&scouts[i].thread, NULL, scout_ahead, &scouts[i]);
	}
	scout_ahead(&scouts[0]);
	for (size_t i = 0; i < count; i++) {
		if (scouts[i].has_thread)
			pthread_join(scouts[i].thread, NULL);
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
