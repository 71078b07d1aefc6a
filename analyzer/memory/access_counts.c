#include "analyzer/memory/access_counts.h"

#include "formats/perf/data_source.h"

uint64_t access_sum(const struct access_counts *counts, access_kinds kinds)
{
	uint64_t sum = 0;

	for (; kinds; kinds &= kinds - 1)
		sum += counts->of[__builtin_ctzll(kinds)];
	return sum;
}

void access_add(struct access_counts *counts, access_kinds kinds)
{
	for (; kinds; kinds &= kinds - 1)
		counts->of[__builtin_ctzll(kinds)]++;
}

static access_kinds kind_if(bool holds, enum access_count kind)
{
	return holds ? BIT(kind) : 0;
}

static access_kinds kinds_of_load(const struct memory_access *access)
{
	static const enum access_count served_by[] = {
		[LEVEL_L1] = COUNT_L1,
		[LEVEL_FILL_BUFFER] = COUNT_FILL_BUFFER,
		[LEVEL_L2] = COUNT_L2,
		[LEVEL_LAST_CACHE] = COUNT_LAST_CACHE,
		[LEVEL_LOCAL_RAM] = COUNT_LOCAL_RAM,
		[LEVEL_REMOTE_RAM] = COUNT_REMOTE_RAM,
		[LEVEL_REMOTE_CACHE] = COUNT_REMOTE_CACHE,
		[LEVEL_IO] = COUNT_IO,
		[LEVEL_UNCACHED] = COUNT_UNCACHED_LOADS,
	};
	enum memory_level level = access->level;
	access_kinds kinds = kind_if(access->missed, COUNT_LOAD_MISSES);

	/* Some processors report a remote cache as a miss of their own. */
	if (level == LEVEL_REMOTE_CACHE)
		return kinds | kind_if(access->came_from_peer, COUNT_REMOTE_PEER) |
		       BIT(access->found_modified ? COUNT_REMOTE_HITM : COUNT_REMOTE_CACHE);
	if (!level || (access->missed && !access->hit))
		return kinds;
	if (level == LEVEL_L2 || level == LEVEL_LAST_CACHE) {
		kinds |= kind_if(access->came_from_peer, COUNT_LOCAL_PEER);
		if (access->found_modified)
			return kinds | BIT(COUNT_LOCAL_HITM);
	}
	if (level == LEVEL_LOCAL_RAM || level == LEVEL_REMOTE_RAM)
		kinds |= BIT(access->found_clean ? COUNT_SHARED_IN_RAM : COUNT_EXCLUSIVE_IN_RAM);
	return kinds | BIT(served_by[level]);
}

static access_kinds kinds_of_store(const struct memory_access *access)
{
	return kind_if(access->level == LEVEL_L1 && access->hit, COUNT_STORE_L1_HITS) |
	       kind_if(access->level == LEVEL_L1 && access->missed, COUNT_STORE_L1_MISSES) |
	       kind_if(access->level == LEVEL_UNCACHED && access->hit, COUNT_UNCACHED_STORES) |
	       kind_if(!access->level, COUNT_STORES_WITHOUT_LEVEL);
}

access_kinds access_kinds_of(const struct perf_sample *sample)
{
	struct memory_access access = data_source_decode(sample_rare_fields(sample)->data_source);
	access_kinds kinds = BIT(COUNT_RECORDS) | kind_if(access.is_locked, COUNT_LOCKED) |
			     kind_if(access.blocked_by_data, COUNT_BLOCKED_BY_DATA) |
			     kind_if(access.blocked_by_address, COUNT_BLOCKED_BY_ADDRESS);

	if (access.is_load)
		return kinds | BIT(COUNT_LOADS) |
		       (sample->addr ? kinds_of_load(&access) : BIT(COUNT_LOADS_WITHOUT_ADDRESS));
	if (access.is_store)
		return kinds | BIT(COUNT_STORES) |
		       (sample->addr ? kinds_of_store(&access) : BIT(COUNT_STORES_WITHOUT_ADDRESS));
	return kinds | BIT(COUNT_NEITHER);
}
