#include "analyzer/latency/distribution.h"

#define MOST_EXACT 100000
#define STEP_BITS 7 /* each power of two has 128 buckets */
#define BUCKETS ((64 - STEP_BITS + 1) << STEP_BITS)

static unsigned int power_of(uint64_t value)
{
	return value ? 64 - (unsigned int)__builtin_clzll(value) : 0;
}

static size_t bucket_of(uint64_t value)
{
	unsigned int shift = MAX(power_of(value), STEP_BITS + 1) - STEP_BITS - 1;

	return ((size_t)shift << STEP_BITS) + (size_t)(value >> shift);
}

static uint64_t middle_of(size_t bucket)
{
	unsigned int shift = (unsigned int)MAX(bucket >> STEP_BITS, 1) - 1;

	return ((uint64_t)(bucket - ((size_t)shift << STEP_BITS)) << shift) + (BIT(shift) >> 1);
}

static struct pp_error *start_rounding(struct distribution *set)
{
	if (set->buckets)
		return NULL;
	set->buckets = calloc(BUCKETS, sizeof(*set->buckets));
	if (!set->buckets)
		return error_no_memory();
	vector_for_each(value, &set->values)
		set->buckets[bucket_of(*value)]++;
	vector_deinit(&set->values);
	return NULL;
}

static struct pp_error *keep(struct distribution *set, uint64_t duration)
{
	if (!set->buckets && set->values.count < MOST_EXACT)
		return vector_push(&set->values, duration);
	TRY(start_rounding(set));
	set->buckets[bucket_of(duration)]++;
	return NULL;
}

struct pp_error *distribution_add(struct distribution *set, uint64_t duration)
{
	set->least = set->count++ ? MIN(set->least, duration) : duration;
	set->most = MAX(set->most, duration);
	set->total += duration;
	return keep(set, duration);
}

struct pp_error *distribution_merge(struct distribution *set, const struct distribution *more)
{
	if (more->count)
		set->least = set->count ? MIN(set->least, more->least) : more->least;
	set->most = MAX(set->most, more->most);
	set->count += more->count;
	set->total += more->total;
	set->summed += more->summed;
	vector_for_each(value, &more->values)
		TRY(keep(set, *value));
	if (more->buckets)
		TRY(start_rounding(set));
	for (size_t i = 0; more->buckets && i < BUCKETS; i++)
		set->buckets[i] += more->buckets[i];
	return NULL;
}

static int compare_values(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static uint64_t percentile(const struct distribution *set, unsigned int percent)
{
	uint64_t rank = (set->count * percent + 99) / 100;
	size_t bucket = 0;

	if (!set->buckets)
		return set->values.items[rank - 1];
	for (; rank > set->buckets[bucket]; bucket++)
		rank -= set->buckets[bucket];
	return MIN(MAX(middle_of(bucket), set->least), set->most);
}

void distribution_summarize(struct distribution *set, struct duration_summary *out)
{
	*out = (struct duration_summary){
		set->count,	   set->total + set->summed, .least = set->least,
		.most = set->most, .summed = set->summed,    .is_rounded = set->buckets
	};
	if (!set->count)
		return;
	vector_sort(&set->values, compare_values);
	out->mean = set->total / set->count;
	out->median = percentile(set, 50);
	out->p99 = percentile(set, 99);
	vector_for_each(value, &set->values)
		out->by_power[power_of(*value)]++;
	for (size_t i = 0; set->buckets && i < BUCKETS; i++)
		out->by_power[power_of(middle_of(i))] += set->buckets[i];
}

void distribution_deinit(struct distribution *set)
{
	vector_deinit(&set->values);
	free(take(set->buckets));
}
