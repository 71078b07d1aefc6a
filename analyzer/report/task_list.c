#include "analyzer/report/task_list.h"

/* One use of a tid. */
struct life {
	struct listed_task task;
	struct moment last; /* at which the tid was still its own */
	size_t serial;
	struct life *parent, *first_child, *next;
};

struct family {
	struct hash_table by_tid;
	VECTOR(struct life *) all;
	struct arena arena;
};

static void family_deinit(struct family *family)
{
	hash_table_deinit(&family->by_tid);
	vector_deinit(&family->all);
	arena_deinit(&family->arena);
}

static struct pp_error *begin_life(struct family *family, struct listed_task task,
				   struct moment moment)
{
	struct life *earlier = hash_table_get(&family->by_tid, (uint32_t)task.tid);
	struct life *life = arena_new(&family->arena, struct life);

	if (!life)
		return error_no_memory();
	/* The recorder describes running threads with no time, and may give the name first. */
	if (earlier && earlier->task.pid == task.pid &&
	    (task.parent_tid < 0 || (earlier->task.parent_tid < 0 && !moment.clock))) {
		earlier->task.parent_tid = MAX(earlier->task.parent_tid, task.parent_tid);
		return NULL;
	}
	if (earlier)
		earlier->last = (struct moment){ moment.clock, moment.position - 1 };
	*life = (struct life){ task, { UINT64_MAX - 1, UINT64_MAX }, family->all.count };
	if (task.parent_tid >= 0)
		life->parent = hash_table_get(&family->by_tid, (uint32_t)task.parent_tid);
	TRY(vector_push(&family->all, life));
	return hash_table_put(&family->by_tid, (uint32_t)task.tid, life);
}

static struct pp_error *meet_task(struct family *family, const struct sideband *entry)
{
	const struct record *record = &entry->record;
	struct listed_task task = { -1 };
	struct task_body fork;
	struct comm_body comm;
	struct mmap_body map;

	if (record->type == RECORD_FORK && decode_task(record, &fork))
		task = (struct listed_task){ fork.pid, fork.tid, fork.parent_tid };
	else if (record->type == RECORD_COMM && decode_comm(record, &comm))
		task = (struct listed_task){ comm.pid, comm.tid, -1 };
	else if ((record->type == RECORD_MMAP || record->type == RECORD_MMAP2) &&
		 decode_mmap(record, &map))
		task = (struct listed_task){ map.pid, map.tid, -1 };
	if (task.pid < 0 || mode_is_guest(record_mode(record)))
		return NULL;
	if (task.parent_tid >= 0 && !hash_table_get(&family->by_tid, (uint32_t)task.parent_tid))
		TRY(begin_life(family, (struct listed_task){ fork.parent_pid, fork.parent_tid, -1 },
			       entry->moment));
	return begin_life(family, task, entry->moment);
}

static int compare_lives(const void *left, const void *right)
{
	const struct life *a = *(struct life *const *)left, *b = *(struct life *const *)right;

	return COMPARE(b->task.tid, a->task.tid) ?: COMPARE(b->serial, a->serial);
}

struct pp_error *task_list_make(const struct analysis *analysis, task_list *out)
{
	cleanup(family_deinit) struct family family = { 0 };
	struct life root = { 0 };
	size_t depth = 0;

	TRY(begin_life(&family, (struct listed_task){ 0, 0, -1 }, (struct moment){ 0 }));
	vector_for_each(entry, &analysis->capture->sideband)
		TRY(meet_task(&family, entry));
	vector_sort(&family.all, compare_lives);
	vector_for_each(item, &family.all) {
		struct life *life = *item;

		life->parent = life->parent ?: &root;
		life->next = life->parent->first_child;
		life->parent->first_child = life;
	}
	for (struct life *life = root.first_child; life;) {
		struct task_state state = timeline_task_at(&analysis->timeline, life->task.pid,
							   life->task.tid, life->last);

		life->task.comm = state.comm ?: life->task.tid ? NULL : "swapper";
		life->task.space = state.space;
		life->task.depth = depth;
		TRY(vector_push(out, life->task));
		if (life->first_child) {
			life = life->first_child;
			depth++;
			continue;
		}
		for (; life->parent && !life->next; depth--)
			life = life->parent;
		life = life->next;
	}
	return NULL;
}

