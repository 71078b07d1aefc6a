#include "formats/perf/events.h"

/* Where a field is, given the 8-byte fields that come before it; -1 if it is absent. */
static int field_offset(uint64_t sample_type, uint64_t field, uint64_t earlier_fields)
{
	return sample_type & field ? 8 * __builtin_popcountll(sample_type & earlier_fields) : -1;
}

static void update_layout(struct event_list *list, const struct perf_attr *attr)
{
	uint64_t type = attr->sample_type;
	int time_offset =
		field_offset(type, SAMPLE_TIME, SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID);
	bool is_timed = time_offset >= 0 && attr_has(attr, ATTR_SAMPLE_ID_ALL);

	if (list->all.count > 1) {
		list->all_timed &= is_timed;
		if (list->time_offset != time_offset)
			list->time_offset = -1;
		return;
	}
	/* A recorder puts the id in the same place for all its events, or none could be told. */
	list->all_timed = is_timed;
	list->time_offset = time_offset;
	if (type & SAMPLE_IDENTIFIER) {
		list->id_offset = 0;
		list->id_from_end = 8;
	} else {
		list->id_offset = field_offset(type, SAMPLE_ID,
					       SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR);
		list->id_from_end =
			field_offset(type, SAMPLE_ID, SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU);
	}
	if (!attr_has(attr, ATTR_SAMPLE_ID_ALL))
		list->id_from_end = -1;
}

struct pp_error *event_list_add(struct event_list *list, const struct perf_attr *attr,
				struct bytes ids, bool big_endian)
{
	struct perf_event *event = arena_new(&list->arena, struct perf_event);
	auto_buffer struct buffer name = { 0 };

	if (list->all.count == MOST_EVENTS)
		return error_new(PP_ELIMIT, "it has more than %d events, which no recorder writes",
				 MOST_EVENTS);
	if (!event)
		return error_no_memory();
	attr_put_name(&name, attr);
	*event = (struct perf_event){
		.attr = *attr,
		.name = arena_strdup(&list->arena, buffer_string(&name)),
		.index = (uint32_t)list->all.count,
		.leader = event,
		.group_size = 1,
		.has_branch_counters = attr->branch_sample_type & BRANCH_COUNTERS,
	};
	if (!event->name)
		return error_no_memory();
	TRY(vector_push(&list->all, event));
	update_layout(list, attr);
	for (size_t at = 0; at + 8 <= ids.size; at += 8) {
		uint64_t id = load_u64(ids.data + at, big_endian);

		TRY(vector_push(&event->ids, id));
		TRY(hash_table_put(&list->by_id, id, event));
	}
	return NULL;
}

struct pp_error *event_set_name(struct event_list *list, struct perf_event *event, const char *name)
{
	const char *copy = arena_strdup(&list->arena, name);

	if (!copy)
		return error_no_memory();
	if (*copy) {
		event->name = copy;
		event->has_recorded_name = true;
	}
	return NULL;
}

bool event_list_group(struct event_list *list, uint32_t leader, uint32_t size, const char *name)
{
	bool has_branch_counters = false;
	struct perf_event **members;

	if (!size || leader >= list->all.count || size > list->all.count - leader)
		return false;
	members = list->all.items + leader;
	for (size_t i = 0; i < size; i++) {
		if (members[i]->group_size != 1)
			return false;
		has_branch_counters |= members[i]->has_branch_counters;
	}
	for (size_t i = 0; i < size; i++) {
		members[i]->leader = members[0];
		members[i]->group_size = i ? 0 : size;
		members[i]->has_branch_counters = has_branch_counters;
	}
	members[0]->group_name = name ? arena_strdup(&list->arena, name) : NULL;
	return true;
}

void event_list_deinit(struct event_list *list)
{
	vector_for_each(event, &list->all)
		vector_deinit(&(*event)->ids);
	vector_deinit(&list->all);
	hash_table_deinit(&list->by_id);
	arena_deinit(&list->arena);
}
