#include "formats/perf/record.h"

#define PROT_EXECUTABLE 4
#define KSYMBOL_UNREGISTER 1

const char *record_type_name(uint32_t type)
{
	/* clang-format off */
	static const char *const names[RECORD_TYPE_COUNT] = {
		[RECORD_MMAP] = "MMAP", "LOST", "COMM", "EXIT", "THROTTLE", "UNTHROTTLE", "FORK",
		"READ", "SAMPLE", "MMAP2", "AUX", "ITRACE_START", "LOST_SAMPLES", "SWITCH",
		"SWITCH_CPU_WIDE", "NAMESPACES", "KSYMBOL", "BPF_EVENT", "CGROUP", "TEXT_POKE",
		"AUX_OUTPUT_HW_ID", "CALLCHAIN_DEFERRED",
		[RECORD_ATTR] = "ATTR", "EVENT_TYPE", "TRACING_DATA", "BUILD_ID", "FINISHED_ROUND",
		"ID_INDEX", "AUXTRACE_INFO", "AUXTRACE", "AUXTRACE_ERROR", "THREAD_MAP", "CPU_MAP",
		"STAT_CONFIG", "STAT", "STAT_ROUND", "EVENT_UPDATE", "TIME_CONV", "FEATURE",
		"COMPRESSED", "FINISHED_INIT", "COMPRESSED2", "BPF_METADATA", "SCHEDSTAT_CPU",
		"SCHEDSTAT_DOMAIN",
	};
	/* clang-format on */

	return type < RECORD_TYPE_COUNT ? names[type] : NULL;
}

static int32_t cursor_pid(struct cursor *cursor)
{
	return (int32_t)cursor_u32(cursor);
}

static void decode_file_identity(struct cursor *cursor, uint16_t misc, struct mmap_body *out)
{
	if (misc & MISC_MMAP_BUILD_ID) {
		uint8_t size = cursor_u8(cursor);

		out->build_id =
			build_id_from(bytes_slice(cursor_bytes(cursor, 3 + BUILD_ID_MAX), 3, size));
		return;
	}
	out->major = cursor_u32(cursor);
	out->minor = cursor_u32(cursor);
	out->inode = cursor_u64(cursor);
	out->generation = cursor_u64(cursor);
}

bool decode_mmap(const struct record *record, struct mmap_body *out)
{
	struct cursor cursor = record_cursor(record);

	*out = (struct mmap_body){ .is_executable = !(record->misc & MISC_MMAP_DATA) };
	out->pid = cursor_pid(&cursor);
	out->tid = cursor_pid(&cursor);
	out->start = cursor_u64(&cursor);
	out->length = cursor_u64(&cursor);
	out->pgoff = cursor_u64(&cursor);
	if (record->type == RECORD_MMAP2) {
		decode_file_identity(&cursor, record->misc, out);
		out->prot = cursor_u32(&cursor);
		out->flags = cursor_u32(&cursor);
		out->is_executable = out->prot ? out->prot & PROT_EXECUTABLE : out->is_executable;
	}
	out->path = cursor_string(&cursor);
	return !cursor.overrun;
}

bool decode_comm(const struct record *record, struct comm_body *out)
{
	struct cursor cursor = record_cursor(record);

	out->pid = cursor_pid(&cursor);
	out->tid = cursor_pid(&cursor);
	out->comm = cursor_string(&cursor);
	return !cursor.overrun;
}

bool decode_task(const struct record *record, struct task_body *out)
{
	struct cursor cursor = record_cursor(record);

	out->pid = cursor_pid(&cursor);
	out->parent_pid = cursor_pid(&cursor);
	out->tid = cursor_pid(&cursor);
	out->parent_tid = cursor_pid(&cursor);
	return !cursor.overrun;
}

bool decode_ksymbol(const struct record *record, struct ksymbol_body *out)
{
	struct cursor cursor = record_cursor(record);

	out->start = cursor_u64(&cursor);
	out->length = cursor_u32(&cursor);
	out->type = cursor_u16(&cursor);
	out->is_removal = cursor_u16(&cursor) & KSYMBOL_UNREGISTER;
	out->name = cursor_string(&cursor);
	return !cursor.overrun;
}

bool decode_cgroup(const struct record *record, struct cgroup_body *out)
{
	struct cursor cursor = record_cursor(record);

	out->id = cursor_u64(&cursor);
	out->path = cursor_string(&cursor);
	return !cursor.overrun;
}

bool decode_text_poke(const struct record *record, struct text_poke_body *out)
{
	struct cursor cursor = record_cursor(record);
	uint16_t old_size, new_size;

	out->addr = cursor_u64(&cursor);
	old_size = cursor_u16(&cursor);
	new_size = cursor_u16(&cursor);
	out->old_bytes = cursor_bytes(&cursor, old_size);
	out->new_bytes = cursor_bytes(&cursor, new_size);
	return !cursor.overrun;
}

/* Before Linux 2.6.35 an entry had no pid, so its path starts where a size of 20 at most is now. */
static bool lacks_pid(const struct record *entry)
{
	struct bytes after_id = bytes_from(entry->body, BUILD_ID_MAX);

	return bytes_start_with(after_id, "\0\0\0\0/", 5) ||
	       bytes_start_with(after_id, "\0\0\0\0[", 5);
}

bool decode_build_id(const struct record *record, struct build_id_body *out)
{
	struct cursor cursor = record_cursor(record);
	struct bytes id;
	uint8_t size;

	if (!lacks_pid(record))
		cursor_pid(&cursor);
	id = cursor_bytes(&cursor, BUILD_ID_MAX);
	size = cursor_u8(&cursor);
	cursor_take(&cursor, 3, 1);
	out->mode = record_mode(record);
	out->build_id =
		build_id_from(record->misc & MISC_BUILD_ID_SIZE ? bytes_slice(id, 0, size) : id);
	out->path = cursor_string(&cursor);
	return !cursor.overrun;
}

bool decode_deferred_chain(const struct record *record, struct deferred_chain_body *out)
{
	struct cursor cursor = record_cursor(record);
	uint64_t count;

	out->cookie = cursor_u64(&cursor);
	count = cursor_u64(&cursor);
	out->entries = (struct bytes){ cursor_take(&cursor, count, 8), (size_t)count * 8 };
	return !cursor.overrun;
}

uint64_t decode_lost(const struct record *record)
{
	struct cursor cursor = record_cursor(record);

	if (record->type == RECORD_LOST)
		cursor_u64(&cursor); /* the event's id */
	return cursor_u64(&cursor);
}