static int compare_maps(const void *left, const void *right)
{
	const struct mmap_body *a = left, *b = right;

	return COMPARE(a->start, b->start)	     ?:
		       COMPARE(a->length, b->length) ?:
		       strcmp(a->path, b->path)	     ?:
		       COMPARE(a->prot, b->prot)     ?:
						       COMPARE(a->inode, b->inode);
}

struct pp_error *recorded_maps_list(const struct capture *capture, map_list *out)
{
	vector_for_each(entry, &capture->sideband) {
		struct mmap_body map;

		if ((entry->record.type == RECORD_MMAP || entry->record.type == RECORD_MMAP2) &&
		    decode_mmap(&entry->record, &map) && map.pid >= 0)
			TRY(vector_push(out, map));
	}
	vector_sort(out, compare_maps);
	return NULL;
}

/* Processes may have different things at one address, so the path and the task decide. */
static const struct mmap_body *record_of(const map_list *recorded, const struct mapping *mapping,
					 int32_t pid)
{
	const struct mmap_body *best = NULL;
	int best_score = -1;

	for (size_t i = vector_count_at_most(recorded, start, mapping->start);
	     i-- && recorded->items[i].start == mapping->start;) {
		const struct mmap_body *map = &recorded->items[i];
		int score = 2 * (mapping->object && text_equal(map->path, mapping->object->path)) +
			    (map->pid == pid);

		if (map->length == mapping->end - mapping->start && score > best_score) {
			best = map;
			best_score = score;
		}
	}
	return best;
}

struct pp_error *task_maps(const struct listed_task *task, const map_list *recorded, map_list *out)
{
	struct visible_mapping piece = { 0 };

	out->count = 0;
	while (address_space_next(task->space, piece.end, &piece)) {
		const struct mmap_body *record = record_of(recorded, piece.mapping, task->pid);
		struct mmap_body map;

		if (!record)
			continue;
		map = *record;
		map.pgoff += piece.start - map.start;
		map.start = piece.start;
		map.length = piece.end - piece.start;
		TRY(vector_push(out, map));
	}
	return NULL;
}

static struct pp_error *add_counts(const struct capture *capture, const struct record *record,
				   thread_counts *out)
{
	const struct perf_event *event = event_of_record(&capture->events, record);
	struct cursor cursor = record_cursor(record);
	struct thread_count count = { (int32_t)cursor_u32(&cursor) };
	uint64_t format = event ? event->attr.read_format : 0, left = 1;
	size_t times = (size_t) !!(format & READ_TIME_ENABLED) + !!(format & READ_TIME_RUNNING);

	count.tid = (int32_t)cursor_u32(&cursor);
	if (format & READ_GROUP) {
		left = cursor_u64(&cursor);
		cursor_take(&cursor, times, 8);
		times = 0;
	}
	for (; event && left; left--) {
		count.value = cursor_u64(&cursor);
		cursor_take(&cursor, times, 8);
		count.event = format & READ_ID ?
				      event_by_id(&capture->events, cursor_u64(&cursor)) :
				      event;
		cursor_take(&cursor, !!(format & READ_LOST), 8);
		if (cursor.overrun)
			break;
		if (count.event && !event_is_dummy(count.event))
			TRY(vector_push(out, count));
	}
	return NULL;
}

static int compare_counts(const void *left, const void *right)
{
	const struct thread_count *a = left, *b = right;

	return COMPARE(a->pid, b->pid)	       ?:
		       COMPARE(a->tid, b->tid) ?:
						 COMPARE(a->event->index, b->event->index);
}

struct count_reading {
	const struct capture *capture;
	thread_counts *out;
};

static struct pp_error *visit_counts(void *context, const struct record *record, uint64_t position)
{
	const struct count_reading *reading = context;

	(void)position;
	return add_counts(reading->capture, record, reading->out);
}

struct pp_error *thread_counts_read(const struct capture *capture, thread_counts *out)
{
	size_t kept = 0;

	if (!capture->totals.by_type[RECORD_READ])
		return NULL;
	TRY(capture_each_record(capture, BIT(RECORD_READ), visit_counts,
				&(struct count_reading){ capture, out }));
	vector_sort(out, compare_counts);
	vector_for_each(count, out) {
		if (kept && !compare_counts(count, &out->items[kept - 1]))
			out->items[kept - 1].value += count->value;
		else
			out->items[kept++] = *count;
	}
	out->count = kept;
	return NULL;
}
