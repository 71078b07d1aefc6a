/* The start of a trace.dat, the options that both versions have, and the rest of version 6. */
#include "formats/ftrace/dat_layout.h"

#include "formats/ftrace/event_sink.h"
#include "formats/ftrace/ftrace.h"

#define LABEL_SIZE 10
#define SMALLEST_PAGE_SIZE 64
#define LONGEST_OPTION_TEXT 4096

void dat_note_damage(struct dat_layout *layout, uint64_t offset, uint64_t size)
{
	if (!layout->damaged_size)
		layout->damaged_at = offset;
	layout->damaged_size += MAX(MIN(size, layout->file.size), 1);
}

struct pp_error *dat_add_buffer(struct dat_layout *layout, struct cpu_buffer buffer)
{
	if (!buffer.size)
		return NULL;
	if (layout->buffers.count >= MOST_CPU_BUFFERS)
		return error_new(PP_ELIMIT,
				 "has more than %d buffers; record fewer instances at a time",
				 MOST_CPU_BUFFERS);
	if (buffer.cpu < MOST_CPUS && buffer.page_size >= SMALLEST_PAGE_SIZE &&
	    buffer.page_size <= LARGEST_PAGE)
		return vector_push(&layout->buffers, buffer);
	dat_note_damage(layout, buffer.offset, buffer.size);
	return NULL;
}

static uint64_t number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* The statistics of an instance follow a text that only names it. */
static struct pp_error *read_statistics(struct dat_layout *layout, char *text)
{
	char *name = strstr(text, "Buffer: ");

	if (strstr(text, "CPU: "))
		return vector_push(&layout->statistics,
				   (struct cpu_statistics){
					   layout->counted_instance ?: "",
					   (uint32_t)number_after(text, "CPU: "),
					   number_after(text, "\nentries: ") +
						   number_after(text, "\nread events: "),
					   number_after(text, "\noverrun: "),
					   number_after(text, "\ndropped events: ") +
						   number_after(text, "\ncommit overrun: ") });
	if (name) {
		name[strcspn(name, "\n")] = 0;
		layout->counted_instance = name + strlen("Buffer: ");
	}
	return NULL;
}

/* tracefs lists all clocks, with the one in use between brackets. */
static const char *chosen_clock(char *list)
{
	char *open = strchr(list, '[');

	if (!open)
		return NULL;
	open[strcspn(open, "]")] = 0;
	return open + 1;
}

static char *copy_text(struct dat_layout *layout, struct bytes data)
{
	return arena_strndup(&layout->arena, data.size ? (const char *)data.data : "",
			     MIN(data.size, LONGEST_OPTION_TEXT));
}

struct pp_error *dat_read_option(struct dat_layout *layout, uint16_t id, struct bytes data)
{
	struct cursor cursor = cursor_over(data, layout->big_endian);
	char *text;

	if (id == OPTION_CPU_COUNT)
		layout->cpu_count = cursor_u32(&cursor);
	if (id == OPTION_TICKS) {
		layout->tick_multiplier = cursor_u32(&cursor);
		layout->tick_shift = cursor_u32(&cursor) % 64;
	}
	if (id > OPTION_TIME_OFFSET)
		return NULL;
	text = copy_text(layout, data);
	if (!text)
		return error_no_memory();
	if (id == OPTION_DATE || id == OPTION_TIME_OFFSET)
		layout->time_offset += strtoull(text, NULL, 0) * (id == OPTION_DATE ? 1000 : 1);
	else if (id == OPTION_CLOCK)
		layout->clock = chosen_clock(text) ?: layout->clock;
	else if (id == OPTION_UNAME)
		layout->uname = text;
	return id == OPTION_CPU_STATISTICS ? read_statistics(layout, text) : NULL;
}

static void skip_formats(struct cursor *cursor)
{
	for (uint32_t left = cursor_u32(cursor); left && !cursor->overrun; left--)
		cursor_bytes(cursor, cursor_u64(cursor));
}

