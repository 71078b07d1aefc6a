#include "analyzer/intervals/gaps.h"

#include "analyzer/walk/walk.h"

struct gap_finder {
	struct hash_table last_times; /* by buffer */
	struct arena arena;
	uint64_t last_time;
	VECTOR(struct interval_gap) gaps;
};

static struct pp_error *add_gap(struct gap_finder *finder, struct interval_gap gap)
{
	while (finder->gaps.count && vector_last(&finder->gaps)->until >= gap.from) {
		gap.from = MIN(gap.from, vector_last(&finder->gaps)->from);
		finder->gaps.count--;
	}
	return vector_push(&finder->gaps, gap);
}

/* Each CPU has a buffer. Where samples do not name their CPU, an event's id has one buffer too. */
static struct pp_error *see_record(void *context, void *state, const struct timed_record *record,
				   struct stage_output *out)
{
	const struct perf_sample *raw = &record->raw;
	uint64_t buffer = raw->cpu != NO_CPU ? raw->cpu : raw->id | BIT(63);
	struct gap_finder *finder = context;
	uint64_t *last = hash_table_get(&finder->last_times, buffer);

	(void)state, (void)out;
	/* The recorder's closing sums of losses have no time. */
	if (!record->moment.clock)
		return NULL;
	if (record->record.type == RECORD_LOST || record->record.type == RECORD_LOST_SAMPLES) {
		uint64_t from = last ? *last : raw->cpu == NO_CPU ? finder->last_time : 0;

		TRY(add_gap(finder, (struct interval_gap){ from, raw->time }));
	}
	if (!last) {
		last = arena_new(&finder->arena, uint64_t);
		TRY(last ? hash_table_put(&finder->last_times, buffer, last) : error_no_memory());
	}
	*last = finder->last_time = raw->time;
	return NULL;
}

struct pp_error *interval_plan_find_gaps(struct interval_plan *plan)
{
	struct capture *capture = plan->analysis->capture;
	struct gap_finder finder = { 0 };
	const struct stage stage = {
		.context = &finder,
		.record_types = BIT(RECORD_LOST) | BIT(RECORD_LOST_SAMPLES) | BIT(RECORD_SWITCH) |
				BIT(RECORD_SWITCH_CPU_WIDE),
		.feed = see_record,
	};
	struct pp_error *error;

	if (plan->knows_gaps ||
	    !(capture->totals.by_type[RECORD_LOST] || capture->totals.lost_samples))
		return NULL;
	error = walk_scanning(plan->analysis, &stage);
	plan->knows_gaps = true;
	if (!error && finder.gaps.count) {
		plan->gaps = arena_copy(&capture->arena, finder.gaps.items,
					finder.gaps.count * sizeof(*plan->gaps));
		plan->gap_count = plan->gaps ? finder.gaps.count : 0;
		error = plan->gaps ? NULL : error_no_memory();
	}
	hash_table_deinit(&finder.last_times);
	arena_deinit(&finder.arena);
	vector_deinit(&finder.gaps);
	return error;
}
