/* Tells records from damage, and finds where records go on after it. */
#include "formats/perf/reading.h"

/* Chance bytes pass for one sound record rarely, and for this many in a row never. */
#define SOUND_RUN 4
#define LONGEST_UNKNOWN_RUN 64

bool unknown_record_is_credible(const struct capture *capture, struct bytes stream)
{
	struct record record;

	for (int i = 0; i < LONGEST_UNKNOWN_RUN && stream.size; i++) {
		if (!record_next(&stream, capture->big_endian, &record) || !record.type ||
		    record.type > UINT16_MAX)
			return false;
		if (record_type_name(record.type))
			break;
	}
	return true;
}

static bool is_sound(const struct capture *capture, const struct record *record)
{
	const struct perf_event *event;
	struct perf_sample sample;
	size_t unread;

	if (record->type == RECORD_FINISHED_ROUND)
		return !record->body.size && !record->misc;
	if (record->type >= RECORD_ATTR || !record_type_name(record->type) ||
	    record->body.size % 8 || record_mode(record) > MODE_GUEST_USER)
		return false;
	event = event_of_record(&capture->events, record);
	if (!event || record->type != RECORD_SAMPLE)
		return event && record->body.size;
	return sample_decode(event, record, &sample, &unread) && !unread;
}

static bool starts_sound_run(const struct capture *capture, struct bytes stream)
{
	struct record record;

	for (int i = 0; i < SOUND_RUN && stream.size; i++) {
		if (!record_next(&stream, capture->big_endian, &record) ||
		    !is_sound(capture, &record))
			return false;
	}
	return true;
}

size_t find_sound_records(const struct capture *capture, struct bytes stream)
{
	size_t offset = 1;

	while (offset < stream.size && !starts_sound_run(capture, bytes_from(stream, offset)))
		offset++;
	return MIN(offset, stream.size);
}