static void skip_part(struct cursor *cursor, enum dat_part part)
{
	if (part == PART_HEADERS) {
		for (int file = 0; file < 2; file++) {
			cursor_string(cursor);
			cursor_bytes(cursor, cursor_u64(cursor));
		}
	} else if (part == PART_FTRACE_FORMATS) {
		skip_formats(cursor);
	} else if (part == PART_EVENT_FORMATS) {
		for (uint32_t left = cursor_u32(cursor); left && !cursor->overrun; left--) {
			cursor_string(cursor);
			skip_formats(cursor);
		}
	} else {
		cursor_bytes(cursor, cursor_uint(cursor, part == PART_TASK_NAMES ? 8 : 4));
	}
}

static bool take_label(struct cursor *cursor, const char label[LABEL_SIZE])
{
	return bytes_start_with(cursor_rest(cursor), label, LABEL_SIZE) &&
	       cursor_take(cursor, 1, LABEL_SIZE);
}

static struct pp_error *read_cpu_table(struct dat_layout *layout, struct cursor *cursor,
				       const char *instance)
{
	for (uint32_t cpu = 0; cpu < MIN(layout->cpu_count, MOST_CPUS) && !cursor->overrun; cpu++) {
		struct cpu_buffer buffer = { instance, cpu, layout->page_size };

		buffer.offset = cursor_u64(cursor);
		buffer.size = cursor_u64(cursor);
		TRY(dat_add_buffer(layout, buffer));
	}
	layout->is_cut |= cursor->overrun;
	return NULL;
}

static struct pp_error *read_instance(struct dat_layout *layout, struct bytes option)
{
	struct cursor cursor = cursor_over(option, layout->big_endian);
	uint64_t offset = cursor_u64(&cursor);
	const char *name = cursor_string(&cursor);

	cursor = cursor_over(bytes_from(layout->file, offset), layout->big_endian);
	if (take_label(&cursor, "flyrecord"))
		return read_cpu_table(layout, &cursor, name);
	if (cursor.left < LABEL_SIZE)
		layout->is_cut = true;
	else
		dat_note_damage(layout, offset, LABEL_SIZE);
	return NULL;
}

static struct pp_error *read_version_6(struct dat_layout *layout, struct cursor *cursor)
{
	for (enum dat_part part = PART_HEADERS; part < PART_COUNT; part++) {
		struct bytes rest = cursor_rest(cursor);

		skip_part(cursor, part);
		layout->parts[part] = (struct bytes){ rest.data, rest.size - cursor->left };
	}
	layout->cpu_count = cursor_u32(cursor);
	if (take_label(cursor, "options  ")) {
		for (uint16_t id; (id = cursor_u16(cursor));) {
			struct bytes data = cursor_bytes(cursor, cursor_u32(cursor));

			TRY(id == OPTION_BUFFER ? read_instance(layout, data) :
						  dat_read_option(layout, id, data));
		}
	}
	if (take_label(cursor, "flyrecord"))
		return read_cpu_table(layout, cursor, "");
	if (!take_label(cursor, "latency  "))
		return error_new(PP_ECORRUPT,
				 "is cut short or damaged before its first event; copy it again");
	layout->text = (struct cpu_buffer){ .offset = layout->file.size - cursor->left,
					    .size = cursor->left };
	return NULL;
}

struct pp_error *dat_layout_read(struct bytes file, struct dat_layout *out)
{
	struct cursor cursor = cursor_over(bytes_from(file, strlen(TRACE_DAT_MAGIC)), false);
	const char *version = cursor_string(&cursor);

	*out = (struct dat_layout){ file };
	out->big_endian = cursor.big_endian = cursor_u8(&cursor);
	out->long_size = cursor_u8(&cursor);
	out->page_size = cursor_u32(&cursor);
	if (cursor.overrun)
		return error_new(PP_ECORRUPT, "is cut short in its header; copy it again");
	if (text_equal(version, "6"))
		return read_version_6(out, &cursor);
	if (text_equal(version, "7"))
		return dat_read_sections(out, &cursor);
	return error_new(
		PP_EUNSUPPORTED,
		"is a trace.dat of version %.8s, and only 6 and 7 can be read; rewrite it with trace-cmd convert --file-version 7",
		version);
}

void dat_layout_deinit(struct dat_layout *layout)
{
	for (size_t i = 0; i < PART_COUNT; i++)
		buffer_deinit(&layout->expanded[i]);
	vector_deinit(&layout->buffers);
	vector_deinit(&layout->statistics);
	arena_deinit(&layout->arena);
}
