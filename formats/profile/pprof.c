#include "formats/profile/pprof.h"

#define ZLIB_CONST
#include <zlib.h>

#include "formats/profile/numbering.h"
#include "formats/profile/protobuf.h"

#define PIECE_SIZE 65536
#define GZIP_WINDOW_BITS (15 + 16)

/* The field numbers of profile.proto. Its ids are our indexes plus one. */
/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_DURATION = 10, PROFILE_PERIOD_TYPE, PROFILE_PERIOD, PROFILE_COMMENT,
       PROFILE_DEFAULT_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE, MAPPING_BUILD_ID,
       MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_START_LINE };
/* clang-format on */

struct writer {
	const struct stack_set *set;
	struct output *output;
	struct buffer profile, message, inner; /* each is nested in the one before */
	struct buffer text;
	struct string_numbering strings;
	z_stream gzip;
};

static struct pp_error *put_string(struct writer *writer, struct buffer *out, unsigned int field,
				   const char *text)
{
	uint32_t index;

	TRY(string_numbering_add(&writer->strings, text, &index));
	protobuf_put_number(out, field, index);
	return NULL;
}

static struct pp_error *compress_profile(struct writer *writer, int flush)
{
	struct buffer *out = &writer->output->text;
	z_stream *gzip = &writer->gzip;

	TRY(buffer_check(&writer->profile));
	gzip->next_in = (const Bytef *)writer->profile.data;
	gzip->avail_in = (uInt)writer->profile.size;
	do {
		if (!buffer_reserve(out, PIECE_SIZE))
			return error_no_memory();
		gzip->next_out = (Bytef *)out->data + out->size;
		gzip->avail_out = PIECE_SIZE;
		deflate(gzip, flush);
		out->size += PIECE_SIZE - gzip->avail_out;
	} while (!gzip->avail_out);
	writer->profile.size = 0;
	return output_drain(writer->output);
}

static struct pp_error *end_message(struct writer *writer, unsigned int field)
{
	protobuf_put_nested(&writer->profile, field, &writer->message);
	return writer->profile.size < PIECE_SIZE ? NULL : compress_profile(writer, Z_NO_FLUSH);
}

static const char *type_name(struct writer *writer, const struct stack_event *event, bool of_period)
{
	if (of_period && !event->field)
		return event->name;
	if (writer->set->events.count == 1)
		return of_period ? event->field : "samples";
	writer->text.size = 0;
	buffer_printf(&writer->text, "%s_%s", event->name, of_period ? event->field : "samples");
	return buffer_string(&writer->text);
}

static struct pp_error *put_type(struct writer *writer, unsigned int field,
				 const struct stack_event *event, bool of_period)
{
	TRY(put_string(writer, &writer->message, TYPE_NAME, type_name(writer, event, of_period)));
	TRY(put_string(writer, &writer->message, TYPE_UNIT,
		       of_period && event->counts_time ? "nanoseconds" : "count"));
	return end_message(writer, field);
}

static struct pp_error *put_comment(struct writer *writer, const char *label, const char *text)
{
	if (!text)
		return NULL;
	writer->text.size = 0;
	buffer_printf(&writer->text, "%s: %s", label, text);
	return put_string(writer, &writer->profile, PROFILE_COMMENT, buffer_string(&writer->text));
}

static struct pp_error *put_description(struct writer *writer, bool shows_period)
{
	const struct stack_set *set = writer->set;
	const struct stack_event *first = set->events.items;

	vector_for_each(event, &set->events) {
		TRY(put_type(writer, PROFILE_SAMPLE_TYPE, event, false));
		TRY(put_type(writer, PROFILE_SAMPLE_TYPE, event, true));
	}
	if (first) {
		TRY(put_type(writer, PROFILE_PERIOD_TYPE, first, true));
		protobuf_put_number(&writer->profile, PROFILE_PERIOD,
				    first->period / MAX(first->samples, 1));
		TRY(put_string(writer, &writer->profile, PROFILE_DEFAULT_TYPE,
			       type_name(writer, first, shows_period)));
	}
	protobuf_put_number(&writer->profile, PROFILE_DURATION, set->last_time - set->first_time);
	TRY(put_comment(writer, "Host", set->host));
	TRY(put_comment(writer, "Kernel", set->release));
	return put_comment(writer, "Architecture", set->arch);
}

static struct pp_error *put_label(struct writer *writer, const char *key, const char *text)
{
	TRY(put_string(writer, &writer->inner, LABEL_KEY, key));
	TRY(put_string(writer, &writer->inner, LABEL_TEXT, text));
	protobuf_put_nested(&writer->message, SAMPLE_LABEL, &writer->inner);
	return NULL;
}

/* As text, because pprof drops a numeric label of 0, and scales the others as quantities. */
static struct pp_error *put_id_label(struct writer *writer, const char *key, int32_t id)
{
	if (id < 0)
		return NULL;
	writer->text.size = 0;
	buffer_put_decimal(&writer->text, (uint64_t)id, 0, ' ');
	return put_label(writer, key, buffer_string(&writer->text));
}

static struct pp_error *put_sample(void *context, const struct stack_sample *sample)
{
	struct writer *writer = context;
	const struct stack_path *path = &writer->set->paths.items[sample->path];
	const struct stack_task *task = &writer->set->tasks.items[sample->task];

