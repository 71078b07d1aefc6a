#include "analyzer/walk/counters.h"

void counters_init(struct counters *counters, const struct capture *capture)
{
	*counters = (struct counters){ .capture = capture };
	vector_for_each(event, &capture->events.all)
		counters->are_read |= (*event)->attr.sample_type & SAMPLE_READ;
}

void counters_deinit(struct counters *counters)
{
	hash_table_deinit(&counters->last_values);
	arena_deinit(&counters->arena);
}

static struct pp_error *read_sample(struct counters *counters, const struct merged_record *merged,
				    const struct perf_sample *sample,
				    counter_change_vector *changes)
{
	/* An inherited counter has one id, but counts for each thread apart. */
	uint32_t thread = attr_has(&sample->event->attr, ATTR_INHERIT) ? (uint32_t)sample->tid : 0;
	uint64_t id, value;

	for (size_t i = 0; sample_counter(sample, i, &id, &value); i++) {
		const struct perf_event *event = event_by_id(&counters->capture->events, id) ?:
							 i ? NULL :
							     sample->event;
		uint64_t key = hash_u64(id) + thread,
			 *last = hash_table_get(&counters->last_values, key);

		if (!event)
			continue;
		if (!last) {
			last = arena_new(&counters->arena, uint64_t);
			if (!last)
				return error_no_memory();
			TRY(hash_table_put(&counters->last_values, key, last));
		}
		/* A counter that went back was started afresh. */
		if (value != *last && value)
			TRY(vector_push(changes, (struct counter_change){
							 merged, event,
							 value > *last ? value - *last : value }));
		*last = value;
	}
	return NULL;
}

struct pp_error *counters_read(struct counters *counters, const struct merged_batch *batch,
			       counter_change_vector *changes)
{
	const struct capture *capture = counters->capture;

	changes->count = 0;
	if (!counters->are_read)
		return NULL;
	vector_for_each(merged, &batch->records) {
		const struct perf_event *event;
		struct perf_sample sample;
		struct record record;

		merged_record_frame(merged, capture->big_endian, &record);
		event = record.type == RECORD_SAMPLE ? event_of_record(&capture->events, &record) :
						       NULL;
		if (event && sample_decode(event, &record, &sample, NULL))
			TRY(read_sample(counters, merged, &sample, changes));
	}
	return NULL;
}
