#include "analyzer/views/html/page_stacks.h"

#include "analyzer/profile/frame_labels.h"

#define NONE (-1)

static struct pp_error *number_label(struct page_stacks *stacks, struct page_label label,
				     uint32_t *out)
{
	TRY(class_of(&stacks->label_classes,
		     (uint64_t[]){ (uintptr_t)label.name, (uintptr_t)label.image, label.kind,
				   label.is_inlined },
		     4, out));
	if (*out == stacks->labels.count)
		TRY(vector_push(&stacks->labels, label));
	stacks->labels.items[*out].is_inferred |= label.is_inferred;
	return NULL;
}

static int64_t listing_number(const struct page_stacks *stacks, const struct hot_function *function)
{
	return function && function->listing ? function->listing - stacks->code->listings.items :
					       NONE;
}

/* Only listed code keeps its instructions apart, which keeps the tree small. */
static struct pp_error *number_site(struct page_stacks *stacks, struct page_label label,
				    uint64_t link_addr, uint32_t *out)
{
	int64_t listing = listing_number(stacks, label.function);
	uint32_t insn =
		listing == NONE ? NO_INSN : listing_find(label.function->listing, link_addr);
	uint32_t number;

	if (insn == NO_INSN)
		listing = NONE;
	TRY(number_label(stacks, label, &number));
	TRY(class_of(&stacks->site_classes, (uint64_t[]){ number, (uint64_t)listing, insn }, 3,
		     out));
	if (*out < stacks->site_labels.count)
		return NULL;
	TRY(vector_push(&stacks->site_labels, number));
	TRY(vector_push(&stacks->site_listings, listing));
	return vector_push(&stacks->site_insns, listing == NONE ? 0 : insn);
}

static struct pp_error *describe_level(struct page_stacks *stacks, const struct frame *frame,
				       size_t level, struct page_label *out)
{
	struct listed_function function = { 0 };

	*out = (struct page_label){ .kind = frame_code_kind(frame),
				    .is_inlined = level + 1 < frame_level_count(frame),
				    .is_inferred = frame->place.is_inferred };
	frame_put_label(&stacks->text, frame, level, stacks->demangles);
	TRY(string_pool_take(&stacks->strings, &stacks->text, &out->name));
	buffer_puts(&stacks->text, frame_object_name(frame));
	TRY(string_pool_take(&stacks->strings, &stacks->text, &out->image));
	out->key = out->name;
	if (!frame->function)
		return NULL;
	frame_put_portable_name(&stacks->text, frame, level, stacks->demangles);
	TRY(string_pool_take(&stacks->strings, &stacks->text, &out->key));
	if (!out->is_inlined)
		TRY(annotator_function_at(&frame->place, &function));
	out->function = function.symbol ? hot_code_find(stacks->code, &function) : NULL;
	return NULL;
}

struct pp_error *page_stacks_label(struct page_stacks *stacks, const struct frame *frame,
				   uint32_t *out)
{
	struct page_label label;

	TRY(describe_level(stacks, frame, frame_level_count(frame) - 1, &label));
	return number_label(stacks, label, out);
}

static struct pp_error *descend(struct page_stacks *stacks, uint32_t site, int64_t *node)
{
	uint32_t child;

	TRY(class_of(&stacks->node_classes, (uint64_t[]){ (uint64_t)*node, site }, 2, &child));
	if (child == stacks->node_sites.count) {
		TRY(vector_push(&stacks->node_climbs, child - *node));
		TRY(vector_push(&stacks->node_sites, site));
	}
	*node = child;
	return NULL;
}

static struct pp_error *descend_frame(struct page_stacks *stacks, const struct frame *frame,
				      int64_t *node)
{
	uint32_t *sites = hash_table_get(&stacks->sites_by_frame, (uintptr_t)frame);
	size_t count = stacks->shows_inlines ? frame_level_count(frame) : 1;
	struct page_label label;

	if (!sites) {
		sites = arena_array(&stacks->strings.arena, count, sizeof(*sites));
		if (!sites)
			return error_no_memory();
		for (size_t i = 0; i < count; i++) {
			TRY(describe_level(stacks, frame, frame_level_count(frame) - 1 - i,
					   &label));
			TRY(number_site(stacks, label,
					frame->place.link_addr - frame->place.is_return,
					&sites[i]));
		}
		TRY(hash_table_put(&stacks->sites_by_frame, (uintptr_t)frame, sites));
	}
	for (size_t i = 0; i < count; i++)
		TRY(descend(stacks, sites[i], node));
	return NULL;
}

static struct pp_error *descend_task(struct page_stacks *stacks, const struct task *task,
				     int64_t *node)
{
	struct page_label label = { .kind = CODE_TASK };
	uint32_t site;

	TRY(string_pool_take(&stacks->strings, &stacks->text, &label.image));
	buffer_puts(&stacks->text, *task->comm ? task->comm : "[unnamed]");
	TRY(string_pool_take(&stacks->strings, &stacks->text, &label.name));
	label.key = label.name;
	TRY(number_site(stacks, label, 0, &site));
	return descend(stacks, site, node);
}

static struct pp_error *number_row(struct page_stacks *stacks, int64_t task, uint32_t cpu,
				   int64_t node, uint32_t *out)
{
	TRY(class_of(&stacks->row_classes, (uint64_t[]){ (uint64_t)task, cpu, (uint64_t)node }, 3,
		     out));
	if (*out < stacks->row_nodes.count)
		return NULL;
	TRY(vector_push(&stacks->row_tasks, task));
	TRY(vector_push(&stacks->row_cpus, cpu == NO_CPU ? NONE : (int64_t)cpu));
	return vector_push(&stacks->row_nodes, node);
}

