#include "analyzer/profile/stack_tree.h"

#include <inttypes.h>

#include "analyzer/profile/frame_labels.h"

struct builder {
	struct call_tree *tree;
	const struct stack_tree_options *options;
	bool demangles;
	struct call_label ***labels; /* by frame->id, then by level; made on first use */
	struct hash_table task_labels;
	struct buffer name, image;
	struct arena arena;
};

static struct pp_error *keep_label(struct builder *builder, struct call_label label,
				   struct call_label **out)
{
	label.name = buffer_string(&builder->name);
	label.image = buffer_string(&builder->image);
	builder->name.size = builder->image.size = 0;
	TRY(buffer_check(&builder->name) ?: buffer_check(&builder->image));
	return call_tree_label(builder->tree, label, out);
}

static struct pp_error *label_level(struct builder *builder, const struct frame *frame,
				    size_t level, struct call_label **out)
{
	enum stack_naming naming = builder->options->naming;
	struct call_label label = { .is_inferred = frame->place.is_inferred };

	if (naming < NAMING_PORTABLE || !frame->function)
		frame_put_label(&builder->name, frame, level, builder->demangles);
	else
		frame_put_portable_name(&builder->name, frame, level, builder->demangles);
	if (naming == NAMING_PORTABLE)
		frame_put_portable_image(&builder->image, frame);
	if (naming == NAMING_WITH_IMAGE) {
		buffer_puts(&builder->image, frame->place.object ? frame->place.object->name : "");
		label.kind = frame_code_kind(frame);
		label.is_inlined = level + 1 < frame_level_count(frame);
	}
	return keep_label(builder, label, out);
}

static struct pp_error *descend_frame(struct builder *builder, const struct frame *frame,
				      struct call_node **node)
{
	struct call_label **labels = builder->labels[frame->id];
	size_t skipped = builder->options->hides_inlines ? frame_level_count(frame) - 1 : 0;
	size_t count = frame_level_count(frame) - skipped;

	if (!labels) {
		labels = arena_array(&builder->arena, count, sizeof(struct call_label *));
		if (!labels)
			return error_no_memory();
		for (size_t level = 0; level < count; level++)
			TRY(label_level(builder, frame, skipped + level, &labels[level]));
		builder->labels[frame->id] = labels;
	}
	for (size_t i = 0; i < count; i++)
		TRY(call_tree_descend(builder->tree,
				      labels[builder->options->is_inverted ? i : count - 1 - i],
				      node));
	return NULL;
}

static struct pp_error *descend_task(struct builder *builder, const struct task *task,
				     struct call_node **node)
{
	struct call_label *label = hash_table_get(&builder->task_labels, (uintptr_t)task);
	enum stack_root root = builder->options->root;

	if (root == ROOT_NONE)
		return NULL;
	if (!label) {
		buffer_puts(&builder->name, *task->comm ? task->comm : "[unnamed]");
		if (root >= ROOT_PID)
			buffer_printf(&builder->name, "-%" PRId32, task->pid);
		if (root == ROOT_TID)
			buffer_printf(&builder->name, "/%" PRId32, task->tid);
		TRY(keep_label(builder, (struct call_label){ .kind = CODE_TASK }, &label));
		TRY(hash_table_put(&builder->task_labels, (uintptr_t)task, label));
	}
	return call_tree_descend(builder->tree, label, node);
}

static struct pp_error *add_row(struct builder *builder, const struct profile_row *row)
{
	const struct stack_tree_options *options = builder->options;
	const uint64_t amounts[] = {
		[MEASURE_SAMPLES] = row->weight.samples, [MEASURE_PERIOD] = row->weight.period
	};
	struct call_node *node = &builder->tree->root;

	if (!options->is_inverted)
		TRY(descend_task(builder, row->task, &node));
	for (size_t i = 0; i < row->depth; i++)
		TRY(descend_frame(builder,
				  row_frame(row, options->is_inverted ? i : row->depth - 1 - i),
				  &node));
	if (options->is_inverted)
		TRY(descend_task(builder, row->task, &node));
	for (size_t i = 0; i < CALL_WEIGHTS; i++)
		node->self[i] += amounts[options->measures[i]];
	return NULL;
}

static void builder_deinit(struct builder *builder)
{
	hash_table_deinit(&builder->task_labels);
	buffer_deinit(&builder->name);
	buffer_deinit(&builder->image);
	arena_deinit(&builder->arena);
}

struct pp_error *stack_tree_add(struct call_tree *tree, const struct profile *profile,
				const struct stack_tree_options *options)
{
	const struct frame_table *frames = &profile->analysis->frames;
	cleanup(builder_deinit) struct builder builder = { tree, options, frames->demangles };

	builder.labels =
		arena_array(&builder.arena, frames->frames.count + 1, sizeof(*builder.labels));
	if (!builder.labels)
		return error_no_memory();
	vector_for_each(row, &profile->rows) {
		if (row->event == options->event &&
		    !(options->leaves_out && options->leaves_out(options->context, row)))
			TRY(add_row(&builder, row));
	}
	return NULL;
}

bool profile_periods_differ(const struct profile *profile, const struct perf_event *event)
{
	struct weight all = profile->events[event->index].kept;
	uint64_t mean = all.period / MAX(all.samples, 1);

	vector_for_each(row, &profile->rows) {
		if (row->event == event && row->weight.period != row->weight.samples * mean)
			return true;
	}
	return event->is_off_cpu; /* one of its samples may sum many waits */
}

const struct perf_event *profile_next_event(const struct profile *profile,
					    const struct perf_event *previous)
{
	const struct event_list *events = &profile->analysis->capture->events;

	for (size_t i = previous ? previous->index + 1 : 0; i < events->all.count; i++) {
		if (profile->events[i].kept.samples)
			return events->all.items[i];
	}
	return NULL;
}
