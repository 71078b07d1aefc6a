/* Reads the chunks that the first pass made. */
#include "formats/perf/reading.h"

struct pp_error *capture_hold(const struct capture *capture, const struct chunk *chunk,
			      struct chunk *held)
{
	struct pp_error *error = NULL;

	*held = *chunk;
	held->leaves_memory =
		blob_full_size(&chunk->source) > KEPT_RESIDENT || capture->size > KEPT_RESIDENT;
	if (chunk->source.unmapped)
		error = blob_map_window(&chunk->source, chunk->offset, chunk->records.size,
					&held->source, &held->records);
	held->leaves_memory &= !error;
	return error ? error_wrap(error, "%s", capture->name) : NULL;
}

void chunk_release(struct chunk *held)
{
	if (held->source.is_window)
		blob_deinit(&held->source);
	else if (held->leaves_memory)
		blob_release(&held->source, held->records);
	held->leaves_memory = false;
}

struct pp_error *capture_each_record(const struct capture *capture, uint64_t types,
				     record_visitor *visit, void *context)
{
	vector_for_each(chunk, &capture->chunks) {
		auto_chunk struct chunk held = { 0 };
		struct record record;

		TRY(capture_hold(capture, chunk, &held));
		for (struct bytes rest = held.records;
		     record_next(&rest, capture->big_endian, &record);) {
			if (record.type < RECORD_ATTR && (types & BIT(record.type)))
				TRY(visit(context, &record, chunk_position_of(&held, &record)));
		}
	}
	return NULL;
}
