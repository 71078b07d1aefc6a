#include "analyzer/report/report.h"

#include "analyzer/profile/classes.h"
#include "analyzer/report/entry_order.h"
#include "analyzer/report/report_keys.h"

#define ROWS_PER_STEP ((ptrdiff_t)2) /* of look_ahead() */

struct builder {
	struct report *report;
	const struct profile *profile;
	struct class_table scope_classes, graph_classes, contexts;
	struct report_table **table_of_event;
	struct hash_table entries; /* by context and scope class */
	size_t row_number;
};

/* One row, on its way to its entries. */
struct row_context {
	struct subject subject;
	struct report_table *table;
	size_t column;
	uint32_t class;
	struct weight weight;
};

unsigned int report_key_traits(const struct report_options *options)
{
	unsigned int traits = 0;

	for (size_t i = 0; i < options->key_count; i++)
		traits |= options->keys[i]->traits;
	return traits;
}

struct profile_options report_profile_options(const struct report_options *options)
{
	return (struct profile_options){
		.keys = options->keys,
		.key_count = options->key_count,
		.by_stack = options->with_children || options->graph.is_wanted,
		.with_branches = options->of_branches,
		.with_branch_history = options->with_branch_history,
		.in_any_order = true,
	};
}

/* The class of @subject by the keys of its scope, or by all the others. */
static struct pp_error *classify(const struct report_options *options, struct class_table *classes,
				 const struct subject *subject, bool of_scope, uint64_t salt,
				 uint32_t *out)
{
	uint64_t values[1 + MOST_SORT_KEYS * IDENTITY_SIZE];
	size_t count = 0;

	values[count++] = salt;
	for (size_t i = 0; i < options->key_count; i++) {
		if ((key_is_of_scope(options->keys[i]) &&
		     !(options->keys[i]->traits & KEY_OF_TARGET)) == of_scope) {
			key_identity(options->keys[i], subject, values + count);
			count += IDENTITY_SIZE;
		}
	}
	return class_of(classes, values, count, out);
}

static bool fits_symbol_part(const struct report_options *options, const struct frame_scope *scope)
{
	return !options->symbol_part || (scope->name && strstr(scope->name, options->symbol_part));
}

static struct scope_options scope_options_of(const struct report_options *options)
{
	struct scope_options wanted = {
		.with_sources = options->graph.is_wanted && options->graph.key != GRAPH_BY_FUNCTION,
		.with_inlines = options->with_inlines,
		.with_full_paths = options->with_full_paths,
	};

	for (size_t i = 0; i < options->key_count; i++)
		wanted.with_sources |= options->keys[i]->of_source != NULL;
	return wanted;
}

bool report_needs_sources(const struct report_options *options)
{
	struct scope_options wanted = scope_options_of(options);

	return wanted.with_sources || wanted.with_inlines;
}

static struct pp_error *make_scopes(struct builder *builder)
{
	struct report *report = builder->report;
	const struct report_options *options = &report->options;
	struct analysis *analysis = builder->profile->analysis;
	struct scope_options wanted = scope_options_of(options);

	if (report_needs_sources(options))
		TRY(frames_find_sources(&analysis->frames,
					wanted.with_inlines ? SOURCE_WITH_INLINES :
							      SOURCE_LINE_ONLY,
					analysis->warnings));
	TRY(scope_table_init(&report->scopes, &analysis->frames, &wanted));
	vector_for_each(item, &report->scopes.all) {
		struct frame_scope *scope = *item;
		uint64_t identity[IDENTITY_SIZE];

		TRY(classify(options, &builder->scope_classes, &(struct subject){ .scope = scope },
			     true, fits_symbol_part(options, scope), &scope->entry_class));
		if (!options->graph.is_wanted)
			continue;
		scope_identity(scope, identity);
		identity[2] =
			options->graph.key == GRAPH_BY_ADDRESS	   ? scope->frame->addr :
			options->graph.key == GRAPH_BY_SOURCE_LINE ? (uintptr_t)scope->source_line :
								     0;
		TRY(class_of(&builder->graph_classes, identity, IDENTITY_SIZE,
			     &scope->graph_class));
	}
	report->graph_class_count = (uint32_t)builder->graph_classes.by_tuple.count;
	return NULL;
}

