#include "analyzer/intervals/gaps.h"

#include "analyzer/walk/walk.h"

struct ring {
	uint64_t last_time;
	uint64_t placed_losses, summed_losses; /* in records with a time; in the closing sums */
};

struct closing_sum {
	uint64_t id, count;
};

struct gap_finder {
	bool has_timed_gaps;
	struct hash_table rings, rings_by_id;
	struct arena arena;
	uint64_t last_time;
	struct interval_gap skipped; /* by damage; empty once it is added */
	VECTOR(struct ring *) all_rings;
	VECTOR(struct closing_sum) sums;
	VECTOR(struct interval_gap) gaps;
};

static struct pp_error *add_gap(struct gap_finder *finder, struct interval_gap gap)
{
	while (finder->gaps.count && vector_last(&finder->gaps)->until >= gap.from) {
		gap.from = MIN(gap.from, vector_last(&finder->gaps)->from);
		gap.until = MAX(gap.until, vector_last(&finder->gaps)->until);
		finder->gaps.count--;
	}
	return vector_push(&finder->gaps, gap);
}

static struct pp_error *add_timed_gap(struct gap_finder *finder, const struct record *lost)
{
	struct cursor cursor = cursor_over(bytes_from(lost->body, LOST_FROM_AT), lost->big_endian);
	struct interval_gap gap = { cursor_u64(&cursor) };

	gap.until = cursor_u64(&cursor);
	return add_gap(finder, gap);
}

/* Each CPU has a buffer. Where samples do not name their CPU, an event's id has one buffer too. */
static struct pp_error *see_record(void *context, void *state, const struct timed_record *record,
				   struct stage_output *out)
{
	uint32_t type = record->record.type;
	const struct perf_sample *raw = &record->raw;
	bool is_loss = type == RECORD_LOST || type == RECORD_LOST_SAMPLES;
	uint64_t key = raw->cpu != NO_CPU ? raw->cpu : raw->id | BIT(63);
	struct gap_finder *finder = context;
	struct ring *ring;

	(void)state, (void)out;
	if (finder->has_timed_gaps)
		return is_loss ? add_timed_gap(finder, &record->record) : NULL;
	/* The recorder's closing sums of losses have no time. */
	if (!record->moment.clock)
		return type == RECORD_LOST_SAMPLES && !(record->record.misc & MISC_LOST_BY_BPF) ?
			       vector_push(&finder->sums,
					   (struct closing_sum){ raw->id,
								 decode_lost(&record->record) }) :
			       NULL;
	if (finder->skipped.until && raw->time >= finder->skipped.from) {
		TRY(add_gap(finder, finder->skipped));
		finder->skipped.until = 0;
	}
	ring = hash_table_get(&finder->rings, key);
	if (!ring) {
		ring = arena_new(&finder->arena, struct ring);
		TRY(ring ? hash_table_put(&finder->rings, key, ring) : error_no_memory());
		TRY(vector_push(&finder->all_rings, ring));
		ring->last_time = raw->cpu == NO_CPU ? finder->last_time : 0;
	}
	if (is_loss) {
		ring->placed_losses += decode_lost(&record->record);
		TRY(add_gap(finder, (struct interval_gap){ ring->last_time, raw->time }));
	}
	ring->last_time = finder->last_time = raw->time;
	return raw->id ? hash_table_put(&finder->rings_by_id, raw->id, ring) : NULL;
}

/* The kernel tells of a loss with the buffer's next record, so only the sums show the last one. */
static struct pp_error *add_last_gaps(struct gap_finder *finder)
{
	vector_for_each(sum, &finder->sums) {
		struct ring *ring = hash_table_get(&finder->rings_by_id, sum->id);

		if (!ring)
			continue;
		ring->summed_losses += sum->count;
		if (ring->summed_losses > ring->placed_losses)
			TRY(add_gap(finder, (struct interval_gap){ ring->last_time, UINT64_MAX }));
	}
	return NULL;
}

static bool lacks_its_end(const struct capture *capture)
{
	const struct capture_damage *damage = &capture->damage;

	return capture->format == &perf_data_format &&
	       (damage->unfinished || damage->missing_bytes || damage->partial_bytes ||
		damage->bad_compression);
}

/* Buffers are written in turn, so where the file stops, some have got further than others. */
static struct pp_error *add_ragged_end(struct gap_finder *finder, const struct capture *capture)
{
	uint64_t first_stop = UINT64_MAX;

	if (!lacks_its_end(capture))
		return NULL;
	vector_for_each(ring, &finder->all_rings)
		first_stop = MIN(first_stop, (*ring)->last_time);
	return add_gap(finder, (struct interval_gap){ MAX(first_stop, capture->totals.whole_time),
						      UINT64_MAX });
}

struct pp_error *interval_plan_find_gaps(struct interval_plan *plan)
{
	struct capture *capture = plan->analysis->capture;
	struct gap_finder finder = { capture->format != &perf_data_format };
	const struct stage stage = {
		.context = &finder,
		.record_types = BIT(RECORD_LOST) | BIT(RECORD_LOST_SAMPLES) | BIT(RECORD_SWITCH) |
				BIT(RECORD_SWITCH_CPU_WIDE),
		.feed = see_record,
	};
	struct pp_error *error;

	if (!finder.has_timed_gaps && capture->damage.skipped_places)
		finder.skipped =
			(struct interval_gap){ capture->damage.skipped_from,
					       capture->damage.skipped_until ?: UINT64_MAX };
	if (plan->knows_gaps ||
	    !(capture->totals.by_type[RECORD_LOST] || capture->totals.lost_samples ||
	      finder.skipped.until || lacks_its_end(capture)))
		return NULL;
	error = walk_scanning(plan->analysis, &stage) ?:
			add_last_gaps(&finder)	      ?:
							add_ragged_end(&finder, capture);
	plan->knows_gaps = true;
	if (!error && finder.gaps.count) {
		plan->gaps = arena_copy(&capture->arena, finder.gaps.items,
					finder.gaps.count * sizeof(*plan->gaps));
		plan->gap_count = plan->gaps ? finder.gaps.count : 0;
		error = plan->gaps ? NULL : error_no_memory();
	}
	hash_table_deinit(&finder.rings);
	hash_table_deinit(&finder.rings_by_id);
	vector_deinit(&finder.sums);
	vector_deinit(&finder.all_rings);
	arena_deinit(&finder.arena);
	vector_deinit(&finder.gaps);
	return error;
}
