/* Turns the frames of any build into functions and images that both sides have in common. */
#include "analyzer/diff/comparison.h"
#include "analyzer/profile/frame_labels.h"

struct frame_routines {
	size_t count;
	struct routine *items[];
};

struct pp_error *program_of(struct comparison *comparison, const struct frame *frame,
			    struct program **out)
{
	const struct object *object = frame->place.object;
	auto_buffer struct buffer text = { 0 };
	const char *name;

	if (!object || object_in_kernel(object))
		buffer_puts(&text, frame_object_short_name(frame));
	else if (!comparison->options->ignores_images)
		frame_put_portable_image(&text, frame);
	name = keep_text(comparison, &text);
	if (!name)
		return error_no_memory();
	*out = hash_table_get(&comparison->programs_by_name, (uintptr_t)name);
	if (*out)
		return NULL;
	*out = arena_copy(&comparison->arena, &(struct program){ name }, sizeof(**out));
	if (!*out)
		return error_no_memory();
	TRY(vector_push(&comparison->programs, *out));
	return hash_table_put(&comparison->programs_by_name, (uintptr_t)name, *out);
}

static struct pp_error *meet_image(struct program *program, size_t side, const struct place *place)
{
	const struct build_id *id =
		place->object->build_id.size ? &place->object->build_id : &place->image->build_id;

	if (!program->images[0].count && !program->images[1].count)
		program->build_id = *id;
	program->differs |= !id->size || !build_id_equal(id, &program->build_id);
	program->has_dwarf[side] |= place->image->debug_file != NULL;
	return vector_push(&program->images[side], place->image);
}

struct pp_error *find_programs(struct comparison *comparison)
{
	cleanup(hash_table_deinit) struct hash_table met = { 0 };

	for (size_t i = 0; i < comparison->run_count; i++) {
		struct compared_run *run = &comparison->runs[i];
		const struct frame_table *frames = &run->run->analysis->frames;

		run->by_frame = arena_array(&comparison->arena, frames->frames.count + 1,
					    sizeof(struct frame_routines *));
		if (!run->by_frame)
			return error_no_memory();
		vector_for_each(frame, &frames->frames) {
			const struct place *place = &(*frame)->place;
			uint64_t key =
				hash_combine((uintptr_t)place->object, (uintptr_t)place->image);
			struct program *program;

			if (!place->object || !place->image || hash_table_get(&met, key))
				continue;
			TRY(hash_table_put(&met, key, *frame));
			TRY(program_of(comparison, *frame, &program));
			TRY(meet_image(program, run->side, place));
		}
	}
	return NULL;
}

static bool has_same_name(const void *item, const void *key)
{
	const struct routine *a = item, *b = key;

	return a->name == b->name && a->image == b->image;
}

static struct pp_error *find_routine(struct comparison *comparison, const struct frame *frame,
				     size_t level, bool demangles, struct routine **out)
{
	struct routine key = { .is_unnamed = !frame->function };
	auto_buffer struct buffer text = { 0 };
	uint64_t hash;

	frame_put_portable_name(&text, frame, level, demangles);
	key.name = keep_text(comparison, &text);
	if (!comparison->options->ignores_images)
		frame_put_portable_image(&text, frame);
	key.image = keep_text(comparison, &text);
	if (!key.name || !key.image)
		return error_no_memory();
	hash = hash_combine((uintptr_t)key.name, (uintptr_t)key.image);
	*out = hash_table_find(&comparison->routines_by_name, hash, has_same_name, &key);
	if (*out)
		return NULL;
	TRY(program_of(comparison, frame, &key.program));
	*out = arena_copy(&comparison->arena, &key, sizeof(key));
	if (!*out)
		return error_no_memory();
	TRY(vector_push(&comparison->routines, *out));
	return hash_table_insert(&comparison->routines_by_name, hash, *out);
}

struct pp_error *routines_at(struct comparison *comparison, size_t run, const struct frame *frame,
			     struct routine *const **out, size_t *count)
{
	const struct compared_run *owner = &comparison->runs[run];
	struct frame_routines *found = owner->by_frame[frame->id];

	/* A frame gains levels when its source is looked up. */
	*count = frame_level_count(frame);
	if (!found || found->count != *count) {
		struct routine *own;

		found = arena_alloc(&comparison->arena,
				    sizeof(*found) + *count * sizeof(struct routine *));
		if (!found)
			return error_no_memory();
		for (; found->count < *count; found->count++)
			TRY(find_routine(comparison, frame, found->count,
					 owner->run->analysis->frames.demangles,
					 &found->items[found->count]));
		own = found->items[*count - 1];
		if (!own->frames[owner->side] ||
		    (frame->function &&
		     symbol_role_of(frame->function->symbol->name) == ROLE_ENTRY))
			own->frames[owner->side] = frame;
		owner->by_frame[frame->id] = found;
	}
	*out = found->items;
	return NULL;
}