static struct pp_error *make_tables(struct builder *builder)
{
	const struct event_list *events = &builder->profile->analysis->capture->events;
	struct report *report = builder->report;
	const struct report_options *options = &report->options;

	builder->table_of_event =
		arena_array(&report->arena, events->all.count, sizeof(struct report_table *));
	if (!builder->table_of_event)
		return error_no_memory();
	TRY(vector_reserve(&report->tables, events->all.count));
	for (size_t first = 0, count; first < events->all.count; first += count) {
		struct report_table *table = &report->tables.items[report->tables.count++];

		count = options->grouping == GROUP_ALL	? events->all.count :
			options->grouping == GROUP_NONE ? 1 :
							  events->all.items[first]->group_size;
		*table = (struct report_table){ events->all.items + first, count,
						arena_array(&report->arena, count,
							    sizeof(struct weight)) };
		if (!table->totals)
			return error_no_memory();
		for (size_t i = 0; i < count; i++) {
			const struct event_weight *weight = &builder->profile->events[first + i];

			builder->table_of_event[first + i] = table;
			if (!options->of_branches)
				table->totals[i] =
					options->is_relative ? weight->kept : weight->all;
		}
		while (table->event_count > 1 &&
		       event_is_dummy(table->events[table->event_count - 1]) &&
		       !table->totals[table->event_count - 1].samples)
			table->event_count--;
	}
	return NULL;
}

static struct pp_error *enter_row(struct builder *builder, const struct perf_event *event,
				  struct row_context *row)
{
	row->table = builder->table_of_event[event->index];
	row->column = event->index - row->table->events[0]->index;
	builder->row_number++;
	return classify(&builder->report->options, &builder->contexts, &row->subject, false,
			row->table->events[0]->index, &row->class);
}

struct report_entry *report_entry_create(struct report *report, size_t events)
{
	struct report_entry *entry = arena_alloc(
		&report->arena, sizeof(*entry) + entry_weight_count(&report->options, events) *
							 sizeof(struct weight));

	if (entry) {
		entry->self = (struct weight *)(entry + 1);
		entry->children = entry->self + events;
	}
	return entry;
}

static struct pp_error *find_entry(struct builder *builder, const struct row_context *row,
				   const struct frame_scope *scope, struct report_entry **out)
{
	uint64_t key = (uint64_t)row->class << 32 | scope->entry_class;
	struct report_entry *entry;

	*out = hash_table_get(&builder->entries, key);
	if (likely(*out))
		return NULL;
	*out = entry = report_entry_create(builder->report, row->table->event_count);
	if (!entry)
		return error_no_memory();
	entry->subject = row->subject;
	entry->subject.scope = scope;
	TRY(vector_push(&row->table->entries, entry));
	return hash_table_put(&builder->entries, key, entry);
}

static const struct frame_scope *own_scope(const struct builder *builder, const struct frame *frame)
{
	return &builder->report->scopes.by_frame[frame->id].own;
}

/* With children, as in perf, a sample is the own cost of the function that has the symbol. */
static const struct frame_scope *sampled_scope(const struct builder *builder,
					       const struct frame *frame)
{
	const struct report *report = builder->report;

	if (unlikely(report->options.with_inlines) && !report->options.with_children)
		return report->scopes.by_frame[frame->id].levels;
	return own_scope(builder, frame);
}

static void add_by_mode(struct report_entry *entry, const struct row_context *row,
			enum cpu_mode mode, struct weight weight)
{
	enum figure figure = mode == MODE_KERNEL       ? FIGURE_KERNEL :
			     mode == MODE_USER	       ? FIGURE_USER :
			     mode == MODE_GUEST_KERNEL ? FIGURE_GUEST_KERNEL :
							 FIGURE_GUEST_USER;

	if (figure != FIGURE_GUEST_USER || mode == MODE_GUEST_USER)
		weight_add(&entry_figure(entry, figure, row->table->event_count)[row->column],
			   weight);
}

