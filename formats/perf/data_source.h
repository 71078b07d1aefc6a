/* PERF_SAMPLE_DATA_SRC: what a sampled access was, and which level of memory served it. */
#pragma once

#include "formats/base/json.h"

/* Each of these writes one part in perf's words, as in "L3 hit" or "HitM". */
void data_source_put_level(struct buffer *out, uint64_t source);
void data_source_put_snoop(struct buffer *out, uint64_t source);
void data_source_put_tlb(struct buffer *out, uint64_t source);
void data_source_put_lock(struct buffer *out, uint64_t source);
void data_source_put_block(struct buffer *out, uint64_t source);

/* As in "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A". */
void data_source_put(struct buffer *out, uint64_t source);

/* An object with a member for each part, which is null where the hardware did not say. */
void data_source_put_json(struct json *json, const char *key, uint64_t source);

/* The size of the page that it touched, as in "4K"; "N/A" for 0. */
void page_size_put(struct buffer *out, uint64_t size);

/* From the nearest to the farthest. */
enum memory_level {
	LEVEL_UNKNOWN,
	LEVEL_L1,
	LEVEL_FILL_BUFFER,
	LEVEL_L2,
	LEVEL_LAST_CACHE,
	LEVEL_LOCAL_RAM,
	LEVEL_REMOTE_RAM,
	LEVEL_REMOTE_CACHE,
	LEVEL_IO,
	LEVEL_UNCACHED,
};

/* The same access in terms that fit every processor. */
struct memory_access {
	enum memory_level level;
	bool is_load, is_store;
	bool hit, missed; /* at @level */
	bool found_clean, found_modified; /* in another cache */
	bool came_from_peer;
	bool is_locked, blocked_by_data, blocked_by_address;
};

struct memory_access data_source_decode(uint64_t source);
