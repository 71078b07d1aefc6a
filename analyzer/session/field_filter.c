#include "analyzer/session/field_filter.h"

#include "analyzer/session/analysis.h"
#include "formats/tracepoint/trace_filter.h"

/* What the kernel lets a filter ask of any event, unless that has a field of the name. */
enum generic {
	GENERIC_COMM,
	GENERIC_CPU,
	GENERIC_PID
};

static const struct generic_field {
	struct trace_field field;
	enum generic which;
} generic_fields[] = {
	{ { "comm", "char", .kind = TRACE_TEXT }, GENERIC_COMM },
	{ { "COMM", "char", .kind = TRACE_TEXT }, GENERIC_COMM },
	{ { "common_comm", "char", .kind = TRACE_TEXT }, GENERIC_COMM },
	{ { "cpu", "int", .size = 4, TRACE_SIGNED }, GENERIC_CPU },
	{ { "CPU", "int", .size = 4, TRACE_SIGNED }, GENERIC_CPU },
	{ { "common_cpu", "int", .size = 4, TRACE_SIGNED }, GENERIC_CPU },
	{ { "common_pid", "int", .size = 4, TRACE_SIGNED }, GENERIC_PID },
};

struct binding {
	struct named_field own;
	const struct generic_field *generic; /* for the other events; or NULL */
};

struct field_filter {
	struct trace_filter conditions;
	struct binding *bindings; /* one for each comparison */
	struct named_field weight;
	bool weighs_samples, weighs_latency;
	struct arena arena;
};

static struct pp_error *bind(struct field_filter *filter, struct event_subset events,
			     struct comparison *comparison, struct binding *out)
{
	const char *misfit = NULL;
	bool fits = false;

	TRY(event_fields_find(events, comparison->field, &filter->arena, &out->own));
	/* In EVENT.function, the suffix is the field. */
	if (!out->own.is_found && comparison->is_by_function) {
		const char *whole = arena_printf(&filter->arena, "%s.function", comparison->field);

		TRY(whole ? event_fields_find(events, whole, &filter->arena, &out->own) :
			    error_no_memory());
		comparison->is_by_function = !out->own.is_found;
	}
	for (size_t i = 0; i < ARRAY_SIZE(generic_fields); i++) {
		if (!text_equal(generic_fields[i].field.name, comparison->field))
			continue;
		misfit = comparison_misfit(comparison, &generic_fields[i].field);
		out->generic = misfit ? NULL : &generic_fields[i];
	}
	for (size_t i = 0; i < out->own.event_count; i++) {
		const struct trace_field *field = out->own.fields[i];
		const char *why = field ? comparison_misfit(comparison, field) : NULL;

		fits |= field && !why;
		misfit = why ?: misfit;
		out->own.fields[i] = why ? NULL : field;
	}
	if (fits || out->generic)
		return NULL;
	return misfit ? error_new(PP_EUSAGE, "%s %s", comparison->field, misfit) :
			error_new(PP_EUSAGE, "no event has a field '%s'", comparison->field);
}

static struct pp_error *read_conditions(struct field_filter *filter, const string_vector *texts,
					struct event_subset events)
{
	struct trace_filter *conditions = &filter->conditions;

	vector_for_each(text, texts)
		TRY(trace_filter_add(conditions, *text));
	filter->bindings = arena_array(&filter->arena, conditions->comparisons.count + 1,
				       sizeof(*filter->bindings));
	if (!filter->bindings)
		return error_no_memory();
	for (size_t i = 0; i < conditions->comparisons.count; i++)
		TRY(bind(filter, events, &conditions->comparisons.items[i], &filter->bindings[i]));
	return NULL;
}

static struct pp_error *read_weight(struct field_filter *filter, const char *name,
				    struct event_subset events)
{
	struct named_field *weight = &filter->weight;
	bool has_number = false;

	TRY(event_fields_find(events, name, &filter->arena, weight));
	filter->weighs_latency =
		!weight->is_found && text_equal(name, LATENCY_WEIGHT) &&
		capture_any_event_has(events.capture,
				      SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC);
	if (filter->weighs_latency)
		return NULL;
	if (!weight->is_found)
		return error_new(
			PP_EUSAGE,
			"--weight takes samples, period, a field or, in a capture of perf mem record, latency; not '%s'",
			name);
	for (size_t i = 0; i < weight->event_count; i++) {
		const struct trace_field *field = weight->fields[i];

		if (field && (field->is_word || field->kind == TRACE_SIGNED ||
			      field->kind == TRACE_UNSIGNED))
			has_number = true;
		else
			weight->fields[i] = NULL;
	}
	return has_number ? NULL :
			    error_new(PP_EUSAGE, "--weight: the field %s is not a quantity", name);
}