static struct pp_error *add_branch(struct builder *builder, const struct branch_row *branch)
{
	struct row_context row = { .subject = { branch->task, branch->values,
						own_scope(builder, branch->from),
						own_scope(builder, branch->to), branch } };
	const struct weight weight = { branch->count, branch->count };
	struct report_entry *entry;

	TRY(enter_row(builder, branch->event, &row));
	if (row.column >= row.table->event_count)
		return NULL;
	TRY(find_entry(builder, &row, row.subject.scope, &entry));
	weight_add(&entry->self[row.column], weight);
	weight_add(&entry->children[row.column], weight);
	if (builder->report->options.by_mode)
		add_by_mode(entry, &row, branch->from->mode, weight);
	weight_add(&row.table->totals[row.column], weight);
	return NULL;
}

static struct pp_error *spell_out_stack(struct builder *builder, const struct profile_row *row)
{
	bool from_callers = builder->report->options.graph.from_callers;

	for (size_t i = 0; i < row->depth; i++) {
		const struct frame_scopes *scopes =
			&builder->report->scopes.by_frame
				 [row_frame(row, from_callers ? row->depth - 1 - i : i)->id];

		for (size_t level = 0; level < scopes->level_count; level++)
			TRY(vector_push(
				&builder->report->stack_scopes,
				&scopes->levels[from_callers ? scopes->level_count - 1 - level :
							       level]));
	}
	return NULL;
}

/* What is known of a branch goes with the innermost function at its source. */
static struct pp_error *spell_out_branches(struct report *report, const struct profile_row *row)
{
	bool from_callers = report->options.graph.from_callers;

	for (size_t i = 0; i < row->depth; i++) {
		size_t index = from_callers ? row->depth - 1 - i : i;
		size_t levels = report->scopes.by_frame[row_frame(row, index)->id].level_count;

		for (size_t level = 0; level < levels; level++)
			TRY(vector_push(&report->stack_branches,
					level == (from_callers ? levels - 1 : 0) ?
						&row->history[index] :
						NULL));
	}
	return NULL;
}

/* Counts a row once for each entry, however often recursion brings it up. */
static inline struct pp_error *credit(struct builder *builder, struct report_entry *entry,
				      const struct row_context *row, size_t start)
{
	const struct report *report = builder->report;

	if (entry->last_row == builder->row_number)
		return NULL;
	entry->last_row = builder->row_number;
	weight_add(&entry->children[row->column], row->weight);
	entry->subject.samples += row->weight.samples;
	if (row->column || !report->options.graph.is_wanted)
		return NULL;
	entry->deepest = MAX(entry->deepest, report->stack_scopes.count - start);
	return vector_push(&entry->paths, (struct stack_part){ (uint32_t)report->stacks.count - 1,
							       (uint32_t)start });
}

/* The sampled function's graph has the whole stack; any other's has the rest from there on. */
static struct pp_error *add_row(struct builder *builder, const struct profile_row *source)
{
	struct row_context row = { .subject = { source->task, source->values },
				   .weight = source->weight };
	struct report *report = builder->report;
	const struct report_options *options = &report->options;
	size_t start = options->graph.is_wanted ? report->stack_scopes.count : 0;
	struct report_entry *entry;

	report->stack_scopes.count = start;
	if (options->with_children || options->graph.is_wanted)
		TRY(spell_out_stack(builder, source));
	if (unlikely(source->history) && options->graph.is_wanted)
		TRY(spell_out_branches(report, source));
	if (report->stack_scopes.count > UINT32_MAX)
		return error_new(
			PP_ELIMIT,
			"the distinct stacks have over four billion frames; use --max-stack or -g none");
	if (options->graph.is_wanted)
		TRY(vector_push(
			&report->stacks,
			(struct report_stack){ row.weight, (uint32_t)report->stack_scopes.count }));
	TRY(enter_row(builder, source->event, &row));
	TRY(find_entry(builder, &row, sampled_scope(builder, source->leaf), &entry));
	weight_add(&entry->self[row.column], row.weight);
	if (unlikely(options->by_mode))
		add_by_mode(entry, &row, source->leaf->mode, row.weight);
	TRY(credit(builder, entry, &row, start));
	for (; options->with_children && start < report->stack_scopes.count; start++) {
		TRY(find_entry(builder, &row, report->stack_scopes.items[start], &entry));
		TRY(credit(builder, entry, &row, start));
	}
	return NULL;
}