struct pp_error *page_stacks_blank_row(struct page_stacks *stacks, uint32_t cpu, uint32_t *out)
{
	return number_row(stacks, NONE, cpu, NONE, out);
}

enum {
	TUPLE_TASK,
	TUPLE_CPU,
	TUPLE_FRAMES
};

/* The sampled frame comes first, in place of the chain's first if that is of the same function. */
static struct pp_error *fill_tuple(struct page_stacks *stacks, const struct sample *sample)
{
	bool is_first = true;

	stacks->tuple.count = 0;
	TRY(vector_push(&stacks->tuple, (uintptr_t)sample->task));
	TRY(vector_push(&stacks->tuple, sample->raw->cpu));
	TRY(vector_push(&stacks->tuple, (uintptr_t)sample->leaf));
	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++) {
		for (size_t i = 0; sample->parts[part] && i < sample->parts[part]->depth; i++) {
			const struct frame *frame = sample->parts[part]->frames[i];

			if (!is_first || frame->function != sample->leaf->function)
				TRY(vector_push(&stacks->tuple, (uintptr_t)frame));
			is_first = false;
		}
	}
	if (stacks->max_stack)
		stacks->tuple.count = MIN(stacks->tuple.count, TUPLE_FRAMES + stacks->max_stack);
	return NULL;
}

static struct pp_error *add_stack(struct page_stacks *stacks, const struct sample *sample)
{
	int64_t node = NONE;
	uint32_t task, row;

	TRY(class_of(&stacks->task_classes, &stacks->tuple.items[TUPLE_TASK], 1, &task));
	if (task == stacks->tasks.count)
		TRY(vector_push(&stacks->tasks, sample->task));
	TRY(descend_task(stacks, sample->task, &node));
	for (size_t i = stacks->tuple.count; i-- > TUPLE_FRAMES;)
		TRY(descend_frame(stacks, (const struct frame *)(uintptr_t)stacks->tuple.items[i],
				  &node));
	TRY(number_row(stacks, task, sample->raw->cpu, node, &row));
	return vector_push(&stacks->rows_by_sample, row);
}

struct pp_error *page_stacks_row(struct page_stacks *stacks, const struct sample *sample,
				 uint32_t *out)
{
	uint32_t class;

	TRY(fill_tuple(stacks, sample));
	TRY(class_of(&stacks->sample_classes, stacks->tuple.items, stacks->tuple.count, &class));
	if (class == stacks->rows_by_sample.count)
		TRY(add_stack(stacks, sample));
	*out = (uint32_t)stacks->rows_by_sample.items[class];
	return NULL;
}

void page_column_put(struct json *json, const char *key, const page_column *column)
{
	json_begin_array(json, key);
	vector_for_each(number, column)
		json_int(json, NULL, *number);
	json_end_array(json);
}

static void put_label(const struct page_stacks *stacks, const struct page_label *label,
		      bool with_key, struct json *json)
{
	json_begin_object(json, NULL);
	json_safe_string(json, "name", label->name);
	json_safe_string(json, "image", label->image);
	json_string(json, "kind", code_kind_name(label->kind));
	json_bool(json, "isInlined", label->is_inlined);
	json_bool(json, "isInferred", label->is_inferred);
	json_int(json, "listing", listing_number(stacks, label->function));
	if (label->function && label->function->refusal)
		json_safe_string(json, "refusal", label->function->refusal->message);
	if (with_key && label->key != label->name)
		json_safe_string(json, "key", label->key);
	json_end_object(json);
}

void page_stacks_put(const struct page_stacks *stacks, bool with_keys, struct json *json)
{
	json_begin_array(json, "labels");
	vector_for_each(label, &stacks->labels)
		put_label(stacks, label, with_keys, json);
	json_end_array(json);
	json_begin_array(json, "tasks");
	vector_for_each(task, &stacks->tasks) {
		json_begin_object(json, NULL);
		json_safe_string(json, "name", *(*task)->comm ? (*task)->comm : "[unnamed]");
		json_int(json, "pid", (*task)->pid);
		json_int(json, "tid", (*task)->tid);
		json_end_object(json);
	}
	json_end_array(json);
	page_column_put(json, "siteLabels", &stacks->site_labels);
	page_column_put(json, "siteListings", &stacks->site_listings);
	page_column_put(json, "siteInsns", &stacks->site_insns);
	page_column_put(json, "nodeClimbs", &stacks->node_climbs);
	page_column_put(json, "nodeSites", &stacks->node_sites);
	page_column_put(json, "rowTasks", &stacks->row_tasks);
	page_column_put(json, "rowCpus", &stacks->row_cpus);
	page_column_put(json, "rowNodes", &stacks->row_nodes);
}

void page_stacks_deinit(struct page_stacks *stacks)
{
	page_column *columns[] = { &stacks->site_labels,   &stacks->site_listings,
				   &stacks->site_insns,	   &stacks->node_climbs,
				   &stacks->node_sites,	   &stacks->row_tasks,
				   &stacks->row_cpus,	   &stacks->row_nodes,
				   &stacks->rows_by_sample };
	struct class_table *tables[] = { &stacks->label_classes, &stacks->task_classes,
					 &stacks->site_classes,	 &stacks->node_classes,
					 &stacks->row_classes,	 &stacks->sample_classes };

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		vector_deinit(columns[i]);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		class_table_deinit(tables[i]);
	vector_deinit(&stacks->labels);
	vector_deinit(&stacks->tasks);
	vector_deinit(&stacks->tuple);
	hash_table_deinit(&stacks->sites_by_frame);
	buffer_deinit(&stacks->text);
	string_pool_deinit(&stacks->strings);
}