/* With DWARF on one side alone, the functions of the source would all seem to be new, or gone. */
static bool shows_inlines(const struct comparison *comparison, const struct program *program)
{
	return comparison->options->with_inlines &&
	       (program->has_dwarf[0] || !program->images[0].count) &&
	       (program->has_dwarf[1] || !program->images[1].count);
}

static struct pp_error *push_frame(struct comparison *comparison, struct visit *visit,
				   const struct frame *frame)
{
	struct routine *const *routines;
	size_t count;

	TRY(routines_at(comparison, visit->run, frame, &routines, &count));
	for (size_t i = 0; i < count; i++) {
		struct level level = { routines[i], frame, i, i + 1 < count };

		if (level.is_inlined && !level.routine->is_promoted &&
		    !shows_inlines(comparison, routines[count - 1]->program))
			continue;
		while (level.routine->into)
			level.routine = level.routine->into;
		if (!visit->stack.count || vector_last(&visit->stack)->routine != level.routine)
			TRY(vector_push(&visit->stack, level));
	}
	return NULL;
}

size_t shared_caller_of(const struct visit *visit, size_t index)
{
	do
		index++;
	while (index < visit->stack.count && !routine_is_shared(visit->stack.items[index].routine));
	return index;
}

uint64_t call_hash(const struct routine *callee, const struct routine *caller)
{
	return hash_combine(hash_u64((uintptr_t)callee), (uintptr_t)caller);
}

static bool has_same_ends(const void *item, const void *key)
{
	const struct call *a = item, *b = key;

	return a->callee == b->callee && a->caller == b->caller;
}

struct call *call_between(const struct comparison *comparison, const struct routine *callee,
			  const struct routine *caller)
{
	return hash_table_find(
		&comparison->calls_by_ends, call_hash(callee, caller), has_same_ends,
		&(struct call){ (struct routine *)callee, (struct routine *)caller });
}

static void drop_folded_calls(const struct comparison *comparison, struct visit *visit)
{
	struct level *levels = visit->stack.items;
	size_t first = 0, caller;

	while (comparison->calls.count &&
	       (caller = shared_caller_of(visit, first)) < visit->stack.count) {
		const struct call *call =
			call_between(comparison, levels[first].routine, levels[caller].routine);

		if (!call || !call->is_folded)
			break;
		first = caller;
	}
	visit->stack.count -= first;
	memmove(levels, levels + first, visit->stack.count * sizeof(*levels));
}

static struct pp_error *visit_run(struct comparison *comparison, struct visit *visit,
				  row_visitor *visitor, void *context)
{
	const struct diff_run *run = comparison->runs[visit->run].run;

	vector_for_each(row, &run->profile->rows) {
		if (row->event != run->event || diff_run_is_idle(run, row))
			continue;
		visit->number = ++comparison->visits;
		visit->row = row;
		visit->stack.count = 0;
		TRY(push_frame(comparison, visit, row->leaf));
		for (size_t i = row_frame(row, 0) == row->leaf; i < row->depth; i++)
			TRY(push_frame(comparison, visit, row_frame(row, i)));
		drop_folded_calls(comparison, visit);
		TRY(visitor(comparison, visit, context));
	}
	return NULL;
}

struct pp_error *visit_rows(struct comparison *comparison, row_visitor *visitor, void *context)
{
	struct pp_error *error = NULL;
	struct visit visit = { 0 };

	for (; visit.run < comparison->run_count && !error; visit.run++) {
		visit.side = comparison->runs[visit.run].side;
		visit.scale = comparison->runs[visit.run].scale;
		error = visit_run(comparison, &visit, visitor, context);
	}
	vector_deinit(&visit.stack);
	return error;
}

struct pp_error *find_sources(struct comparison *comparison)
{
	/* Unless they were asked for, sources are a help that the comparison can do without. */
	struct warnings *warnings = comparison->options->with_inlines ? comparison->warnings : NULL;

	for (size_t i = 0; !comparison->has_sources && i < comparison->run_count; i++)
		TRY(frames_find_sources(&comparison->runs[i].run->analysis->frames,
					SOURCE_WITH_INLINES, warnings));
	comparison->has_sources = true;
	return NULL;
}

void routines_deinit(struct comparison *comparison)
{
	vector_for_each(program, &comparison->programs) {
		for (size_t side = 0; side < DIFF_SIDES; side++) {
			vector_deinit(&(*program)->images[side]);
			hash_table_deinit(&(*program)->symbols[side]);
		}
	}
	vector_for_each(routine, &comparison->routines)
		vector_deinit(&(*routine)->moves);
	vector_deinit(&comparison->programs);
	vector_deinit(&comparison->routines);
	vector_deinit(&comparison->calls);
	hash_table_deinit(&comparison->programs_by_name);
	hash_table_deinit(&comparison->routines_by_name);
	hash_table_deinit(&comparison->calls_by_ends);
}
