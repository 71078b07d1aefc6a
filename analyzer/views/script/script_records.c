/* The lines of --show-mmap-events and its kin. */
#include <inttypes.h>

#include "analyzer/views/script/script_text.h"

#define POKE_BYTES_A_LINE 16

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

static void put_namespaces(struct buffer *out, struct cursor cursor)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	int32_t pid = (int32_t)cursor_u32(&cursor), tid = (int32_t)cursor_u32(&cursor);
	uint64_t count = cursor_u64(&cursor);

	buffer_printf(out, " %" PRId32 "/%" PRId32 " - nr_namespaces: %" PRIu64 "\n\t\t[", pid, tid,
		      count);
	for (size_t i = 0; i < count && cursor.left >= 16; i++) {
		uint64_t device = cursor_u64(&cursor), inode = cursor_u64(&cursor);

		buffer_printf(out, "%s%zu/%s: %" PRIu64 "/%#" PRIx64,
			      !i    ? "" :
			      i % 4 ? ", " :
				      ", \n\t\t ",
			      i, i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN", device, inode);
	}
	buffer_putc(out, ']');
}

static void put_poked_bytes(struct buffer *out, const char *age, struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++) {
		if (i % POKE_BYTES_A_LINE == 0)
			buffer_printf(out, "\n%15s bytes:", age);
		buffer_printf(out, " %02x", bytes.data[i]);
	}
}

static struct pp_error *put_text_poke(struct buffer *out, struct analysis *analysis,
				      const struct other_record *other)
{
	const struct address_context kernel = { NULL, other->moment.clock, MODE_KERNEL };
	struct text_poke_body poke;
	const struct frame *frame;

	if (!decode_text_poke(other->record, &poke))
		return NULL;
	TRY(resolve_address(analysis, &kernel, poke.addr, &frame));
	buffer_printf(out, " %" PRIx64 " ", poke.addr);
	if (frame->function)
		script_put_symbol(out, frame_name(frame), &frame->place, FIELD_SYMOFF);
	buffer_printf(out, " old len %zu new len %zu", poke.old_bytes.size, poke.new_bytes.size);
	put_poked_bytes(out, "Old", poke.old_bytes);
	put_poked_bytes(out, "New", poke.new_bytes);
	return NULL;
}

static void put_kernel_object(struct buffer *out, const struct record *record)
{
	struct cursor cursor = record_cursor(record);
	struct ksymbol_body symbol;
	struct cgroup_body cgroup;

	if (record->type == RECORD_KSYMBOL && decode_ksymbol(record, &symbol)) {
		buffer_printf(out, " addr %" PRIx64 " len %" PRIu32 " type %u flags 0x%x name ",
			      symbol.start, symbol.length, symbol.type, symbol.is_removal);
		buffer_put_safe(out, symbol.name);
	} else if (record->type == RECORD_BPF_EVENT) {
		buffer_printf(out, " type %u,", cursor_u16(&cursor));
		buffer_printf(out, " flags %u,", cursor_u16(&cursor));
		buffer_printf(out, " id %" PRIu32, cursor_u32(&cursor));
	} else if (record->type == RECORD_CGROUP && decode_cgroup(record, &cgroup)) {
		buffer_printf(out, " cgroup: %" PRIu64 " ", cgroup.id);
		buffer_put_safe(out, cgroup.path);
	} else if (record->type == RECORD_NAMESPACES) {
		put_namespaces(out, cursor);
	}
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
	} else {
		put_kernel_object(out, record);
	}
}

struct pp_error *script_put_record_body(struct buffer *out, struct analysis *analysis,
					const struct other_record *other)
{
	if (other->record->type == RECORD_TEXT_POKE)
		return put_text_poke(out, analysis, other);
	put_body(out, other->record);
	return NULL;
}

struct pp_error *script_put_record(void *context, void *worker, const struct other_record *other,
				   struct buffer *out)
{
	const struct script_format *format = context;

	script_put_rounds(out, format, other->moment.position);
	script_put_start(out, format, worker, &format->events[other->id->event->index], other->task,
			 other->id);
	buffer_puts(out, "PERF_RECORD_");
	buffer_puts(out, record_type_name(other->record->type));
	TRY(script_put_record_body(out, format->analysis, other));
	buffer_putc(out, '\n');
	return NULL;
}
