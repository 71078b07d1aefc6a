#include "analyzer/library/samples.h"

#include "analyzer/library/sample_fields.h"

struct postperf_frame public_frame(const struct frame *frame)
{
	static const enum postperf_naming namings[] = {
		[UNNAMED_NOT] = POSTPERF_NO_SYMBOL,	[UNNAMED_UNMAPPED] = POSTPERF_UNMAPPED,
		[UNNAMED_NO_IMAGE] = POSTPERF_NO_IMAGE, [UNNAMED_NO_SYMBOL] = POSTPERF_NO_SYMBOL,
		[UNNAMED_GUEST] = POSTPERF_IN_GUEST,	[UNNAMED_NOT_CODE] = POSTPERF_UNMAPPED,
	};
	const struct place *place = &frame->place;

	return (struct postperf_frame){
		.address = frame->addr,
		.object = place->object ? place->object->name : NULL,
		.symbol = frame->function ? frame->function->name : NULL,
		.offset = frame->function ? place->offset : 0,
		.naming = frame->function ? POSTPERF_NAMED : namings[place->reason],
		.in_kernel = frame->mode == MODE_KERNEL,
		.is_inferred = place->is_inferred,
	};
}

struct sample_walk {
	postperf_sample_fn *visit;
	void *context;
	const struct postperf_capture *capture;
	struct field_store fields;
	/* Each public frame is made once, for a stack and for a branch's end. */
	struct hash_table stack_frames, branch_frames;
	struct arena arena;
	VECTOR(const struct postperf_frame *) frames;
	VECTOR(struct postperf_branch) branches;
	VECTOR(const struct postperf_branch *) branch_pointers;
};

static struct pp_error *add_sources(struct sample_walk *walk, const struct frame *frame,
				    struct postperf_frame *out)
{
	size_t count = frame->source.count;
	struct postperf_source *sources = arena_array(&walk->arena, count, sizeof(*sources));
	const struct postperf_source **pointers =
		arena_array(&walk->arena, count, sizeof(*pointers));

	if (!sources || !pointers)
		return error_no_memory();
	for (size_t i = 0; i < count; i++) {
		const struct source_frame *source = &frame->source.frames[i];
		auto_buffer struct buffer name = { 0 };

		pointers[i] = &sources[i];
		sources[i] = (struct postperf_source){ out->symbol, source->path, source->line,
						       .is_inlined = i + 1 < count };
		if (!sources[i].is_inlined && out->symbol)
			continue;
		sources[i].function = NULL;
		if (!source->function && !source->linkage_name)
			continue;
		put_inlined_name(&name, source, walk->capture->analysis->frames.demangles);
		TRY(buffer_check(&name));
		if (!(sources[i].function = arena_strdup(&walk->arena, buffer_string(&name))))
			return error_no_memory();
	}
	out->sources = pointers;
	out->source_count = count;
	return NULL;
}

static struct pp_error *publish_frame(struct sample_walk *walk, struct hash_table *known,
				      const struct frame *frame, const struct postperf_frame **out)
{
	struct postperf_frame *made;

	if ((*out = hash_table_get(known, frame->id)))
		return NULL;
	if (!(*out = made = arena_new(&walk->arena, struct postperf_frame)))
		return error_no_memory();
	*made = public_frame(frame);
	if (known == &walk->stack_frames && walk->capture->wants_sources && frame->source.count)
		TRY(add_sources(walk, frame, made));
	return hash_table_put(known, frame->id, made);
}

static struct pp_error *push_frame(struct sample_walk *walk, const struct frame *frame)
{
	const struct postperf_frame *published_frame;

	TRY(publish_frame(walk, &walk->stack_frames, frame, &published_frame));
	return vector_push(&walk->frames, published_frame);
}

static struct pp_error *add_stack(struct sample_walk *walk, const struct sample *sample,
				  struct postperf_sample *out)
{
	walk->frames.count = 0;
	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++) {
		const struct stack *stack = sample->parts[part];

		for (size_t i = 0; stack && i < stack->depth; i++)
			TRY(push_frame(walk, stack->frames[i]));
	}
	if (!walk->frames.count)
		TRY(push_frame(walk, sample->leaf));
	out->frames = walk->frames.items;
	out->depth = walk->frames.count;
	return NULL;
}

