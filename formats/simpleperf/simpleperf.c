#include "formats/simpleperf/simpleperf.h"

#include "formats/perf/reading.h"
#include "formats/simpleperf/simpleperf_files.h"

/* Call-chain and unwinding-result records only log how the chains in the samples were made. */
enum {
	SIMPLEPERF_KERNEL_SYMBOLS = RECORD_SIMPLEPERF_FIRST,
	SIMPLEPERF_FILE,
	SIMPLEPERF_SYMBOL,
	SIMPLEPERF_SPLIT,
	SIMPLEPERF_SPLIT_END,
	SIMPLEPERF_EVENT_IDS,
	SIMPLEPERF_CALL_CHAIN,
	SIMPLEPERF_UNWINDING_RESULT,
	SIMPLEPERF_TRACING_DATA,
};

enum {
	FEATURE_FILES = 128,
	FEATURE_META_INFO = 129,
	FEATURE_FILES_2 = 132
};

struct reader {
	struct capture *capture;
	struct simpleperf *out;
	struct file_table files;
	struct buffer pieces; /* of a record that was too long for its header */
	bool is_damaged;
};

static struct pp_error *read_event_ids(struct event_list *events, struct cursor *body)
{
	for (uint64_t left = cursor_u64(body); left && !body->overrun; left--) {
		uint64_t index = cursor_u64(body), id = cursor_u64(body);

		body->overrun |= index >= events->all.count;
		if (!body->overrun && !event_by_id(events, id)) {
			TRY(vector_push(&events->all.items[index]->ids, id));
			TRY(hash_table_put(&events->by_id, id, events->all.items[index]));
		}
	}
	return NULL;
}

static struct pp_error *read_record(struct reader *reader, const struct record *record)
{
	struct cursor body = record_cursor(record);
	struct capture *capture = reader->capture;

	if (record->type == SIMPLEPERF_KERNEL_SYMBOLS)
		reader->out->kallsyms = cursor_bytes(&body, cursor_u32(&body));
	else if (record->type == SIMPLEPERF_TRACING_DATA || record->type == RECORD_TRACING_DATA)
		capture->features.raw[FEATURE_TRACING_DATA] =
			cursor_bytes(&body, cursor_u32(&body));
	else if (record->type == SIMPLEPERF_EVENT_IDS)
		TRY(read_event_ids(&capture->events, &body));
	else if (record->type == SIMPLEPERF_FILE)
		TRY(file_table_read_file_record(&reader->files, &body));
	else if (record->type == SIMPLEPERF_SYMBOL)
		TRY(file_table_read_symbol_record(&reader->files, &body));
	reader->is_damaged |= body.overrun;
	return NULL;
}

static struct pp_error *read_joined_record(struct reader *reader)
{
	struct record record = { .big_endian = reader->capture->big_endian };
	struct bytes whole = buffer_bytes(&reader->pieces);

	TRY(buffer_check(&reader->pieces));
	reader->pieces.size = 0;
	if (whole.size < RECORD_HEADER_SIZE) {
		reader->is_damaged = true;
		return NULL;
	}
	whole.data = arena_copy(&reader->out->arena, whole.data, whole.size);
	if (!whole.data)
		return error_no_memory();
	record.type = load_u32(whole.data, record.big_endian);
	record.body = bytes_from(whole, RECORD_HEADER_SIZE);
	return read_record(reader, &record);
}

static struct pp_error *read_records(struct reader *reader)
{
	vector_for_each(record, &reader->capture->vendor_records) {
		if (record->type == SIMPLEPERF_SPLIT)
			buffer_put(&reader->pieces, record->body.data, record->body.size);
		else if (record->type == SIMPLEPERF_SPLIT_END)
			TRY(read_joined_record(reader));
		else
			TRY(read_record(reader, record));
	}
	reader->is_damaged |= reader->pieces.size != 0;
	return NULL;
}

