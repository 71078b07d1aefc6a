/* A capture's header, whether it stands at the start of a file or arrives as records in a pipe. */
#include "formats/perf/reading.h"
#include "formats/perf/stat_records.h"

#define PIPE_HEADER_SIZE 16
#define FEATURELESS_HEADER_SIZE 72
#define SECTION_SIZE 16
#define EVENT_TYPE_SIZE 72
/* Before Linux 3.4. It reads the same in both byte orders. */
#define OLD_MAGIC "PERFFILE"

static struct file_range cursor_section(struct cursor *cursor)
{
	struct file_range section;

	section.offset = cursor_u64(cursor);
	section.size = cursor_u64(cursor);
	return section;
}

bool is_capture(struct bytes contents)
{
	return bytes_start_with(contents, "PERFILE2", 8) ||
	       bytes_start_with(contents, "2ELIFREP", 8) ||
	       bytes_start_with(contents, OLD_MAGIC, 8);
}

static struct pp_error *damaged(const char *part)
{
	return error_new(
		PP_ECORRUPT,
		"its %s is damaged or cut short, so no sample can be read; copy the file again",
		part);
}

struct pp_error *capture_keep_range(struct capture *capture, const struct blob *file,
				    struct file_range range, struct bytes *out)
{
	uint64_t size = blob_full_size(file);
	struct blob window;

	*out = (struct bytes){ 0 };
	if (range.offset > size || range.size > size - range.offset)
		return NULL;
	TRY(vector_reserve(&capture->spools, capture->spools.count + 1));
	TRY(blob_map_window(file, range.offset, range.size, &window, out));
	if (!window.is_borrowed)
		capture->spools.items[capture->spools.count++] = window;
	return NULL;
}

/* As much of @range as @file has. */
static struct file_range clip(const struct blob *file, struct file_range range)
{
	uint64_t size = blob_full_size(file), offset = MIN(range.offset, size);

	return (struct file_range){ offset, MIN(range.size, size - offset) };
}

static struct pp_error *read_events(struct capture *capture, const struct blob *file,
				    struct file_range table, uint64_t entry_size)
{
	struct bytes entries;
	uint64_t id_bytes = 0;

	TRY(capture_keep_range(capture, file, table, &entries));
	if (entry_size < SMALLEST_ATTR + SECTION_SIZE || entries.size < entry_size)
		return damaged("table of events");
	for (; entries.size >= entry_size; entries = bytes_from(entries, entry_size)) {
		struct cursor cursor = cursor_over(bytes_from(entries, entry_size - SECTION_SIZE),
						   capture->big_endian);
		struct perf_attr attr;
		struct bytes ids;

		TRY(capture_keep_range(capture, file, cursor_section(&cursor), &ids));
		id_bytes += ids.size; /* the lists cannot overlap */
		if (!attr_parse(bytes_slice(entries, 0, entry_size), capture->big_endian, &attr) ||
		    id_bytes > blob_full_size(file))
			return damaged("table of events");
		TRY(event_list_add(&capture->events, &attr, ids, capture->big_endian));
	}
	return NULL;
}

/* How recorders before 3.12 named tracepoints. */
static struct pp_error *read_event_type(struct capture *capture, struct bytes entry)
{
	struct cursor cursor = cursor_over(entry, capture->big_endian);
	uint64_t config = cursor_u64(&cursor);
	const char *name = cursor_string(&cursor);

	vector_for_each(event, &capture->events.all) {
		if ((*event)->attr.type == EVENT_TRACEPOINT && (*event)->attr.config == config &&
		    !(*event)->has_recorded_name)
			TRY(event_set_name(&capture->events, *event, name));
	}
	return NULL;
}

static struct pp_error *read_feature(struct capture *capture, unsigned int bit,
				     struct bytes contents, struct warnings *warnings)
{
	struct pp_error *error = features_read(&capture->features, bit, contents,
					       capture->big_endian, &capture->events);

	if (!error || error->code != PP_ECORRUPT)
		return error;
	warn(warnings, "%s: %s, so what it held may be missing; the samples are not affected",
	     capture->name, error->message);
	error_free(error);
	return NULL;
}