static struct pp_error *publish_branch_end(struct sample_walk *walk, const struct sample *sample,
					   uint64_t addr, const struct postperf_frame **out)
{
	const struct frame *frame;

	TRY(resolve_code_address(sample, addr, &frame));
	return publish_frame(walk, &walk->branch_frames, frame, out);
}

static struct pp_error *add_branches(struct sample_walk *walk, const struct sample *sample,
				     struct postperf_sample *out)
{
	struct branch_entry entry;

	walk->branches.count = walk->branch_pointers.count = 0;
	for (size_t i = 0; sample_branch(sample->raw, i, &entry); i++) {
		struct postperf_branch branch = { .type = branch_type_name(entry.type),
						  .cycles = entry.cycles,
						  .is_predicted = entry.predicted,
						  .is_mispredicted = entry.mispredicted };

		TRY(publish_branch_end(walk, sample, entry.from, &branch.from));
		TRY(publish_branch_end(walk, sample, entry.to, &branch.to));
		TRY(vector_push(&walk->branches, branch));
	}
	vector_for_each(branch, &walk->branches)
		TRY(vector_push(&walk->branch_pointers, branch));
	out->branches = walk->branch_pointers.items;
	out->branch_count = walk->branches.count;
	return NULL;
}

static struct pp_error *add_access(const struct sample *sample, struct postperf_sample *out)
{
	const struct rare_sample_fields *rare = sample_rare_fields(sample->raw);
	struct place place = { 0 };

	out->weight = rare->weight;
	out->instruction_latency = rare->insn_latency;
	out->data_address = sample->raw->addr;
	out->physical_address = rare->phys_addr;
	out->data_source = rare->data_source;
	if (out->data_address)
		TRY(resolve_data_address(sample, out->data_address, &place));
	out->data_object = place.object ? place.object->name : NULL;
	out->data_symbol = place.symbol ? place.symbol->name : NULL;
	out->data_offset = place.symbol ? place.offset : 0;
	return NULL;
}

static struct pp_error *visit_sample(void *context, void *worker, const struct sample *sample)
{
	struct sample_walk *walk = context;
	struct postperf_sample out = {
		.event = sample->event->name,
		.comm = sample->task->comm,
		.pid = sample->task->pid,
		.tid = sample->task->tid,
		.cpu = (int32_t)sample->raw->cpu,
		.time = sample->raw->time,
		.period = sample->period,
	};

	(void)worker;
	TRY(add_stack(walk, sample, &out));
	TRY(add_branches(walk, sample, &out));
	TRY(add_access(sample, &out));
	TRY(sample_fields_publish(&walk->fields, walk->capture->analysis, sample, &out));
	return stop_if(walk->visit(walk->context, &out));
}

static void sample_walk_deinit(struct sample_walk *walk)
{
	field_store_deinit(&walk->fields);
	hash_table_deinit(&walk->stack_frames);
	hash_table_deinit(&walk->branch_frames);
	arena_deinit(&walk->arena);
	vector_deinit(&walk->frames);
	vector_deinit(&walk->branches);
	vector_deinit(&walk->branch_pointers);
}

static struct pp_error *walk_samples(struct postperf_capture *capture, postperf_sample_fn *visit,
				     void *context)
{
	cleanup(sample_walk_deinit) struct sample_walk state = { visit, context, capture };
	auto_filter struct filter filter = { 0 };
	const struct walk walk = { .filter = &filter, .wants_chains = true, .context = &state };

	TRY(filter_init(&filter, &capture->filters, capture->analysis->capture));
	if (capture->wants_sources)
		TRY(analysis_find_sources(capture->analysis, &filter, true, SOURCE_WITH_INLINES));
	TRY(walk_in_time_order(capture->analysis, &walk, visit_sample));
	analysis_warn(capture->analysis);
	return NULL;
}

struct postperf_error *postperf_capture_walk(struct postperf_capture *capture,
					     postperf_sample_fn *visit, void *context)
{
	session_use(capture->session);
	return published(walk_samples(capture, visit, context));
}