struct pp_error *field_filter_create(const struct filter_options *options,
				     struct event_subset events, struct field_filter **out)
{
	bool weighs_samples = options->weight && text_equal(options->weight, "samples");
	struct pp_error *error;

	*out = NULL;
	if (!options->conditions.count && !weighs_samples && !weight_field(options))
		return NULL;
	*out = calloc(1, sizeof(**out));
	if (!*out)
		return error_no_memory();
	(*out)->weighs_samples = weighs_samples;
	error = read_conditions(*out, &options->conditions, events);
	if (error)
		error = error_wrap(error, "--filter");
	else if (weight_field(options))
		error = read_weight(*out, options->weight, events);
	if (!error)
		return NULL;
	field_filter_destroy(take(*out));
	return error_with_fields(error, events);
}

void field_filter_destroy(struct field_filter *filter)
{
	if (!filter)
		return;
	trace_filter_deinit(&filter->conditions);
	arena_deinit(&filter->arena);
	free(filter);
}

struct trial {
	const struct field_filter *filter;
	const struct analysis *analysis;
	const struct perf_sample *sample;
	const struct task *task;
	struct trace_record record;
};

static struct trace_value text_value(const char *text)
{
	return (struct trace_value){ TRACE_TEXT, 0, { (const uint8_t *)text, strlen(text) } };
}

static struct trace_value generic_value(const struct trial *trial, enum generic which)
{
	if (which == GENERIC_COMM)
		return text_value(trial->task->comm);
	if (which == GENERIC_PID)
		return (struct trace_value){ TRACE_SIGNED, (uint64_t)trial->task->tid };
	return (struct trace_value){ trial->sample->cpu == NO_CPU ? TRACE_ABSENT : TRACE_SIGNED,
				     trial->sample->cpu };
}

static struct trace_value function_around(const struct trial *trial, struct trace_value address)
{
	struct trace_target target = trace_names_target(trial->analysis->trace_names);
	const char *name = NULL;
	uint64_t offset;

	/* A saved text has the name already, as in vfs_read+0x1c/0x90. */
	if (address.kind == TRACE_TEXT) {
		const uint8_t *plus = memchr(address.bytes.data, '+', address.bytes.size);

		address.bytes.size =
			plus ? (size_t)(plus - address.bytes.data) : address.bytes.size;
		return address;
	}
	if (trace_is_number(address.kind))
		name = target.symbol(target.context, address.number, trial->record.time, &offset);
	return name ? text_value(name) : (struct trace_value){ TRACE_ABSENT };
}

static enum truth judge(void *context, size_t index)
{
	const struct trial *trial = context;
	const struct comparison *comparison = &trial->filter->conditions.comparisons.items[index];
	const struct binding *binding = &trial->filter->bindings[index];
	const struct trace_field *field = field_in_event(&binding->own, trial->sample->event);
	struct trace_value value = trace_field_read(field, trial->record.raw);

	if (!field && binding->generic) {
		field = &binding->generic->field;
		value = generic_value(trial, binding->generic->which);
	} else if (comparison->is_by_function) {
		value = function_around(trial, value);
	} else if (value.kind == TRACE_ADDRESS && !comparison->is_number) {
		value = trace_printer_read(trial->analysis->trace_printer, field, &trial->record);
	}
	return comparison_judge(comparison, field, value,
				trial->analysis->capture->tracepoints.long_size == 4 ? 4 : 8);
}

bool field_filter_admits(const struct field_filter *filter, const struct analysis *analysis,
			 const struct perf_sample *sample, const struct task *task, uint64_t clock,
			 uint64_t *period)
{
	struct trial trial = {
		filter, analysis, sample, task, { sample_rare_fields(sample)->raw, clock }
	};
	struct trace_value weight;

	if (!trace_filter_holds(&filter->conditions, judge, &trial))
		return false;
	if (filter->weighs_samples)
		*period = 1;
	/* Most processors give a store no latency, and it should still count. */
	if (filter->weighs_latency)
		*period = sample_rare_fields(sample)->weight ?: 1;
	if (!filter->weight.is_found)
		return true;
	weight = trace_field_read(field_in_event(&filter->weight, sample->event), trial.record.raw);
	/* A negative count is an error's code. */
	*period = weight.kind == TRACE_SIGNED && (int64_t)weight.number < 0 ? 0 : weight.number;
	return trace_is_number(weight.kind);
}
