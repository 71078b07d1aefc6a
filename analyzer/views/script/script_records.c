/* The lines of --show-mmap-events and its kin. */
#include <inttypes.h>

#include "analyzer/views/script/script_text.h"

static void put_mmap(struct buffer *out, const struct record *record, const struct mmap_body *map)
{
	buffer_printf(out, " %" PRId32 "/%" PRId32 ": [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64,
		      map->pid, map->tid, map->start, map->length, map->pgoff);
	if (record->type == RECORD_MMAP) {
		buffer_printf(out, "]: %c ", map->is_executable ? 'x' : 'r');
	} else {
		if (record->misc & MISC_MMAP_BUILD_ID)
			buffer_printf(out, " <%s>", build_id_text(&map->build_id).hex);
		else
			buffer_printf(out, " %02" PRIx32 ":%02" PRIx32 " %" PRIu64 " %" PRIu64,
				      map->major, map->minor, map->inode, map->generation);
		buffer_printf(out, "]: %c%c%c%c ", map->prot & 1 ? 'r' : '-',
			      map->prot & 2 ? 'w' : '-', map->prot & 4 ? 'x' : '-',
			      map->flags & MAP_IS_SHARED ? 's' : 'p');
	}
	buffer_put_safe(out, map->path);
}

static void put_switch(struct buffer *out, const struct record *record)
{
	bool is_out = record->misc & MISC_SWITCH_OUT;
	struct cursor cursor = record_cursor(record);
	int32_t pid = (int32_t)cursor_u32(&cursor), tid = (int32_t)cursor_u32(&cursor);

	buffer_printf(out, " %-11s",
		      !is_out				 ? "IN" :
		      record->misc & MISC_SWITCH_PREEMPT ? "OUT preempt" :
							   "OUT");
	if (record->type == RECORD_SWITCH_CPU_WIDE)
		buffer_printf(out, "  %s pid/tid: %5" PRId32 "/%-5" PRId32,
			      is_out ? "next" : "prev", pid, tid);
}

static void put_body(struct buffer *out, const struct record *record)
{
	struct mmap_body map;
	struct comm_body comm;
	struct task_body task;

	if ((record->type == RECORD_MMAP || record->type == RECORD_MMAP2) &&
	    decode_mmap(record, &map)) {
		put_mmap(out, record, &map);
	} else if (record->type == RECORD_COMM && decode_comm(record, &comm)) {
		buffer_puts(out, record->misc & MISC_COMM_EXEC ? " exec: " : ": ");
		buffer_put_safe(out, comm.comm);
		buffer_printf(out, ":%" PRId32 "/%" PRId32, comm.pid, comm.tid);
	} else if ((record->type == RECORD_FORK || record->type == RECORD_EXIT) &&
		   decode_task(record, &task)) {
		buffer_printf(out, "(%" PRId32 ":%" PRId32 "):(%" PRId32 ":%" PRId32 ")", task.pid,
			      task.tid, task.parent_pid, task.parent_tid);
	} else if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE) {
		put_switch(out, record);
	} else if (record->type == RECORD_LOST || record->type == RECORD_LOST_SAMPLES) {
		buffer_printf(out, " lost %" PRIu64, decode_lost(record));
	}
}

struct pp_error *script_put_record(void *context, void *worker, const struct other_record *other,
				   struct buffer *out)
{
	const struct script_format *format = context;

	script_put_start(out, format, worker, &format->events[other->id->event->index], other->task,
			 other->id);
	buffer_puts(out, "PERF_RECORD_");
	buffer_puts(out, record_type_name(other->record->type));
	put_body(out, other->record);
	buffer_putc(out, '\n');
	return NULL;
}