	for (size_t i = 0; i < path->depth; i++)
		buffer_put_uleb128(&writer->inner, (uint64_t)path->locations[i] + 1);
	protobuf_put_nested(&writer->message, SAMPLE_LOCATIONS, &writer->inner);
	for (size_t i = 0; i < writer->set->events.count; i++) {
		buffer_put_uleb128(&writer->inner, i == sample->event ? sample->count : 0);
		buffer_put_uleb128(&writer->inner, i == sample->event ? sample->period : 0);
	}
	protobuf_put_nested(&writer->message, SAMPLE_VALUES, &writer->inner);
	TRY(put_label(writer, "comm", task->comm));
	TRY(put_id_label(writer, "pid", task->pid));
	TRY(put_id_label(writer, "tid", task->tid));
	TRY(put_id_label(writer, "cpu", (int32_t)sample->cpu));
	return end_message(writer, PROFILE_SAMPLE);
}

static struct pp_error *put_mapping(struct writer *writer, size_t index)
{
	const struct stack_mapping *mapping = &writer->set->mappings.items[index];
	struct buffer *out = &writer->message;

	protobuf_put_number(out, MAPPING_ID, index + 1);
	protobuf_put_number(out, MAPPING_START, mapping->start);
	protobuf_put_number(out, MAPPING_LIMIT, mapping->limit);
	protobuf_put_number(out, MAPPING_OFFSET, mapping->file_offset);
	TRY(put_string(writer, out, MAPPING_FILE, mapping->path));
	TRY(put_string(writer, out, MAPPING_BUILD_ID, build_id_text(&mapping->build_id).hex));
	/* Also where nothing is named, or pprof would take names from the reader's own files. */
	protobuf_put_number(out, MAPPING_HAS_FUNCTIONS, true);
	protobuf_put_number(out, MAPPING_HAS_FILES, mapping->has_lines);
	protobuf_put_number(out, MAPPING_HAS_LINES, mapping->has_lines);
	protobuf_put_number(out, MAPPING_HAS_INLINES, mapping->has_lines);
	return end_message(writer, PROFILE_MAPPING);
}

static struct pp_error *put_location(struct writer *writer, size_t index)
{
	const struct stack_location *location = &writer->set->locations.items[index];

	protobuf_put_number(&writer->message, LOCATION_ID, index + 1);
	if (location->mapping != NO_INDEX)
		protobuf_put_number(&writer->message, LOCATION_MAPPING,
				    (uint64_t)location->mapping + 1);
	protobuf_put_number(&writer->message, LOCATION_ADDRESS, location->address);
	for (size_t i = 0; i < location->line_count; i++) {
		protobuf_put_number(&writer->inner, LINE_FUNCTION,
				    (uint64_t)location->lines[i].function + 1);
		protobuf_put_number(&writer->inner, LINE_NUMBER, location->lines[i].line);
		protobuf_put_nested(&writer->message, LOCATION_LINE, &writer->inner);
	}
	return end_message(writer, PROFILE_LOCATION);
}

static struct pp_error *put_function(struct writer *writer, size_t index)
{
	const struct stack_function *function = &writer->set->functions.items[index];
	struct buffer *out = &writer->message;

	protobuf_put_number(out, FUNCTION_ID, index + 1);
	TRY(put_string(writer, out, FUNCTION_NAME, function->name));
	TRY(put_string(writer, out, FUNCTION_SYSTEM_NAME, function->linkage_name));
	TRY(put_string(writer, out, FUNCTION_FILE, function->file));
	protobuf_put_number(out, FUNCTION_START_LINE, function->start_line);
	return end_message(writer, PROFILE_FUNCTION);
}

static struct pp_error *put_profile(struct writer *writer, bool shows_period)
{
	const struct stack_set *set = writer->set;
	uint32_t empty;

	TRY(string_numbering_add(&writer->strings, "", &empty));
	TRY(put_description(writer, shows_period));
	TRY(stack_set_each_sample(set, put_sample, writer));
	for (size_t i = 0; i < set->mappings.count; i++)
		TRY(put_mapping(writer, i));
	for (size_t i = 0; i < set->locations.count; i++)
		TRY(put_location(writer, i));
	for (size_t i = 0; i < set->functions.count; i++)
		TRY(put_function(writer, i));
	vector_for_each(text, &writer->strings.texts) {
		buffer_puts(&writer->message, *text);
		TRY(end_message(writer, PROFILE_STRING));
	}
	return buffer_check(&writer->text) ?: compress_profile(writer, Z_FINISH);
}

struct pp_error *pprof_write(const struct stack_set *set, bool shows_period, struct output *output)
{
	struct writer writer = { set, output };
	struct pp_error *error;

	if (set->events.count > PPROF_MOST_EVENTS)
		return error_new(
			PP_ELIMIT,
			"%zu events have samples, and a pprof profile takes %d; choose some with -e",
			set->events.count, PPROF_MOST_EVENTS);
	if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return error_no_memory();
	error = put_profile(&writer, shows_period);
	deflateEnd(&writer.gzip);
	buffer_deinit(&writer.profile);
	buffer_deinit(&writer.message);
	buffer_deinit(&writer.inner);
	buffer_deinit(&writer.text);
	string_numbering_deinit(&writer.strings);
	return error;
}