/* The bitmap is an array of longs, so a 32-bit big-endian recorder has its halves exchanged. */
static void read_feature_bits(struct cursor *cursor, bool is_old, uint64_t bits[FEATURE_BITS / 64])
{
	const uint64_t always_written =
		BIT(FEATURE_HOSTNAME) | BIT(FEATURE_OSRELEASE) | BIT(FEATURE_ARCH);
	bool exchanged;

	for (size_t i = 0; i < FEATURE_BITS / 64; i++)
		bits[i] = cursor_u64(cursor);
	/* The oldest recorders wrote only tracing data and build ids. */
	exchanged = cursor->big_endian && !(bits[0] & always_written) &&
		    (is_old ? !(uint32_t)bits[0] : bits[0] >> 32 & always_written);
	for (size_t i = 0; exchanged && i < FEATURE_BITS / 64; i++)
		bits[i] = bits[i] << 32 | bits[i] >> 32;
}

static struct pp_error *read_features(struct capture *capture, const struct blob *file,
				      struct cursor *header, struct warnings *warnings)
{
	struct file_range after_data = { capture->data_offset + capture->data_size,
					 (uint64_t)FEATURE_BITS * SECTION_SIZE };
	uint64_t bits[FEATURE_BITS / 64], beyond_end = 0;
	bool last_is_lost = false;
	struct bytes contents;
	struct cursor table;

	TRY(capture_keep_range(capture, file, clip(file, after_data), &contents));
	table = cursor_over(contents, capture->big_endian);
	read_feature_bits(header, bytes_start_with(file->bytes, OLD_MAGIC, 8), bits);
	for (unsigned int bit = 0; bit < FEATURE_BITS; bit++) {
		if (!(bits[bit / 64] >> bit % 64 & 1))
			continue;
		TRY(capture_keep_range(capture, file, cursor_section(&table), &contents));
		last_is_lost = table.overrun || !contents.data;
		if (!last_is_lost)
			TRY(read_feature(capture, bit, contents, warnings));
		else if (bit < 64)
			beyond_end |= BIT(bit);
	}
	capture->damage.cut |= last_is_lost;
	for (unsigned int bit = 0; !last_is_lost && bit < 64; bit++) {
		if (beyond_end >> bit & 1)
			warn(warnings,
			     "%s: its %s feature is damaged, so what it held is missing; the samples are not affected",
			     capture->name, feature_name(bit) ?: "newest");
	}
	return NULL;
}

/* With no samples at all, the table of features follows the header at once. */
static bool starts_with_record(const struct capture *capture, struct bytes stream,
			       uint64_t file_size)
{
	struct record record;

	return stream.size < RECORD_HEADER_SIZE ||
	       (record_frame(stream, capture->big_endian, &record) ? record.type : 0) ||
	       load_u64(stream.data, capture->big_endian) > file_size;
}

struct pp_error *header_read(struct capture *capture, const struct blob *whole,
			     struct warnings *warnings, struct file_range *records)
{
	struct bytes file = whole->bytes;
	bool is_old = bytes_start_with(file, OLD_MAGIC, 8);
	struct file_range attrs, data, event_types;
	uint64_t header_size, attr_size;
	struct cursor cursor;
	struct bytes types, start;

