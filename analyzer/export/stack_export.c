#include "analyzer/export/stack_export.h"

#include "analyzer/export/interval_spans.h"
#include "analyzer/export/recorded_maps.h"
#include "analyzer/profile/classes.h"
#include "analyzer/profile/frame_labels.h"
#include "analyzer/profile/stack_tree.h"
#include "formats/profile/numbering.h"

#define PAGE_MASK UINT64_C(0xfff)

/* Everything is numbered as it is first met, in an order that does not depend on scheduling. */
struct exporter {
	struct analysis *analysis;
	const struct stack_export_options *options;
	struct stack_set *set;
	struct numbering images, mappings, tasks, events;
	struct recorded_maps maps;
	struct class_table functions, paths;
	VECTOR(uint32_t) location_of_frame; /* by frame->id, plus 1; or 0 */
	VECTOR(uint64_t) path; /* the frames of the sample at hand */
	struct buffer name;
};

static struct build_id build_id_of(const struct place *place)
{
	return !place->object->build_id.size && place->image ? place->image->build_id :
							       place->object->build_id;
}

static struct pp_error *add_image(struct exporter *exporter, const struct place *place,
				  uint32_t *out)
{
	const struct object *object = place->object;
	struct stack_set *set = exporter->set;

	TRY(numbering_add(&exporter->images, (uintptr_t)object, out));
	if (*out == set->images.count)
		TRY(vector_push(&set->images,
				(struct stack_image){ object->name, object->short_name }));
	if (!set->images.items[*out].build_id.size)
		set->images.items[*out].build_id = build_id_of(place);
	return NULL;
}

/* With no @map, the mapping of @object is to grow around its locations. */
static struct pp_error *add_mapping(struct exporter *exporter, const struct mmap_body *map,
				    const struct object *object, uint32_t *out)
{
	struct stack_mapping mapping = { .start = UINT64_MAX };

	if (map)
		mapping = (struct stack_mapping){ map->path, map->build_id, map->start,
						  map->start + map->length, map->pgoff };
	TRY(numbering_add(&exporter->mappings, map ? (uintptr_t)map : (uintptr_t)object, out));
	return *out < exporter->set->mappings.count ?
		       NULL :
		       vector_push(&exporter->set->mappings, mapping);
}

/* Gives @location its image, its mapping and its address in that. */
static struct pp_error *place_location(struct exporter *exporter, const struct frame *frame,
				       int32_t pid, struct stack_location *location)
{
	const struct object *object = frame->place.object;
	struct stack_mapping *mapping;
	const struct mmap_body *map;

	TRY(recorded_map_of(&exporter->maps, frame, pid, &map));
	TRY(add_image(exporter, &frame->place, &location->image));
	TRY(add_mapping(exporter, map, object, &location->mapping));
	mapping = &exporter->set->mappings.items[location->mapping];
	mapping->path = object->name;
	mapping->build_id = exporter->set->images.items[location->image].build_id;
	mapping->has_lines |= frame->source.count > 0;
	if (map && !object_in_kernel(object))
		location->address += map->start - map->pgoff;
	if (!map) {
		mapping->start = MIN(mapping->start, location->address & ~PAGE_MASK);
		mapping->limit = MAX(mapping->limit, location->address + 1);
		mapping->file_offset = object_in_kernel(object) ? 0 : mapping->start;
	}
	return NULL;
}

/* pprof takes the first mapping for the program: that of the process with most samples. */
static struct pp_error *add_main_program(struct exporter *exporter, const struct profile *profile)
{
	cleanup(hash_table_deinit) struct hash_table samples_by_program = { 0 };
	const struct mmap_body *busiest = NULL;
	uint64_t most = 0;
	uint32_t number;

	vector_for_each(row, &profile->rows) {
		const struct mmap_body *program =
			recorded_program_of(&exporter->maps, row->task->pid);
		uint64_t key = program ? hash_string(program->path) : 0;
		uint64_t samples =
			(uintptr_t)hash_table_get(&samples_by_program, key) + row->weight.samples;

		/* NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced */
		TRY(hash_table_put(&samples_by_program, key, (void *)(uintptr_t)samples));
		if (program && samples > most) {
			most = samples;
			busiest = program;
		}
	}
	if (!busiest)
		return NULL;
	TRY(recorded_maps_choose(&exporter->maps, busiest));
	return add_mapping(exporter, busiest, NULL, &number);
}