static uint64_t kind_key(uint64_t type, uint64_t config)
{
	return hash_u64(config) + type;
}

/* Lines of NAME,TYPE,CONFIG. The generic events keep the names that perf has for them. */
static struct pp_error *name_events(struct reader *reader, const char *list)
{
	cleanup(hash_table_deinit) struct hash_table names = { 0 };
	struct event_list *events = &reader->capture->events;
	auto_vector string_vector lines = { 0 }, parts = { 0 };
	uint64_t type, config;

	TRY(text_split(list, '\n', &reader->out->arena, &lines));
	vector_for_each(line, &lines) {
		parts.count = 0;
		TRY(text_split(*line, ',', &reader->out->arena, &parts));
		if (parts.count == 3 && text_to_u64(parts.items[1], 10, &type) &&
		    text_to_u64(parts.items[2], 10, &config) && type > EVENT_SOFTWARE &&
		    type != EVENT_HW_CACHE)
			TRY(hash_table_put(&names, kind_key(type, config), (void *)parts.items[0]));
	}
	vector_for_each(event, &events->all) {
		const struct perf_attr *attr = &(*event)->attr;
		const char *name = hash_table_get(&names, kind_key(attr->type, attr->config));

		if (name && !(*event)->has_recorded_name)
			TRY(event_set_name(events, *event, name));
	}
	return NULL;
}

/* Pairs of strings. */
static struct pp_error *read_meta_info(struct reader *reader)
{
	struct features *features = &reader->capture->features;
	struct cursor rest = cursor_over(features->raw[FEATURE_META_INFO], false);
	const char *event_types = "", *version = NULL;

	while (rest.left) {
		const char *key = cursor_string(&rest), *value = cursor_string(&rest);

		if (text_equal(key, "event_type_info"))
			event_types = value;
		else if (text_equal(key, "simpleperf_version"))
			version = value;
		else if (text_equal(key, "trace_offcpu"))
			reader->out->traces_off_cpu = text_equal(value, "true");
		else if (text_equal(key, "kernel_version") && *value && !features->release)
			features->release = value;
	}
	reader->is_damaged |= rest.overrun;
	if (version && !features->perf_version) {
		features->perf_version = arena_printf(&features->arena, "simpleperf %s", version);
		if (!features->perf_version)
			return error_no_memory();
	}
	return name_events(reader, event_types);
}

static struct pp_error *read_all(struct reader *reader, struct warnings *warnings)
{
	struct capture *capture = reader->capture;
	const struct bytes *features = capture->features.raw;
	bool had_tracing_data = features[FEATURE_TRACING_DATA].size;

	TRY(read_records(reader));
	TRY(read_meta_info(reader));
	if (!had_tracing_data)
		TRY(capture_read_tracepoints(capture, warnings));
	TRY(file_table_read_feature(&reader->files, features[FEATURE_FILES], false,
				    capture->big_endian));
	TRY(file_table_read_feature(&reader->files, features[FEATURE_FILES_2], true,
				    capture->big_endian));
	return file_table_place(&reader->files, capture, reader->out);
}

struct pp_error *simpleperf_read(struct capture *capture, struct warnings *warnings,
				 struct simpleperf *out)
{
	struct reader reader = { capture, out, .files.arena = &out->arena };
	struct pp_error *error = read_all(&reader, warnings);

	if (reader.is_damaged || reader.files.is_damaged)
		warn(warnings,
		     "%s: some of what simpleperf embedded in it is damaged, so symbols or event names may be missing; copy it again",
		     capture->name);
	file_table_deinit(&reader.files);
	buffer_deinit(&reader.pieces);
	return error;
}

void simpleperf_deinit(struct simpleperf *simpleperf)
{
	vector_for_each(file, &simpleperf->files)
		vector_deinit(&(*file)->symbols);
	vector_deinit(&simpleperf->files);
	arena_deinit(&simpleperf->arena);
}
