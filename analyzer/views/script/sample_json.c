#include "analyzer/views/script/sample_json.h"

#include "analyzer/profile/frame_labels.h"
#include "analyzer/views/script/script_text.h"
#include "formats/base/json.h"
#include "formats/perf/data_source.h"

struct writer {
	const struct sample_json_options *options;
	struct script_format script;
	struct buffer opening; /* what every line starts with */
};

/* The JSON of a frame is composed once, and copied from then on. */
struct frame_json {
	struct bytes as_leaf, in_stack;
};

struct worker {
	struct script_worker script;
	struct hash_table frames;
	struct buffer text;
};

static void put_name(struct json *json, const struct frame *frame)
{
	json_string(json, "symbol", frame->function ? frame->function->name : NULL);
	json_string(json, "dso", frame->place.object ? frame->place.object->name : NULL);
}

static void put_file_offset(struct json *json, const struct frame *frame)
{
	uint64_t offset;

	if (frame_file_offset(frame, &offset))
		json_address(json, "dsoff", offset);
	else
		json_null(json, "dsoff");
}

static void put_level(struct json *json, const struct writer *writer, const struct frame *frame,
		      size_t level)
{
	const struct place *place = &frame->place;
	bool is_inlined = level + 1 < frame_level_count(frame);

	json_begin_object(json, NULL);
	json_address(json, "address", frame_address(frame));
	if (is_inlined) {
		auto_buffer struct buffer name = { 0 };

		frame_put_label(&name, frame, level, writer->script.analysis->frames.demangles);
		json_string(json, "symbol", buffer_string(&name));
		json_string(json, "dso", frame_object_name(frame));
		json->out->failed |= name.failed;
	} else {
		put_name(json, frame);
	}
	if (place->symbol && !place->lacks_offset && !is_inlined)
		json_uint(json, "offset", place->offset);
	else
		json_null(json, "offset");
	if (writer->script.all_fields & FIELD_DSOFF)
		put_file_offset(json, frame);
	json_bool(json, "inferred", place->is_inferred);
	if (writer->options->with_inlines)
		json_bool(json, "inlined", is_inlined);
	if (writer->options->with_lines) {
		const struct source_frame *source =
			level < frame->source.count ? &frame->source.frames[level] : NULL;

		json_string(json, "file", source ? source->path : NULL);
		if (source && source->line)
			json_uint(json, "line", source->line);
		else
			json_null(json, "line");
	}
	json_end_object(json);
}

static struct pp_error *keep_text(struct worker *worker, struct bytes *out)
{
	*out = (struct bytes){ arena_copy(&worker->script.arena, worker->text.data,
					  worker->text.size),
			       worker->text.size };
	worker->text.size = 0;
	return out->data ? buffer_check(&worker->text) : error_no_memory();
}

static struct pp_error *json_of_frame(const struct writer *writer, struct worker *worker,
				      const struct frame *frame, struct frame_json **out)
{
	const struct object *object = frame->place.object;
	struct json json = { .out = &worker->text, .depth = 1, .needs_comma = true };

	*out = hash_table_get(&worker->frames, frame->id);
	if (*out)
		return NULL;
	*out = arena_new(&worker->script.arena, struct frame_json);
	if (!*out)
		return error_no_memory();
	worker->text.size = 0;
	put_name(&json, frame);
	json_string(&json, "build_id",
		    object && object->build_id.size ? build_id_text(&object->build_id).hex : NULL);
	TRY(keep_text(worker, &(*out)->as_leaf));
	json.needs_comma = false;
	for (size_t level = 0; level < frame_level_count(frame); level++)
		put_level(&json, writer, frame, level);
	TRY(keep_text(worker, &(*out)->in_stack));
	return hash_table_put(&worker->frames, frame->id, *out);
}

static struct pp_error *put_stack(struct json *json, const struct writer *writer,
				  struct worker *worker, const struct sample *sample)
{
	size_t depth = 0, most = writer->options->max_stack ?: SIZE_MAX;
	const struct stack leaf = { &sample->leaf, 1 };
	struct frame_json *text;

	json_begin_array(json, "stack");
	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++) {
		const struct stack *stack = sample->parts[part];

		if (writer->options->hides_chains)
			stack = part ? NULL : &leaf;
		for (size_t i = 0; stack && i < stack->depth && depth < most; i++) {
			TRY(json_of_frame(writer, worker, stack->frames[i], &text));
			if (depth++)
				buffer_putc(json->out, ',');
			buffer_put(json->out, text->in_stack.data, text->in_stack.size);
		}
	}
	json_end_array(json);
	return NULL;
}