/*
 * Each step fetches, for a row further on, what the next step reads. With the prefetching in
 * profile.c, this saves about a tenth of a report of 150,000 random stacks.
 */
static void look_ahead(const struct builder *builder, const struct profile_row *row)
{
	const struct profile_row *for_scopes, *for_frames, *for_lists, *for_stacks;

	if (vector_last(&builder->profile->rows) - row < 4 * ROWS_PER_STEP)
		return;
	for_scopes = row + ROWS_PER_STEP;
	for_frames = for_scopes + ROWS_PER_STEP;
	for_lists = for_frames + ROWS_PER_STEP;
	for_stacks = for_lists + ROWS_PER_STEP;
	for (size_t part = 0; part < ARRAY_SIZE(row->parts); part++) {
		const struct stack *stack = for_lists->parts[part];

		prefetch(for_stacks->parts[part]);
		if (stack)
			prefetch_all(stack->frames, stack->depth * sizeof(struct frame *));
	}
	for (size_t i = 0; i < for_frames->depth; i++)
		prefetch(&row_frame(for_frames, i)->id);
	for (size_t i = 0; i < for_scopes->depth; i++)
		prefetch(&builder->report->scopes.by_frame[row_frame(for_scopes, i)->id]);
}

static void drop_unwanted(const struct report_options *options, struct report_table *table)
{
	size_t kept = 0;

	vector_for_each(item, &table->entries) {
		struct report_entry *entry = *item;

		if (fits_symbol_part(options, entry->subject.scope) &&
		    !(options->needed_parent &&
		      parent_is_other(key_value_of(options->needed_parent, &entry->subject)))) {
			table->entries.items[kept++] = entry;
			continue;
		}
		for (size_t i = 0; options->is_relative && i < table->event_count; i++) {
			table->totals[i].samples -= entry->self[i].samples;
			table->totals[i].period -= entry->self[i].period;
		}
		vector_deinit(&entry->paths);
	}
	table->entries.count = kept;
}

static struct pp_error *build(struct builder *builder)
{
	struct report *report = builder->report;
	size_t kept = 0;

	TRY(make_scopes(builder));
	TRY(make_tables(builder));
	if (report->options.of_branches) {
		vector_for_each(branch, &builder->profile->branches)
			TRY(add_branch(builder, branch));
	} else {
		vector_for_each(row, &builder->profile->rows) {
			look_ahead(builder, row);
			TRY(add_row(builder, row));
		}
	}
	vector_for_each(table, &report->tables) {
		if (table->entries.count)
			report->tables.items[kept++] = *table;
	}
	report->tables.count = kept;
	vector_for_each(table, &report->tables) {
		if (report->options.symbol_part || report->options.needed_parent)
			drop_unwanted(&report->options, table);
		TRY(table_put_in_order(report, table));
	}
	return NULL;
}

struct pp_error *report_build(const struct profile *profile, const struct report_options *options,
			      struct report **out)
{
	auto_report struct report *report = calloc(1, sizeof(*report));
	struct builder builder = { report, profile };
	struct pp_error *error;

	if (!report)
		return error_no_memory();
	report->options = *options;
	error = build(&builder);
	class_table_deinit(&builder.scope_classes);
	class_table_deinit(&builder.graph_classes);
	class_table_deinit(&builder.contexts);
	hash_table_deinit(&builder.entries);

	if (!error)
		*out = take(report);
	return error;
}

void report_destroy(struct report *report)
{
	if (!report)
		return;
	vector_for_each(table, &report->tables) {
		vector_for_each(entry, &table->entries)
			vector_deinit(&(*entry)->paths);
		vector_deinit(&table->entries);
		vector_deinit(&table->outline);
	}
	vector_deinit(&report->tables);
	vector_deinit(&report->stacks);
	vector_deinit(&report->stack_scopes);
	vector_deinit(&report->stack_branches);
	scope_table_deinit(&report->scopes);
	arena_deinit(&report->arena);
	free(report);
}
