#include "formats/perf/events.h"

#include "formats/base/text.h"

static struct sample_plan plan_of(uint64_t type)
{
	struct sample_plan plan = { -1, -1, -1, -1, -1, -1, -1 };
	const struct {
		uint64_t field;
		int16_t *offset;
	} order[] = {
		{ SAMPLE_IDENTIFIER, &plan.id }, { SAMPLE_IP, &plan.ip },
		{ SAMPLE_TID, &plan.tid },	 { SAMPLE_TIME, &plan.time },
		{ SAMPLE_ADDR, &plan.addr },	 { SAMPLE_ID, &plan.id },
		{ SAMPLE_STREAM_ID, NULL },	 { SAMPLE_CPU, &plan.cpu },
		{ SAMPLE_PERIOD, &plan.period },
	};

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		if (!(type & order[i].field))
			continue;
		if (order[i].offset && *order[i].offset < 0)
			*order[i].offset = (int16_t)plan.size;
		plan.size += 8;
		type &= ~order[i].field;
	}
	plan.has_rare_fields = type & ~(uint64_t)SAMPLE_CALLCHAIN;
	return plan;
}

static void update_layout(struct event_list *list, const struct perf_event *event)
{
	const struct perf_attr *attr = &event->attr;
	int time_offset = event->plan.time;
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
	list->id_offset = event->plan.id;
	list->id_from_end = -1;
	if (attr->sample_type & SAMPLE_IDENTIFIER)
		list->id_from_end = 8;
	else if (attr->sample_type & SAMPLE_ID)
		list->id_from_end =
			8 * __builtin_popcountll(attr->sample_type &
						 (SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU));
	if (!attr_has(attr, ATTR_SAMPLE_ID_ALL))
		list->id_from_end = -1;
}

static struct pp_error *add_event(struct event_list *list, const struct perf_attr *attr)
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
		.plan = plan_of(attr->sample_type),
		.attr = *attr,
		.name = arena_strdup(&list->arena, buffer_string(&name)),
		.index = (uint32_t)list->all.count,
		.leader = event,
		.counts_as = event,
		.group_size = 1,
		.has_branch_counters = attr->branch_sample_type & BRANCH_COUNTERS,
	};
	if (!event->name)
		return error_no_memory();
	return vector_push(&list->all, event);
}

struct pp_error *event_list_derive(struct event_list *list, const struct perf_attr *attr,
				   const char *name, const struct perf_event **out)
{
	/* The records of a lone event are its own, whatever ids they have. */
	if (list->all.count == 1)
		list->id_offset = list->id_from_end = -1;
	TRY(add_event(list, attr));
	*out = *vector_last(&list->all);
	return event_set_name(list, *vector_last(&list->all), name);
}

struct pp_error *event_list_add(struct event_list *list, const struct perf_attr *attr,
				struct bytes ids, bool big_endian)
{
	struct perf_event *event;

	TRY(add_event(list, attr));
	event = *vector_last(&list->all);
	update_layout(list, event);
	for (size_t at = 0; at + 8 <= ids.size; at += 8) {
		uint64_t id = load_u64(ids.data + at, big_endian);

		TRY(vector_push(&event->ids, id));
		TRY(hash_table_put(&list->by_id, id, event));
		list->by_low_bits[(uint8_t)id] = (struct id_slot){ id, event };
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
		event->is_off_cpu = event->attr.type == EVENT_SOFTWARE &&
				    event->attr.config == SOFTWARE_BPF_OUTPUT &&
				    text_starts_with(copy, "offcpu-time");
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