static struct pp_error *put_branch_end(struct json *json, const char *key,
				       const struct sample *sample, uint64_t addr,
				       unsigned int fields)
{
	const struct frame *frame;

	TRY(resolve_code_address(sample, addr, &frame));
	json_begin_object(json, key);
	json_address(json, "address", addr);
	put_name(json, frame);
	if (fields & (FIELD_BRSTACKOFF | FIELD_DSOFF))
		put_file_offset(json, frame);
	json_end_object(json);
	return NULL;
}

static struct pp_error *put_branches(struct json *json, const struct sample *sample,
				     unsigned int fields)
{
	struct branch_entry entry;

	json_begin_array(json, "branches");
	for (size_t i = 0; sample_branch(sample->raw, i, &entry); i++) {
		json_begin_object(json, NULL);
		TRY(put_branch_end(json, "from", sample, entry.from, fields));
		TRY(put_branch_end(json, "to", sample, entry.to, fields));
		json_bool(json, "mispredicted", entry.mispredicted);
		json_uint(json, "cycles", entry.cycles);
		json_end_object(json);
	}
	json_end_array(json);
	return NULL;
}

static void put_field(struct json *json, const struct trace_field *field, struct trace_value value,
		      struct buffer *scratch)
{
	switch (value.kind) {
	case TRACE_ABSENT:
		json_null(json, field->name);
		break;
	case TRACE_UNSIGNED:
		json_uint(json, field->name, value.number);
		break;
	case TRACE_SIGNED:
		json_int(json, field->name, (int64_t)value.number);
		break;
	case TRACE_ADDRESS:
		json_address(json, field->name, value.number);
		break;
	case TRACE_TEXT:
		scratch->size = 0;
		buffer_put(scratch, value.bytes.data, value.bytes.size);
		json_string(json, field->name, buffer_string(scratch));
		break;
	case TRACE_ARRAY:
		json_begin_array(json, field->name);
		for (size_t i = 0; i < trace_field_length(field, value.bytes); i++) {
			uint64_t element = trace_field_element(field, value.bytes, i);

			if (field->is_signed)
				json_int(json, NULL, (int64_t)element);
			else
				json_uint(json, NULL, element);
		}
		json_end_array(json);
	}
}

static void put_fields(struct json *json, const struct analysis *analysis,
		       const struct sample *sample, struct buffer *scratch)
{
	const struct tracepoint *tracepoint = sample_tracepoint(analysis, sample);
	struct trace_record record = sample_trace_record(sample);

	json_begin_object(json, "fields");
	for (size_t i = 0; tracepoint && i < tracepoint->format.field_count; i++) {
		const struct trace_field *field = &tracepoint->format.fields[i];

		if (trace_field_is_own(field))
			put_field(json, field,
				  trace_printer_read(analysis->trace_printer, field, &record),
				  scratch);
	}
	json_end_object(json);
}

/* What only some events record. */
static struct pp_error *put_extras(struct json *json, const struct writer *writer,
				   struct worker *worker, const struct sample *sample)
{
	const struct rare_sample_fields *rare = sample_rare_fields(sample->raw);
	uint64_t recorded = sample->raw->event->attr.sample_type;

	if (sample->ip != sample->raw->ip)
		json_address(json, "recorded_ip", sample->raw->ip);
	if (recorded & SAMPLE_ADDR)
		json_address(json, "addr", sample->raw->addr);
	if (recorded & SAMPLE_PHYS_ADDR)
		json_address(json, "phys_addr", rare->phys_addr);
	if (recorded & SAMPLE_DATA_PAGE_SIZE)
		json_uint(json, "data_page_size", rare->data_page_size);
	if (recorded & SAMPLE_CODE_PAGE_SIZE)
		json_uint(json, "code_page_size", rare->code_page_size);
	if (recorded & SAMPLE_DATA_SRC) {
		json_address(json, "data_src", rare->data_source);
		data_source_put_json(json, "access", rare->data_source);
	}
	if (recorded & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT))
		json_uint(json, "weight", rare->weight);
	if (recorded & SAMPLE_WEIGHT_STRUCT) {
		json_uint(json, "weight2", rare->insn_latency);
		json_uint(json, "weight3", rare->stage_latency);
	}
	if (sample->event->attr.type == EVENT_TRACEPOINT) {
		worker->text.size = 0;
		TRY(sample_put_trace(writer->script.analysis, sample, &worker->text));
		json_safe_string(json, "trace", buffer_string(&worker->text));
		put_fields(json, writer->script.analysis, sample, &worker->text);
		TRY(buffer_check(&worker->text));
	}
	return recorded & SAMPLE_BRANCH_STACK ?
		       put_branches(json, sample, writer->script.all_fields) :
		       NULL;
}

static void put_if_recorded(struct json *json, const char *key, bool is_recorded, uint64_t value)
{
	if (is_recorded)
		json_uint(json, key, value);
	else
		json_null(json, key);
}

