#include "analyzer/walk/counters.h"

struct counters {
	struct hash_table last_values;
	struct arena arena;
};

static void free_counters(void *state)
{
	struct counters *counters = state;

	hash_table_deinit(&counters->last_values);
	arena_deinit(&counters->arena);
}

static struct pp_error *read_counters(void *context, void *state, const struct timed_record *record,
				      struct stage_output *out)
{
	const struct perf_sample *sample = &record->raw;
	/* An inherited counter has one id, but counts for each thread apart. */
	uint32_t thread = attr_has(&sample->event->attr, ATTR_INHERIT) ? (uint32_t)sample->tid : 0;
	const struct capture *capture = context;
	struct counters *counters = state;
	uint64_t id, value;

	if (sample->event->attr.sample_type & SAMPLE_READ)
		stage_drop(out);
	for (size_t i = 0; sample_counter(sample, i, &id, &value); i++) {
		const struct perf_event *event =
			event_by_id(&capture->events, id) ?: (i ? NULL : sample->event);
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
			TRY(stage_put(out, record, event, value > *last ? value - *last : value,
				      (struct bytes){ 0 }));
		*last = value;
	}
	return NULL;
}

struct stage counter_stage(struct capture *capture)
{
	return (struct stage){ .context = capture,
			       .state_size = sizeof(struct counters),
			       .feed = read_counters,
			       .free_state = free_counters };
}
