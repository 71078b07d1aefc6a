#include "analyzer/kernel/space/range_history.h"

#include "formats/base/keyed_sort.h"

/* Real ranges barely overlap; this keeps made-up ones from making a search linear. */
#define MOST_STARTS_SEARCHED 1024

struct pp_error *range_history_add(struct range_history *history, uint64_t start, uint64_t end,
				   uint64_t time, void *value)
{
	return vector_push(&history->ranges, (struct timed_range){ start, end, time, value });
}

struct pp_error *range_history_finish(struct range_history *history)
{
	uint64_t reach = 0;

	TRY(vector_sort_by(&history->ranges, time));
	TRY(vector_sort_by(&history->ranges, start));
	vector_for_each(range, &history->ranges)
		range->reach = reach = MAX(reach, range->end);
	return NULL;
}

void range_history_deinit(struct range_history *history)
{
	vector_deinit(&history->ranges);
}

/* Of @count ranges with one start, the one that holds at @time; or NULL. */
static const struct timed_range *version_at(const struct timed_range *ranges, size_t count,
					    uint64_t time, struct time_span *valid)
{
	size_t past = count_at_most(ranges, count, sizeof(*ranges),
				    offsetof(struct timed_range, time), time);

	time_span_narrow(valid,
			 (struct time_span){ past ? ranges[past - 1].time : 0,
					     past < count ? ranges[past].time : UINT64_MAX });
	return past ? &ranges[past - 1] : NULL;
}

size_t range_history_find(const struct range_history *history, uint64_t addr, uint64_t time,
			  struct time_span *valid, void *values[MOST_RANGE_HITS])
{
	const struct timed_range *ranges = history->ranges.items;
	size_t end = vector_count_at_most(&history->ranges, start, addr), count = 0;
	uint64_t times[MOST_RANGE_HITS];

	for (size_t step = 0; step < MOST_STARTS_SEARCHED && count < MOST_RANGE_HITS; step++) {
		const struct timed_range *range;
		size_t first, at;

		if (!end || ranges[end - 1].reach <= addr)
			break;
		first = ranges[end - 1].start ? vector_count_at_most(&history->ranges, start,
								     ranges[end - 1].start - 1) :
						0;
		range = version_at(ranges + first, end - first, time, valid);
		end = first;
		if (!range || !range->value || range->end <= addr)
			continue;
		for (at = count++; at && times[at - 1] < range->time; at--) {
			times[at] = times[at - 1];
			values[at] = values[at - 1];
		}
		times[at] = range->time;
		values[at] = range->value;
	}
	return count;
}
