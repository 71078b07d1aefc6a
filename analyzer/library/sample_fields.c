#include "analyzer/library/sample_fields.h"

static const uint64_t *copy_elements(struct arena *arena, const struct trace_field *field,
				     struct bytes array, size_t count)
{
	uint64_t *elements = arena_array(arena, count + 1, sizeof(*elements));

	for (size_t i = 0; elements && i < count; i++)
		elements[i] = trace_field_element(field, array, i);
	return elements;
}

/* NULL if memory runs out. */
static struct postperf_field *publish(struct arena *arena, const struct trace_field *field,
				      struct trace_value value)
{
	static const enum postperf_field_type types[] = {
		[TRACE_ABSENT] = POSTPERF_FIELD_UNKNOWN,
		[TRACE_UNSIGNED] = POSTPERF_FIELD_UNSIGNED,
		[TRACE_SIGNED] = POSTPERF_FIELD_SIGNED,
		[TRACE_ADDRESS] = POSTPERF_FIELD_ADDRESS,
		[TRACE_TEXT] = POSTPERF_FIELD_TEXT,
		[TRACE_ARRAY] = POSTPERF_FIELD_UNSIGNED_ARRAY,
	};
	struct postperf_field out = { field->name, types[value.kind], value.number };

	if (value.kind == TRACE_TEXT) {
		out.text = arena_strndup(arena, (const char *)value.bytes.data, value.bytes.size);
		if (!out.text)
			return NULL;
	} else if (value.kind == TRACE_ARRAY) {
		out.type = field->is_signed ? POSTPERF_FIELD_SIGNED_ARRAY : out.type;
		out.length = trace_field_length(field, value.bytes);
		out.elements = copy_elements(arena, field, value.bytes, out.length);
		if (!out.elements)
			return NULL;
	}
	return arena_copy(arena, &out, sizeof(out));
}

struct pp_error *sample_fields_publish(struct field_store *store, const struct analysis *analysis,
				       const struct sample *sample, struct postperf_sample *out)
{
	const struct tracepoint *tracepoint = sample_tracepoint(analysis, sample);
	struct trace_record record = sample_trace_record(sample);
	const struct postperf_field **fields;

	if (!tracepoint)
		return NULL;
	arena_clear(&store->arena);
	store->text.size = 0;
	TRY(sample_put_trace(analysis, sample, &store->text));
	out->trace = buffer_string(&store->text);
	out->fields = fields =
		arena_array(&store->arena, tracepoint->format.field_count + 1, sizeof(void *));
	if (!fields)
		return error_no_memory();
	for (size_t i = 0; i < tracepoint->format.field_count; i++) {
		const struct trace_field *field = &tracepoint->format.fields[i];

		if (!trace_field_is_own(field))
			continue;
		fields[out->field_count] =
			publish(&store->arena, field,
				trace_printer_read(analysis->trace_printer, field, &record));
		if (!fields[out->field_count++])
			return error_no_memory();
	}
	return buffer_check(&store->text);
}

void field_store_deinit(struct field_store *store)
{
	arena_deinit(&store->arena);
	buffer_deinit(&store->text);
}
