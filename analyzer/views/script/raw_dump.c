#include "analyzer/views/script/raw_dump.h"

#include <inttypes.h>

#define BYTES_A_LINE 16

struct dump {
	struct script_format format; /* first, so that script's callbacks take the dump */
	uint64_t recorded; /* the fields of any event */
	bool has_ids; /* records other than samples have them */
};

static bool find_in(struct bytes contents, const struct record *record, uint64_t *offset)
{
	*offset = (uintptr_t)record->body.data - RECORD_HEADER_SIZE - (uintptr_t)contents.data;
	return *offset < contents.size;
}

/* The file that holds @record, and where. A compressed one is counted in the expanded stream. */
static const char *locate(const struct capture *capture, const struct record *record,
			  uint64_t *offset)
{
	vector_for_each(file, &capture->files.all) {
		if (find_in(file->contents.bytes, record, offset))
			return text_equal(file->name, "data") ? text_basename(capture->name) :
								file->name;
	}
	vector_for_each(spool, &capture->spools) {
		if (find_in(spool->bytes, record, offset))
			break;
	}
	return "[expanded]";
}

static void put_hex_line(struct buffer *out, size_t offset, const uint8_t *bytes, size_t count)
{
	buffer_puts(out, ".  ");
	buffer_put_hex(out, offset, 4, '0');
	buffer_puts(out, ": ");
	if (!buffer_reserve(out, 4 * BYTES_A_LINE + 3))
		return;
	memset(out->data + out->size, ' ', 4 * BYTES_A_LINE + 2);
	for (size_t i = 0; i < count; i++) {
		char *line = out->data + out->size;

		line[3 * i + 1] = "0123456789abcdef"[bytes[i] >> 4];
		line[3 * i + 2] = "0123456789abcdef"[bytes[i] & 15];
		line[3 * BYTES_A_LINE + 2 + i] =
			(char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.');
	}
	out->size += 4 * BYTES_A_LINE + 2;
	buffer_putc(out, '\n');
}

/* The bytes, and then the start of the line that decodes them. @id is NULL for an untimed record.
 */
static void put_heading(struct buffer *out, const struct dump *dump, const struct record *record,
			const struct perf_sample *id)
{
	const uint8_t *bytes = record->body.data - RECORD_HEADER_SIZE;
	size_t size = record->body.size + RECORD_HEADER_SIZE;
	uint64_t offset = 0;
	const char *file = locate(dump->format.analysis->capture, record, &offset);

	buffer_printf(out, "\n%#" PRIx64 "@", offset);
	buffer_put_safe(out, file);
	buffer_printf(out, " [%#zx]: event: %" PRIu32 "\n.\n. ... raw event: size %zu bytes\n",
		      size, record->type, size);
	for (size_t at = 0; at < size; at += BYTES_A_LINE)
		put_hex_line(out, at, bytes + at, MIN(size - at, BYTES_A_LINE));
	buffer_putc(out, '\n');
	if (record->type != RECORD_SAMPLE && !dump->has_ids) {
		buffer_puts(out, "-1 -1 ");
	} else {
		if (dump->recorded & SAMPLE_CPU)
			buffer_printf(out, "%" PRIu32 " ", id ? id->cpu : 0);
		if (dump->recorded & SAMPLE_TIME)
			buffer_printf(out, "%" PRIu64 " ", id ? id->time : 0);
	}
	buffer_printf(out, "%#" PRIx64 " [%#zx]: PERF_RECORD_%s", offset, size,
		      record_type_name(record->type) ?: "UNKNOWN");
}

static void put_read(struct buffer *out, struct cursor cursor, const struct perf_event *event)
{
	static const struct {
		enum read_field field;
		const char *name;
	} rows[] = { { READ_TIME_ENABLED, "time enabled" },
		     { READ_TIME_RUNNING, "time running" },
		     { READ_ID, "id" },
		     { READ_LOST, "lost" } };

	buffer_printf(out, ": %" PRId32, (int32_t)cursor_u32(&cursor));
	buffer_printf(out, " %" PRId32 " ", (int32_t)cursor_u32(&cursor));
	buffer_put_safe(out, event->name);
	buffer_printf(out, " %" PRIu64, cursor_u64(&cursor));
	for (size_t i = 0; i < ARRAY_SIZE(rows) && !(event->attr.read_format & READ_GROUP); i++) {
		if (event->attr.read_format & rows[i].field)
			buffer_printf(out, "\n... %-12s : %" PRIu64, rows[i].name,
				      cursor_u64(&cursor));
	}
}

static void put_aux(struct buffer *out, struct cursor cursor)
{
	uint64_t offset = cursor_u64(&cursor), size = cursor_u64(&cursor),
		 flags = cursor_u64(&cursor);

	buffer_printf(out, " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [%s%s%s]",
		      offset, size, flags, flags & 1 ? "T" : "", flags & 2 ? "O" : "",
		      flags & 4 ? "P" : "");
}

/* The records that have no --show option, or other words here. */
static struct pp_error *put_body(struct buffer *out, const struct dump *dump,
				 const struct other_record *other)
{
	struct cursor cursor = record_cursor(other->record);

	switch (other->record->type) {
	case RECORD_LOST:
		buffer_printf(out, ": id:%" PRIu64 ": lost:%" PRIu64, cursor_u64(&cursor),
			      decode_lost(other->record));
		return NULL;
	case RECORD_LOST_SAMPLES:
		buffer_printf(out, ": id:%" PRIu64 ": lost samples :%" PRIu64, other->id->id,
			      decode_lost(other->record));
		return NULL;
	case RECORD_READ:
		put_read(out, cursor, other->id->event);
		return NULL;
	case RECORD_AUX:
		put_aux(out, cursor);
		return NULL;
	case RECORD_ITRACE_START:
		buffer_printf(out, " pid: %" PRIu32, cursor_u32(&cursor));
		buffer_printf(out, " tid: %" PRIu32, cursor_u32(&cursor));
		return NULL;
	case RECORD_AUX_OUTPUT_HW_ID:
		buffer_printf(out, " hw_id: %#" PRIx64, cursor_u64(&cursor));
		return NULL;
	default:
		return script_put_record_body(out, dump->format.analysis, other);
	}
}

static struct pp_error *put_untimed(struct buffer *out, const struct dump *dump,
				    const struct record *record)
{
	put_heading(out, dump, record, NULL);
	return raw_dump_put_untimed(out, record);
}

static struct pp_error *put_record(void *context, void *worker, const struct other_record *other,
				   struct buffer *out)
{
	const struct dump *dump = context;
	const struct record *untimed;

	while ((untimed = script_next_untimed(&dump->format, other->moment.position)))
		TRY(put_untimed(out, dump, untimed));
	put_heading(out, dump, other->record, other->id);
	if (other->record->type == RECORD_SAMPLE) {
		raw_dump_put_sample(out, dump->format.arch, other->record, other->id);
		return NULL;
	}
	TRY(put_body(out, dump, other));
	buffer_putc(out, '\n');
	return other->record->type < RECORD_ATTR &&
			       (dump->format.shown_records >> other->record->type & 1) ?
		       script_put_record(context, worker, other, out) :
		       NULL;
}

static struct pp_error *put_sample(void *context, void *worker, const struct sample *sample,
				   struct buffer *out)
{
	const struct dump *dump = context;

	buffer_puts(out, " ... thread: ");
	buffer_put_safe(out, sample->task->comm);
	buffer_printf(out, ":%" PRId32 "\n ...... dso: ", sample->task->tid);
	buffer_put_safe(out, sample->leaf->place.object ? sample->leaf->place.object->name :
							  "<not found>");
	buffer_putc(out, '\n');
	return dump->format.events ? script_put_sample_in_turn(context, worker, sample, out) : NULL;
}

static struct pp_error *emit(void *context, struct bytes text)
{
	return output_write(((struct dump *)context)->format.output, text.data, text.size);
}

struct pp_error *raw_dump_write(const struct script_format *format, const struct walk *walk,
				bool in_file_order)
{
	const struct capture *capture = format->analysis->capture;
	struct walk_printer printer = { put_sample, put_record, .emit = emit, .in_one_thread = true,
					.in_file_order = in_file_order };
	struct script_history history = { 0 };
	struct dump dump = { *format };
	const struct record *untimed;

	if (capture->format != &perf_data_format)
		return error_new(
			PP_EMISMATCH,
			"%s: -D prints the records of a perf.data, and this is a trace; 'postperf script' prints all its events",
			capture->name);
	dump.format.history = &history;
	dump.format.shows_rounds = false;
	TRY(analysis_arch(format->analysis, &dump.format.arch));
	vector_for_each(event, &capture->events.all) {
		dump.recorded |= (*event)->attr.sample_type;
		dump.has_ids |= attr_has(&(*event)->attr, ATTR_SAMPLE_ID_ALL);
	}
	for (uint32_t type = 0; type < RECORD_ATTR; type++)
		printer.record_types |= record_type_name(type) ? BIT(type) : 0;
	TRY(walk_printing(format->analysis,
			  &(struct walk){ walk->filter, walk->wants_chains, &dump,
					  sizeof(struct script_worker), script_finish_worker },
			  &printer));
	while ((untimed = script_next_untimed(&dump.format, UINT64_MAX))) {
		TRY(put_untimed(&format->output->text, &dump, untimed));
		TRY(output_drain(format->output));
	}
	return NULL;
}
