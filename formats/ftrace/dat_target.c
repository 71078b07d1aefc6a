#include "formats/ftrace/dat_target.h"

#include "formats/base/text.h"
#include "formats/ftrace/ftrace.h"
#include "formats/tracepoint/trace_format.h"

static struct pp_error *hand_over(struct capture *capture, struct buffer *buffer)
{
	TRY(buffer_check(buffer));
	TRY(vector_push(&capture->spools, (struct blob){ 0 }));
	return blob_from_buffer(buffer, vector_last(&capture->spools));
}

/* A file of the target's follows its size, which is @width bytes. */
static struct bytes file_in(const struct dat_layout *layout, enum dat_part part, size_t width)
{
	struct cursor cursor = cursor_over(layout->parts[part], layout->big_endian);

	return cursor_bytes(&cursor, cursor_uint(&cursor, width));
}

/* perf's tracing data is these same parts in a row. */
static struct pp_error *read_formats(struct dat_layout *layout, struct capture *capture)
{
	auto_buffer struct buffer data = { 0 };
	struct pp_error *error;

	buffer_put(&data, TRACE_DAT_MAGIC "6", sizeof(TRACE_DAT_MAGIC "6"));
	buffer_putc(&data, (char)layout->big_endian);
	buffer_putc(&data, (char)layout->long_size);
	buffer_fill(&data, 0, sizeof(layout->page_size));
	for (enum dat_part part = PART_HEADERS; part <= PART_STRINGS; part++) {
		if (part == PART_KALLSYMS || !layout->parts[part].size)
			buffer_fill(&data, 0, sizeof(uint32_t));
		else
			buffer_put(&data, layout->parts[part].data, layout->parts[part].size);
	}
	TRY(hand_over(capture, &data));
	error = tracepoints_read(vector_last(&capture->spools)->bytes, &capture->tracepoints);
	if (error && error->code != PP_ECORRUPT)
		return error;
	if (!succeeded(error))
		dat_note_damage(layout, 0, 1);
	return NULL;
}

/* "Linux HOST RELEASE MACHINE" */
static struct pp_error *read_uname(const char *uname, struct features *features)
{
	auto_vector string_vector words = { 0 };

	TRY(text_split(uname, ' ', &features->arena, &words));
	if (words.count == 4) {
		features->hostname = words.items[1];
		features->release = words.items[2];
		features->arch = words.items[3];
	}
	return NULL;
}

/* Lines of "TID NAME". */
static struct pp_error *read_task_names(struct bytes text, struct event_sink *sink)
{
	while (text.size) {
		struct bytes line = trace_next_line(&text);
		struct entry_head task = { 0 };
		size_t at = 0;

		for (; at < MIN(line.size, 9) && is_digit(line.data[at]); at++)
			task.tid = task.tid * 10 + (line.data[at] - '0');
		task.pid = task.tid;
		line = bytes_from(line, at + 1);
		if (!sink_knows_task(sink, task.tid) && !trace_text_is(line, "<...>"))
			TRY(sink_name_task(sink, &task, line));
	}
	return NULL;
}

struct pp_error *dat_describe_target(struct dat_layout *layout, struct event_sink *sink)
{
	struct capture *capture = sink->writer.capture;

	capture->big_endian = layout->big_endian;
	capture->features.cpus_available = capture->features.cpus_online = layout->cpu_count;
	if (layout->uname)
		TRY(read_uname(layout->uname, &capture->features));
	capture->kallsyms = file_in(layout, PART_KALLSYMS, 4);
	if (layout->expanded[PART_KALLSYMS].size)
		TRY(hand_over(capture, &layout->expanded[PART_KALLSYMS]));
	TRY(read_formats(layout, capture));
	return read_task_names(file_in(layout, PART_TASK_NAMES, 8), sink);
}

/* The address on the line that ends with @ending; or 0. Many commands never parse the rest. */
static uint64_t address_of(struct bytes kallsyms, const char *ending)
{
	const uint8_t *end = memmem(kallsyms.data, kallsyms.size, ending, strlen(ending));
	const uint8_t *start =
		end ? memrchr(kallsyms.data, '\n', (size_t)(end - kallsyms.data)) : NULL;
	char digits[17] = { 0 };

	if (!end)
		return 0;
	start = start ? start + 1 : kallsyms.data;
	memcpy(digits, start, MIN((size_t)(end - start), sizeof(digits) - 1));
	return strtoull(digits, NULL, 16);
}

struct pp_error *dat_map_kernel(struct event_sink *sink)
{
	const struct capture *capture = sink->writer.capture;
	static const char path[] = "[kernel.kallsyms]_stext";
	uint8_t body[32 + sizeof(path)] = { 0xff, 0xff, 0xff, 0xff };
	uint64_t start, end;

	if (!capture->kallsyms.size || !capture->events.all.count)
		return NULL;
	start = address_of(capture->kallsyms, " _stext\n");
	end = address_of(capture->kallsyms, " _etext\n");
	if (!start || end <= start)
		return NULL;
	store_u64(body + 8, capture->big_endian, start);
	store_u64(body + 16, capture->big_endian, end - start);
	store_u64(body + 24, capture->big_endian, start);
	memcpy(body + 32, path, sizeof(path));
	return capture_writer_put_record(
		&sink->writer, RECORD_MMAP, (struct bytes){ body, sizeof(body) },
		&(struct perf_sample){ capture->events.all.items[0], MODE_KERNEL, .pid = -1 });
}
