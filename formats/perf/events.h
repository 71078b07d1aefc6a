/* The events of a capture, and which of them a record belongs to. A zeroed list is empty. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/hash_table.h"
#include "formats/base/vector.h"
#include "formats/perf/attr.h"
#include "formats/perf/record.h"

#define MOST_EVENTS 65536

/* Where the leading fields of an event's samples are; -1 for one that they lack. */
struct sample_plan {
	int16_t ip, tid, time, addr, id, cpu, period;
	uint8_t size; /* of them all */
	bool has_rare_fields;
};

struct perf_event {
	struct sample_plan plan;
	struct perf_attr attr;
	const char *name;
	bool has_recorded_name; /* else it is made from the attribute */
	uint32_t index;
	struct perf_event *leader; /* itself if it is in no group */
	uint32_t group_size; /* of a leader; the members follow it */
	const char *group_name; /* NULL if it has none */
	bool has_branch_counters; /* set by any member of its group */
	bool has_only_empty_chains; /* its reader could not know that beforehand */
	bool is_off_cpu; /* its periods are nanoseconds spent waiting */
	const struct perf_event
		*counts_as; /* itself, unless event_list_join_core_types() says so */
	VECTOR(uint64_t) ids;
};

struct event_list {
	VECTOR(struct perf_event *) all;
	struct hash_table by_id;
	struct id_slot {
		uint64_t id;
		const struct perf_event *event;
	} by_low_bits[256]; /* saves hashing */
	struct arena arena;
	int id_offset; /* in a sample's body; -1 if there is none */
	int id_from_end; /* in any other record; -1 likewise */
	int time_offset; /* in a sample's body, if all events agree; else -1 */
	bool all_timed; /* every record that the kernel wrote has a time */
};

/* @ids are 8 bytes each. */
must_check struct pp_error *event_list_add(struct event_list *list, const struct perf_attr *attr,
					   struct bytes ids, bool big_endian);
/* An event that has no records, since a stage derives its samples. @attr says what they have. */
must_check struct pp_error *event_list_derive(struct event_list *list, const struct perf_attr *attr,
					      const char *name, const struct perf_event **out);
must_check struct pp_error *event_set_name(struct event_list *list, struct perf_event *event,
					   const char *name);
/* False, and nothing changes, unless the members are there and in no group yet. */
bool event_list_group(struct event_list *list, uint32_t leader, uint32_t size, const char *name);
void event_list_deinit(struct event_list *list);

static inline struct perf_event *event_by_id(const struct event_list *list, uint64_t id)
{
	return hash_table_get(&list->by_id, id);
}

/* NULL if the record has an id that no event has. Made-up records have id 0. */
static inline const struct perf_event *event_of_record(const struct event_list *list,
						       const struct record *record)
{
	bool is_sample = record->type == RECORD_SAMPLE;
	int place = is_sample ? list->id_offset : list->id_from_end;
	uint64_t offset = is_sample ? (uint64_t)place : record->body.size - (uint64_t)place;
	uint64_t id;

	if (list->all.count <= 1 || place < 0)
		return list->all.count ? list->all.items[0] : NULL;
	if (!bytes_hold(record->body, offset, 8))
		return NULL;
	id = load_u64(record->body.data + offset, record->big_endian);
	if (likely(id && list->by_low_bits[(uint8_t)id].id == id))
		return list->by_low_bits[(uint8_t)id].event;
	return id ? event_by_id(list, id) : list->all.items[0];
}

/* The event that perf adds only to carry maps and tasks. */
static inline bool event_is_dummy(const struct perf_event *event)
{
	return event->attr.type == EVENT_SOFTWARE && event->attr.config == SOFTWARE_DUMMY;
}

static inline bool event_has_call_stack_branches(const struct perf_event *event)
{
	return (event->attr.sample_type & SAMPLE_BRANCH_STACK) &&
	       (event->attr.branch_sample_type & BRANCH_CALL_STACK);
}

/* A newer perf record --off-cpu keeps the task, the period and the chain in the raw field. */
static inline bool event_samples_in_raw(const struct perf_event *event)
{
	return event->is_off_cpu && (event->attr.sample_type & SAMPLE_RAW);
}

/* Whether its periods are nanoseconds. */
static inline bool event_counts_time(const struct perf_event *event)
{
	return event->is_off_cpu ||
	       (event->attr.type == EVENT_SOFTWARE && event->attr.config <= SOFTWARE_TASK_CLOCK);
}

/* Whether its samples tell their callers, in any way. */
static inline bool event_has_chains(const struct perf_event *event)
{
	if (event->has_only_empty_chains)
		return false;
	return (event->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER)) ||
	       event_has_call_stack_branches(event) || event_samples_in_raw(event);
}