/* What only script's options ask for. */
static struct pp_error *put_chosen(struct json *json, const struct script_format *format,
				   struct worker *worker, const struct sample *sample)
{
	const struct script_line line = { sample, sample_rare_fields(sample->raw),
					  format->events[sample->event->index].fields.flags, format,
					  &worker->script };

	if (format->time_origin && (sample->raw->event->attr.sample_type & SAMPLE_TIME))
		json_int(json, format->time_origin == SINCE_FIRST_LINE ? "reltime" : "deltatime",
			 script_relative_time(format, sample->raw->time));
	if (line.fields & FIELD_TOD) {
		worker->text.size = 0;
		json_string(json, "tod",
			    script_put_time_of_day(&worker->text, format, sample->raw->time) ?
				    buffer_string(&worker->text) :
				    NULL);
		TRY(buffer_check(&worker->text));
	}
	if (line.fields & FIELD_DSOFF)
		put_file_offset(json, sample->leaf);
	script_json_registers(json, &line);
	return script_json_code(json, &line);
}

static struct pp_error *put_sample(void *context, void *worker, const struct sample *sample,
				   struct buffer *out)
{
	static const char *const modes[MISC_MODE_MASK + 1] = {
		[MODE_KERNEL] = "kernel",	  [MODE_USER] = "user",
		[MODE_HYPERVISOR] = "hypervisor", [MODE_GUEST_KERNEL] = "guest-kernel",
		[MODE_GUEST_USER] = "guest-user",
	};
	struct json json = { .out = out, .depth = 1, .needs_comma = true };
	const struct perf_sample *raw = sample->raw;
	const struct writer *writer = context;
	struct frame_json *leaf;

	if (!script_is_switched_on(&writer->script, sample->event))
		return NULL;
	buffer_put(out, writer->opening.data, writer->opening.size);
	json_string(&json, "event", sample->event->name);
	put_if_recorded(&json, "time",
			(raw->event->attr.sample_type & SAMPLE_TIME) && raw->time < CLOSING_TIME,
			raw->time);
	put_if_recorded(&json, "cpu", raw->cpu != NO_CPU, raw->cpu);
	json_int(&json, "pid", sample->task->pid);
	json_int(&json, "tid", sample->task->tid);
	json_string(&json, "comm", sample->task->comm);
	if (raw->event->attr.sample_type & SAMPLE_CGROUP)
		json_string(&json, "cgroup", sample_cgroup(sample));
	json_uint(&json, "period", sample->period);
	json_string(&json, "mode", modes[sample_mode(raw)]);
	json_address(&json, "ip", sample_address(sample));
	TRY(json_of_frame(writer, worker, sample->leaf, &leaf));
	buffer_put(out, leaf->as_leaf.data, leaf->as_leaf.size);
	TRY(put_extras(&json, writer, worker, sample));
	if (writer->script.events)
		TRY(put_chosen(&json, &writer->script, worker, sample));
	TRY(put_stack(&json, writer, worker, sample));
	json_end_object(&json);
	return NULL;
}

static struct pp_error *emit(void *context, struct bytes text)
{
	return output_write(((struct writer *)context)->script.output, text.data, text.size);
}

static struct pp_error *finish_worker(void *context, void *state)
{
	struct worker *worker = state;

	hash_table_deinit(&worker->frames);
	buffer_deinit(&worker->text);
	return script_finish_worker(&((struct writer *)context)->script, &worker->script);
}

struct pp_error *sample_json_write(struct analysis *analysis,
				   const struct sample_json_options *options, struct output *output)
{
	const struct features *features = &analysis->capture->features;
	struct writer writer = { options, options->format ?
						  *options->format :
						  (struct script_format){ .analysis = analysis,
									  .output = output } };
	const struct walk walk = {
		.filter = options->filter,
		.wants_chains = !options->hides_chains,
		.context = &writer,
		.worker_size = sizeof(struct worker),
		.finish_worker = finish_worker,
	};
	const struct walk_printer printer = { .print_sample = put_sample,
					      .emit = emit,
					      .in_one_thread =
						      script_needs_history(&writer.script) };
	struct pp_error *error;
	struct json json;

	if (options->with_lines || options->with_inlines)
		TRY(analysis_find_sources(analysis, walk.filter, walk.wants_chains,
					  options->with_inlines ? SOURCE_WITH_INLINES :
								  SOURCE_LINE_ONLY));
	json = json_begin_document(&writer.opening, 0);
	json_string(&json, "host", features->hostname);
	json_string(&json, "arch", features->arch);
	json_string(&json, "release", features->release);
	error = buffer_check(&writer.opening) ?: walk_printing(analysis, &walk, &printer);
	buffer_deinit(&writer.opening);
	return error;
}
