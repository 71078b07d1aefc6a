/* Tasks and CPUs as tracks, and spans as their slices. */
#include <inttypes.h>

#include "formats/base/keyed_sort.h"
#include "formats/profile/numbering.h"
#include "formats/profile/perfetto_packets.h"

/* clang-format off */
enum { TRACK_ID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT };
enum { TASK_PID = 1, TASK_TID, THREAD_NAME = 5, PROCESS_NAME };
enum { EVENT_NOTE = 4, EVENT_TYPE = 9, EVENT_TRACK = 11, EVENT_CATEGORY = 22, EVENT_NAME };
enum { SLICE_BEGIN = 1, SLICE_END };
enum { NOTE_TEXT = 6, NOTE_NAME = 10 };
/* clang-format on */

/* The top byte of a track's id. The rest is a number of its kind. */
enum track_kind {
	TRACK_OF_PROCESS = 1,
	TRACK_OF_THREAD,
	TRACK_OF_CPU,
	TRACK_OF_MACHINE,
	TRACK_OF_SLICES,
};

/* Slices on one track must nest, so those that only overlap take tracks side by side. */
struct lane {
	uint64_t id;
	VECTOR(uint64_t) ends; /* of the open slices, the innermost last */
};

struct lane_group {
	VECTOR(struct lane) lanes;
};

struct track_writer {
	struct packet_writer *packets;
	struct numbering declared; /* ids of tracks */
	struct string_numbering group_names;
	struct numbering owners, group_numbers;
	VECTOR(struct lane_group) groups;
	uint64_t lane_count;
	struct buffer name;
};

static uint64_t track_id(enum track_kind kind, uint64_t number)
{
	return (uint64_t)kind << 56 | number;
}

static struct pp_error *end_track(struct packet_writer *packets, uint64_t id, uint64_t parent)
{
	protobuf_put_number(&packets->message, TRACK_ID, id);
	protobuf_put_number(&packets->message, TRACK_PARENT, parent);
	protobuf_put_nested(&packets->packet, PACKET_TRACK, &packets->message);
	return packet_end(packets, SPAN_SEQUENCE, 0);
}

static struct pp_error *is_undeclared(struct track_writer *writer, uint64_t id, bool *out)
{
	size_t count = writer->declared.keys.count;
	uint32_t number;

	TRY(numbering_add(&writer->declared, id, &number));
	*out = number == count;
	return NULL;
}

static struct pp_error *declare_task(struct track_writer *writer, const struct stack_task *task,
				     enum track_kind kind)
{
	bool is_thread = kind == TRACK_OF_THREAD, is_new;
	uint64_t id = track_id(kind, (uint32_t)(is_thread ? task->tid : task->pid));
	struct packet_writer *packets = writer->packets;

	TRY(is_undeclared(writer, id, &is_new));
	if (!is_new)
		return NULL;
	protobuf_put_present(&packets->inner, TASK_PID, (uint64_t)(int64_t)task->pid);
	if (is_thread)
		protobuf_put_present(&packets->inner, TASK_TID, (uint64_t)(int64_t)task->tid);
	packet_put_text(packets, &packets->inner, is_thread ? THREAD_NAME : PROCESS_NAME,
			task->comm);
	protobuf_put_nested(&packets->message, is_thread ? TRACK_THREAD : TRACK_PROCESS,
			    &packets->inner);
	return end_track(packets, id, 0);
}

static struct pp_error *note_last_seen(void *context, const struct stack_sample *sample)
{
	uint64_t *last_seen = context;

	last_seen[sample->task] = MAX(last_seen[sample->task], sample->time);
	return NULL;
}

/* A task goes by its last name, and a process by that of its main thread if it has one. */
static struct pp_error *declare_tasks(struct track_writer *writer)
{
	const struct stack_set *set = writer->packets->set;
	auto_free uint64_t *last_seen = calloc(set->tasks.count + 1, sizeof(*last_seen));
	auto_vector VECTOR(struct keyed_index) order = { 0 };

	if (!last_seen)
		return error_no_memory();
	TRY(stack_set_each_sample(set, note_last_seen, last_seen));
	vector_for_each(span, &set->spans)
		last_seen[span->task] = MAX(last_seen[span->task], span->end);
	for (size_t i = 0; i < set->tasks.count; i++)
		TRY(vector_push(&order, (struct keyed_index){ ~last_seen[i], i }));
	TRY(vector_sort_by(&order, key));
	for (int wants_main = 1; wants_main >= 0; wants_main--) {
		vector_for_each(item, &order) {
			const struct stack_task *task = &set->tasks.items[item->index];

			if ((task->pid == task->tid) != wants_main)
				continue;
			TRY(declare_task(writer, task, TRACK_OF_PROCESS));
			TRY(declare_task(writer, task, TRACK_OF_THREAD));
		}
	}
	return NULL;
}

static struct pp_error *declare_owner(struct track_writer *writer, const struct stack_span *span,
				      enum span_owner owner, uint64_t *id)
{
	struct packet_writer *packets = writer->packets;
	bool is_new;

	*id = owner == SPAN_OF_TASK ?
		      track_id(TRACK_OF_THREAD,
			       (uint32_t)packets->set->tasks.items[span->task].tid) :
	      owner == SPAN_OF_CPU ? track_id(TRACK_OF_CPU, span->cpu) :
				     track_id(TRACK_OF_MACHINE, 0);
	TRY(is_undeclared(writer, *id, &is_new));
	if (!is_new)
		return NULL;
	writer->name.size = 0;
	if (owner == SPAN_OF_CPU)
		buffer_printf(&writer->name, "CPU %" PRIu32, span->cpu);
	else
		buffer_puts(&writer->name, "Machine");
	protobuf_put_nested(&packets->message, TRACK_NAME, &writer->name);
	return end_track(packets, *id, 0);
}

