#include "analyzer/profile/field_keys.h"

#include "analyzer/walk/sample.h"

struct field_key {
	struct sort_key key;
	const struct analysis *analysis;
	struct named_field field;
};

/* One name may have another type in each event, so a value's text starts with a byte for its kind.
 */
static void put_field(struct buffer *out, struct key_value value)
{
	buffer_puts(out, value.text + 1);
}

static void put_field_json(struct json *json, const char *name, struct key_value value)
{
	if (value.text[0] == TRACE_UNSIGNED)
		json_uint(json, name, value.number);
	else if (value.text[0] == TRACE_SIGNED)
		json_int(json, name, (int64_t)value.number);
	else if (value.text[0] == TRACE_ADDRESS)
		json_address(json, name, value.number);
	else
		json_string(json, name, value.text + 1);
}

static const struct key_format as_field = { put_field, put_field_json, true };

static struct pp_error *get_field(const struct sort_key *key, const struct sample *sample,
				  struct key_value *out, struct buffer *text)
{
	const struct field_key *self = key->context;
	const struct perf_event *event = sample->raw->event;
	const struct trace_field *field = field_in_event(&self->field, event);
	struct trace_printer *printer = self->analysis->trace_printer;
	struct trace_record record = sample_trace_record(sample);
	struct trace_value value = trace_printer_read(printer, field, &record);
	size_t start = text->size + 1;

	out->is_absent = value.kind == TRACE_ABSENT;
	if (out->is_absent)
		return NULL;
	buffer_putc(text, (char)value.kind);
	if (trace_is_number(value.kind) && !field->is_word)
		TRY(trace_printer_spell(printer, capture_tracepoint(self->analysis->capture, event),
					field, &record, text));
	if (field->is_word && value.bytes.size > 2 && value.bytes.data[1] == 'x')
		buffer_put(text, value.bytes.data, value.bytes.size);
	TRY(buffer_check(text));
	out->number = value.number;
	if (text->size == start) {
		trace_value_put(text, field, value);
	} else if (!strchr("0(", text->data[start])) {
		/* Several numbers may have one name. */
		text->data[start - 1] = TRACE_TEXT;
		out->number = 0;
	}
	return trace_names_check(self->analysis->trace_names);
}

static struct pp_error *get_trace(const struct sort_key *key, const struct sample *sample,
				  struct key_value *out, struct buffer *text)
{
	const struct analysis *analysis = key->context;

	out->is_absent = !sample_tracepoint(analysis, sample);
	return sample_put_trace(analysis, sample, text);
}

static bool is_fixed_name(const char *name)
{
	for (size_t i = 0; sort_key_name(i); i++) {
		if (text_equal(sort_key_name(i), name))
			return true;
	}
	return text_equal(name, "sym");
}

/* NULL if none of the @events has the field. */
static struct pp_error *field_key_create(const struct analysis *analysis,
					 struct event_subset events, const char *name,
					 struct arena *arena, const struct sort_key **out)
{
	struct field_key *made = arena_new(arena, struct field_key);

	if (!made)
		return error_no_memory();
	*made = (struct field_key){
		{ name, name, &as_field, .of_sample = get_field, .context = made }, analysis
	};
	TRY(event_fields_find(events, name, arena, &made->field));
	*out = made->field.is_found ? &made->key : NULL;
	return NULL;
}

struct pp_error *sort_key_choose(const struct analysis *analysis, struct event_subset events,
				 const char *name, struct arena *arena, const struct sort_key **out)
{
	const struct sort_key trace = { "trace", "Trace output", &key_as_text,
					.of_sample = get_trace, .context = analysis };
	struct pp_error *error;

	if (is_fixed_name(name)) {
		TRY(sort_key_find(name, out));
		return text_equal((*out)->name, "cgroup") ?
			       capture_require_cgroups(analysis->capture, "--sort cgroup") :
			       NULL;
	}
	if (text_equal(name, trace.name)) {
		*out = arena_copy(arena, &trace, sizeof(trace));
		return *out ? NULL : error_no_memory();
	}
	TRY(field_key_create(analysis, events, name, arena, out));
	error = *out ? NULL : sort_key_find(name, out);
	return error && events.capture->tracepoints.all.count ? error_with_fields(error, events) :
								error;
}