static struct pp_error *add_line(struct exporter *exporter, const struct frame *frame, size_t level,
				 uint32_t image, struct stack_line *out)
{
	const struct source_frame *source = level < frame->source.count && frame->function ?
						    &frame->source.frames[level] :
						    &(struct source_frame){ 0 };
	bool is_inlined = level + 1 < frame_level_count(frame);
	struct string_pool *strings = &exporter->set->storage;
	struct stack_function function = { .file = source->path,
					   .start_line = source->function_line,
					   .image = image };

	exporter->name.size = 0;
	frame_put_label(&exporter->name, frame, level, exporter->analysis->frames.demangles);
	function.name = string_pool_intern(strings, buffer_string(&exporter->name), SIZE_MAX);
	if (!function.name || exporter->name.failed)
		return error_no_memory();
	if (frame->function)
		function.linkage_name =
			is_inlined ? source->linkage_name : frame->place.symbol->name;
	out->line = source->line;
	TRY(class_of(&exporter->functions,
		     (uint64_t[]){ (uintptr_t)function.name, (uintptr_t)function.file, image,
				   is_inlined },
		     4, &out->function));
	return out->function < exporter->set->functions.count ?
		       NULL :
		       vector_push(&exporter->set->functions, function);
}

/* A program starts at its file's first byte, and the kernel or a module at its first function. */
static void set_offsets(const struct frame *frame, struct stack_location *location)
{
	const struct place *place = &frame->place;
	uint64_t offset = frame->addr;

	location->offset = location->symbol_offset = NO_OFFSET;
	if (!place->object)
		return;
	if (object_in_kernel(place->object)) {
		if (!place->image || !place->image->symbols.symbols.count)
			return;
		offset = place->link_addr - place->image->symbols.symbols.items[0].addr;
	}
	location->offset = offset - place->is_return;
	if (place->symbol) {
		location->symbol_offset = offset - place->offset;
		location->symbol_size = place->symbol->size;
	}
}

static struct pp_error *add_location(struct exporter *exporter, const struct frame *frame,
				     int32_t pid)
{
	size_t levels = frame_level_count(frame);
	size_t count = exporter->options->with_inlines ? levels : 1;
	struct stack_line *lines =
		arena_array(&exporter->set->storage.arena, count, sizeof(*lines));
	struct stack_location location = { .address = frame_address(frame) - frame->place.is_return,
					   .image = NO_INDEX,
					   .mapping = NO_INDEX,
					   .kind = frame_code_kind(frame),
					   .lines = lines,
					   .line_count = count };

	if (!lines)
		return error_no_memory();
	set_offsets(frame, &location);
	if (frame->place.object)
		TRY(place_location(exporter, frame, pid, &location));
	for (size_t i = 0; i < count; i++)
		TRY(add_line(exporter, frame, levels - count + i, location.image, &lines[i]));
	TRY(vector_push(&exporter->set->locations, location));
	exporter->location_of_frame.items[frame->id] = (uint32_t)exporter->set->locations.count;
	return NULL;
}

static struct pp_error *add_path(struct exporter *exporter, const struct profile_row *row,
				 uint32_t *out)
{
	uint32_t *locations;

	TRY(vector_reserve(&exporter->path, row->depth));
	for (size_t i = 0; i < row->depth; i++) {
		const struct frame *frame = row_frame(row, i);

		while (exporter->location_of_frame.count <= frame->id)
			TRY(vector_push(&exporter->location_of_frame, 0));
		if (!exporter->location_of_frame.items[frame->id])
			TRY(add_location(exporter, frame, row->task->pid));
		exporter->path.items[i] = exporter->location_of_frame.items[frame->id] - 1;
	}
	TRY(class_of(&exporter->paths, exporter->path.items, row->depth, out));
	if (*out < exporter->set->paths.count)
		return NULL;
	locations = arena_array(&exporter->set->storage.arena, row->depth, sizeof(*locations));
	if (!locations)
		return error_no_memory();
	for (size_t i = 0; i < row->depth; i++)
		locations[i] = (uint32_t)exporter->path.items[i];
	return vector_push(&exporter->set->paths, (struct stack_path){ locations, row->depth });
}

static struct pp_error *add_task(struct exporter *exporter, const struct task *task, uint32_t *out)
{
	TRY(numbering_add(&exporter->tasks, (uintptr_t)task, out));
	return *out < exporter->set->tasks.count ?
		       NULL :
		       vector_push(&exporter->set->tasks,
				   (struct stack_task){ task->comm, task->pid, task->tid });
}

static struct pp_error *add_sample(struct exporter *exporter, const struct profile_row *row,
				   uint32_t cpu, uint64_t time)
{
	struct stack_sample sample = {
		.cpu = cpu, .time = time, .count = row->weight.samples, .period = row->weight.period
	};
	struct stack_set *set = exporter->set;
	const struct stack_event *event;

	TRY(add_path(exporter, row, &sample.path));
	TRY(numbering_add(&exporter->events, row->event->index, &sample.event));
	TRY(add_task(exporter, row->task, &sample.task));
	event = &set->events.items[sample.event];
	set->periods_differ |= sample.period != sample.count * (event->period / event->samples);
	return sample_log_add(&set->samples, &set->spool, &sample);
}