static struct pp_error *end_event(struct packet_writer *packets, unsigned int type, uint64_t track,
				  uint64_t time)
{
	protobuf_put_number(&packets->message, EVENT_TYPE, type);
	protobuf_put_number(&packets->message, EVENT_TRACK, track);
	protobuf_put_present(&packets->packet, PACKET_TIME, time);
	protobuf_put_nested(&packets->packet, PACKET_TRACK_EVENT, &packets->message);
	return packet_end(packets, SPAN_SEQUENCE, 0);
}

/* Events of one time keep their order, so an end must be written before the next beginning. */
static struct pp_error *end_slices(struct packet_writer *packets, struct lane *lane, uint64_t until)
{
	for (; lane->ends.count && *vector_last(&lane->ends) <= until; lane->ends.count--)
		TRY(end_event(packets, SLICE_END, lane->id, *vector_last(&lane->ends)));
	return NULL;
}

static struct pp_error *find_lane(struct track_writer *writer, const struct stack_span *span,
				  enum span_owner owner, struct lane **out)
{
	uint32_t name, owner_number, number;
	struct lane_group *group;
	uint64_t parent;

	TRY(declare_owner(writer, span, owner, &parent));
	TRY(string_numbering_add(&writer->group_names, span->track, &name));
	TRY(numbering_add(&writer->owners, parent, &owner_number));
	TRY(numbering_add(&writer->group_numbers, (uint64_t)owner_number << 32 | name, &number));
	if (number == writer->groups.count)
		TRY(vector_push(&writer->groups, (struct lane_group){ 0 }));
	group = &writer->groups.items[number];
	vector_for_each(lane, &group->lanes) {
		TRY(end_slices(writer->packets, lane, span->begin));
		*out = lane;
		if (!lane->ends.count || (span->may_nest && span->end <= *vector_last(&lane->ends)))
			return NULL;
	}
	TRY(vector_push(&group->lanes,
			(struct lane){ track_id(TRACK_OF_SLICES, writer->lane_count++) }));
	*out = vector_last(&group->lanes);
	packet_put_text(writer->packets, &writer->packets->message, TRACK_NAME, span->track);
	return end_track(writer->packets, (*out)->id, parent);
}

static void put_note(struct packet_writer *packets, const char *name, const char *text)
{
	if (!text)
		return;
	packet_put_text(packets, &packets->inner, NOTE_NAME, name);
	packet_put_text(packets, &packets->inner, NOTE_TEXT, text);
	protobuf_put_nested(&packets->message, EVENT_NOTE, &packets->inner);
}

static const char *stack_text(struct track_writer *writer, uint32_t index)
{
	const struct stack_set *set = writer->packets->set;

	writer->name.size = 0;
	for (size_t i = 0; index != NO_INDEX && i < set->paths.items[index].depth; i++) {
		const struct stack_location *location =
			&set->locations.items[set->paths.items[index].locations[i]];

		buffer_puts(&writer->name, i ? " <- " : "");
		buffer_puts(&writer->name,
			    set->functions.items[location->lines[location->line_count - 1].function]
				    .name);
	}
	return writer->name.size ? buffer_string(&writer->name) : NULL;
}

static struct pp_error *put_slice(struct track_writer *writer, const struct stack_span *span,
				  enum span_owner owner)
{
	struct packet_writer *packets = writer->packets;
	const struct stack_task *task = &packets->set->tasks.items[span->task];
	struct lane *lane = NULL;

	TRY(find_lane(writer, span, owner, &lane));
	packet_put_text(packets, &packets->message, EVENT_CATEGORY, span->kind);
	packet_put_text(packets, &packets->message, EVENT_NAME,
			owner == SPAN_OF_CPU && span->is_turn ? task->comm : span->name);
	writer->name.size = 0;
	buffer_printf(&writer->name, "%s[%" PRId32 "]", task->comm, task->tid);
	put_note(packets, "task", owner == SPAN_OF_TASK ? NULL : buffer_string(&writer->name));
	put_note(packets, "detail", span->detail);
	put_note(packets, "stack", stack_text(writer, span->path));
	TRY(buffer_check(&writer->name));
	TRY(end_event(packets, SLICE_BEGIN, lane->id, span->begin));
	return vector_push(&lane->ends, span->end);
}

static struct pp_error *put_all(struct track_writer *writer)
{
	TRY(packet_end(writer->packets, SPAN_SEQUENCE, SEQUENCE_STARTS));
	TRY(declare_tasks(writer));
	vector_for_each(span, &writer->packets->set->spans) {
		TRY(put_slice(writer, span, span->owner));
		if (span->is_turn && span->cpu != NO_INDEX)
			TRY(put_slice(writer, span, SPAN_OF_CPU));
	}
	vector_for_each(group, &writer->groups) {
		vector_for_each(lane, &group->lanes)
			TRY(end_slices(writer->packets, lane, UINT64_MAX));
	}
	return NULL;
}

struct pp_error *perfetto_put_tracks(struct packet_writer *packets)
{
	struct track_writer writer = { packets };
	struct pp_error *error = put_all(&writer);

	vector_for_each(group, &writer.groups) {
		vector_for_each(lane, &group->lanes)
			vector_deinit(&lane->ends);
		vector_deinit(&group->lanes);
	}
	vector_deinit(&writer.groups);
	numbering_deinit(&writer.declared);
	numbering_deinit(&writer.owners);
	numbering_deinit(&writer.group_numbers);
	string_numbering_deinit(&writer.group_names);
	buffer_deinit(&writer.name);
	return error;
}