	cursor = cursor_over(bytes_from(file, 8), false);
	capture->big_endian = is_old ? cursor_u64(&cursor) > UINT32_MAX : file.data[0] == '2';
	cursor = cursor_over(bytes_from(file, 8), capture->big_endian);
	header_size = cursor_u64(&cursor);
	capture->is_pipe = header_size == PIPE_HEADER_SIZE;
	*records = clip(whole, (struct file_range){ PIPE_HEADER_SIZE, UINT64_MAX });
	if (capture->is_pipe)
		return NULL;
	attr_size = cursor_u64(&cursor);
	attrs = cursor_section(&cursor);
	data = cursor_section(&cursor);
	event_types = cursor_section(&cursor);
	if (cursor.overrun || header_size < FEATURELESS_HEADER_SIZE)
		return damaged("header");
	TRY(read_events(capture, whole, attrs, attr_size));
	event_types.size = MIN(event_types.size, EVENT_TYPE_SIZE * capture->events.all.count);
	TRY(capture_keep_range(capture, whole, event_types, &types));
	for (; types.size >= EVENT_TYPE_SIZE; types = bytes_from(types, EVENT_TYPE_SIZE))
		TRY(read_event_type(capture, bytes_slice(types, 0, EVENT_TYPE_SIZE)));
	capture->data_offset = data.offset;
	capture->data_size = data.size;
	*records = clip(whole, (struct file_range){ data.offset, UINT64_MAX });
	TRY(capture_keep_range(capture, whole,
			       clip(whole, (struct file_range){ data.offset, UINT16_MAX }),
			       &start));
	if (!data.size && starts_with_record(capture, start, blob_full_size(whole))) {
		capture->damage.unfinished = true;
		return NULL;
	}
	if (data.size > records->size) {
		capture->damage.cut = true;
		capture->damage.missing_bytes = data.size - records->size;
		return NULL;
	}
	records->size = data.size;
	return header_size > FEATURELESS_HEADER_SIZE ?
		       read_features(capture, whole, &cursor, warnings) :
		       NULL;
}

static struct pp_error *read_attr_record(struct capture *capture, const struct record *record)
{
	struct perf_attr attr;

	if (!attr_parse(record->body, record->big_endian, &attr))
		return NULL;
	return event_list_add(&capture->events, &attr, bytes_from(record->body, attr.size),
			      record->big_endian);
}

static struct pp_error *read_event_update(struct capture *capture, const struct record *record)
{
	struct event_update_body update;
	struct perf_event *event;

	if (!decode_event_update(record, &update) || update.kind != UPDATE_NAME)
		return NULL;
	event = event_by_id(&capture->events, update.id);
	return event ? event_set_name(&capture->events, event, update.text) : NULL;
}

struct pp_error *header_read_record(struct capture *capture, const struct record *record,
				    struct bytes payload, struct warnings *warnings)
{
	struct cursor cursor = record_cursor(record);
	struct build_id_body entry;
	uint64_t bit;

	switch (record->type) {
	case RECORD_ATTR:
		return capture->is_pipe ? read_attr_record(capture, record) : NULL;
	case RECORD_EVENT_TYPE:
		return read_event_type(capture, record->body);
	case RECORD_EVENT_UPDATE:
		return read_event_update(capture, record);
	case RECORD_BUILD_ID:
		return decode_build_id(record, &entry) ?
			       vector_push(&capture->features.build_ids, entry) :
			       NULL;
	case RECORD_TRACING_DATA: /* simpleperf puts the data inside the record */
		return read_feature(capture, FEATURE_TRACING_DATA,
				    payload.size ? payload :
						   cursor_bytes(&cursor, cursor_u32(&cursor)),
				    warnings);
	case RECORD_FEATURE:
		bit = cursor_u64(&cursor);
		if (!bit || bit >= FEATURE_BITS || capture->features.raw[bit].size)
			return NULL;
		return read_feature(capture, (unsigned int)bit, cursor_rest(&cursor), warnings);
	default:
		return NULL;
	}
}

/* The record type less the feature's bit. */
#define EARLY_FEATURE_BASE 66

bool header_is_early_feature(const struct capture *capture, const struct record *record)
{
	uint32_t bit = record->type - EARLY_FEATURE_BASE;

	return capture->is_pipe && !capture->events.all.count && bit >= FEATURE_HOSTNAME &&
	       bit < FEATURE_BRANCH_STACK &&
	       (bit == FEATURE_HOSTNAME || capture->has_early_features);
}

struct pp_error *header_read_early_feature(struct capture *capture, const struct record *record,
					   struct warnings *warnings)
{
	capture->has_early_features = true;
	capture->totals.by_type[RECORD_FEATURE]++;
	return read_feature(capture, record->type - EARLY_FEATURE_BASE, record->body, warnings);
}