static struct profile_row row_of(const struct exporter *exporter, const struct sample *sample)
{
	struct profile_row row = {
		{ 1, sample->period }, sample->event->counts_as, sample->task, sample->leaf
	};

	for (size_t i = 0; i < ARRAY_SIZE(row.parts); i++) {
		row.parts[i] = sample->parts[i];
		row.depth += row.parts[i] ? (uint32_t)row.parts[i]->depth : 0;
	}
	row.depth = (uint32_t)MIN(row.depth, exporter->options->max_stack ?: SIZE_MAX);
	return row;
}

static struct pp_error *number_span(void *context, const struct sample *sample, uint32_t *task,
				    uint32_t *path)
{
	const struct profile_row row = row_of(context, sample);

	TRY(add_task(context, sample->task, task));
	return path ? add_path(context, &row, path) : NULL;
}

static struct pp_error *visit_sample(void *context, void *worker, const struct sample *sample)
{
	struct exporter *exporter = context;
	const struct profile_row row = row_of(exporter, sample);
	const struct stack_set *set = exporter->set;
	uint64_t time = MIN(sample->raw->time, set->last_time);

	(void)worker;
	/* Without times, samples are set a millisecond apart in the order of the file. */
	if (!exporter->analysis->capture->events.all_timed)
		time = set->first_time + set->samples.count * 1000000;
	return add_sample(exporter, &row, sample->raw->cpu, time);
}

static struct pp_error *describe(struct exporter *exporter, const struct profile *profile)
{
	const struct capture *capture = exporter->analysis->capture;
	struct stack_set *set = exporter->set;
	const struct filter *filter = exporter->options->filter;
	const char *field = filter ? weight_field(filter->options) : NULL;
	const struct perf_event *event = NULL;
	uint32_t number;

	set->spool.temp_dir = exporter->analysis->inputs->temp_dir;
	set->host = capture->features.hostname;
	set->release = capture->features.release;
	set->arch = capture->features.arch;
	set->cpu_description = capture->features.cpu_description;
	set->cpu_count = capture->features.cpus_online;
	set->first_time = capture->totals.first_sample_time;
	set->last_time = MAX(capture->totals.last_sample_time, set->first_time);
	while ((event = profile_next_event(profile, event))) {
		struct weight kept = profile->events[event->index].kept;

		set->periods_differ |= event->is_off_cpu;
		TRY(numbering_add(&exporter->events, event->index, &number));
		TRY(vector_push(&set->events,
				(struct stack_event){ event->name, event_counts_time(event),
						      kept.samples, kept.period, field }));
	}
	return NULL;
}

static void exporter_deinit(struct exporter *exporter)
{
	numbering_deinit(&exporter->images);
	numbering_deinit(&exporter->mappings);
	recorded_maps_deinit(&exporter->maps);
	numbering_deinit(&exporter->tasks);
	numbering_deinit(&exporter->events);
	class_table_deinit(&exporter->functions);
	class_table_deinit(&exporter->paths);
	vector_deinit(&exporter->location_of_frame);
	vector_deinit(&exporter->path);
	buffer_deinit(&exporter->name);
}

static struct pp_error *add_timeline(struct exporter *exporter)
{
	const struct stack_export_options *options = exporter->options;

	TRY(walk_in_time_order(exporter->analysis,
			       &(struct walk){ options->filter, true, exporter }, visit_sample));
	return interval_spans_add(exporter->analysis,
				  &(struct span_options){ options->filter, options->custom_pair,
							  options->with_turns, number_span,
							  exporter },
				  exporter->set);
}

struct pp_error *stack_export(struct analysis *analysis, const struct stack_export_options *options,
			      struct stack_set *out)
{
	const struct sort_key *cpu;
	/* Where each sample is kept, the profile serves to meet every frame and event beforehand.
	 */
	const struct profile_options wanted = { .filter = options->filter,
						.by_thread = !options->keeps_each_sample,
						.keys = &cpu,
						.key_count = !options->keeps_each_sample,
						.by_stack = true,
						.in_any_order = options->keeps_each_sample,
						.max_stack = options->max_stack };
	cleanup(exporter_deinit) struct exporter exporter = { analysis, options, out };
	auto_profile struct profile *profile = NULL;

	TRY(sort_key_find("cpu", &cpu));
	TRY(profile_build(analysis, &wanted, &profile));
	if (options->with_lines)
		TRY(frames_find_sources(&analysis->frames, SOURCE_WITH_INLINES,
					analysis->warnings));
	TRY(describe(&exporter, profile));
	if (options->keeps_each_sample)
		return add_timeline(&exporter);
	TRY(recorded_maps_read(analysis->capture, &exporter.maps));
	TRY(add_main_program(&exporter, profile));
	vector_for_each(row, &profile->rows)
		TRY(add_sample(&exporter, row, (uint32_t)sample_value(row->values, cpu).number, 0));
	return NULL;
}
