#include "formats/perf/stat_records.h"

#define THREAD_ENTRY_SIZE 24

enum cpu_map_form {
	CPUS_LISTED,
	CPUS_AS_MASK,
	CPUS_AS_RANGE,
};

enum stat_term {
	TERM_GROUPING,
	TERM_INTERVAL,
	TERM_SCALE,
};

static struct pp_error *read_cpu_list(struct cursor *cursor, cpu_vector *out)
{
	for (size_t left = cursor_u16(cursor); left && !cursor->overrun; left--) {
		uint16_t cpu = cursor_u16(cursor);

		TRY(vector_push(out, cpu == UINT16_MAX ? ANY_CPU : cpu));
	}
	return NULL;
}

static struct pp_error *read_cpu_mask(struct cursor *cursor, cpu_vector *out)
{
	uint16_t words = cursor_u16(cursor), width = cursor_u16(cursor);

	if (width != 4 && width != 8)
		return NULL;
	cursor_take(cursor, 1, width - 4U); /* padding */
	for (int32_t word = 0; word < words && !cursor->overrun; word++) {
		for (uint64_t bits = cursor_uint(cursor, width); bits; bits &= bits - 1)
			TRY(vector_push(out, word * width * 8 + __builtin_ctzll(bits)));
	}
	return NULL;
}

static struct pp_error *read_cpu_range(struct cursor *cursor, cpu_vector *out)
{
	bool has_any = cursor_u8(cursor);
	int32_t first, last;

	cursor_u8(cursor);
	first = cursor_u16(cursor);
	last = cursor_u16(cursor);
	if (has_any)
		TRY(vector_push(out, ANY_CPU));
	for (int32_t cpu = first; cpu <= last && cpu < UINT16_MAX; cpu++)
		TRY(vector_push(out, cpu));
	return NULL;
}

struct pp_error *decode_cpu_map(struct bytes map, bool big_endian, cpu_vector *out)
{
	struct cursor cursor = cursor_over(map, big_endian);
	uint16_t form = cursor_u16(&cursor);

	out->count = 0;
	if (form == CPUS_LISTED)
		TRY(read_cpu_list(&cursor, out));
	else if (form == CPUS_AS_MASK)
		TRY(read_cpu_mask(&cursor, out));
	else if (form == CPUS_AS_RANGE)
		TRY(read_cpu_range(&cursor, out));
	if (cursor.overrun)
		out->count = 0;
	return NULL;
}

bool decode_mapped_thread(const struct record *record, size_t index, struct mapped_thread *out)
{
	struct cursor cursor = record_cursor(record);
	uint64_t count = cursor_u64(&cursor);
	const uint8_t *entry;

	cursor_take(&cursor, index, THREAD_ENTRY_SIZE);
	entry = cursor_take(&cursor, 1, THREAD_ENTRY_SIZE);
	if (!entry || index >= count)
		return false;
	*out = (struct mapped_thread){ (int32_t)load_u64(entry, record->big_endian) };
	memcpy(out->comm, entry + 8, sizeof(out->comm) - 1);
	return true;
}

bool decode_event_update(const struct record *record, struct event_update_body *out)
{
	struct cursor cursor = record_cursor(record);
	uint64_t bits;

	*out = (struct event_update_body){ .kind = cursor_u64(&cursor) };
	out->id = cursor_u64(&cursor);
	if (out->kind == UPDATE_UNIT || out->kind == UPDATE_NAME) {
		out->text = cursor_string(&cursor);
	} else if (out->kind == UPDATE_SCALE) {
		bits = cursor_u64(&cursor);
		memcpy(&out->scale, &bits, sizeof(out->scale));
	} else {
		out->cpus = cursor_rest(&cursor);
	}
	return !cursor.overrun;
}

bool decode_stat_config(const struct record *record, struct stat_config_body *out)
{
	struct cursor cursor = record_cursor(record);

	*out = (struct stat_config_body){ .grouping = 1, .scales = true };
	for (uint64_t left = cursor_u64(&cursor); left && !cursor.overrun; left--) {
		uint64_t term = cursor_u64(&cursor), value = cursor_u64(&cursor);

		if (term == TERM_GROUPING)
			out->grouping = value;
		else if (term == TERM_INTERVAL)
			out->interval_ms = value;
		else if (term == TERM_SCALE)
			out->scales = value;
	}
	return !cursor.overrun;
}

bool decode_stat(const struct record *record, struct stat_body *out)
{
	struct cursor cursor = record_cursor(record);

	out->id = cursor_u64(&cursor);
	out->cpu = cursor_u32(&cursor);
	out->thread_index = cursor_u32(&cursor);
	out->reading.value = cursor_u64(&cursor);
	out->reading.enabled = cursor_u64(&cursor);
	out->reading.running = cursor_u64(&cursor);
	return !cursor.overrun;
}

bool decode_stat_round(const struct record *record, struct stat_round_body *out)
{
	struct cursor cursor = record_cursor(record);

	out->is_final = cursor_u64(&cursor);
	out->time = cursor_u64(&cursor);
	return !cursor.overrun;
}
