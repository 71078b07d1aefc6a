#include "analyzer/profile/profile.h"

#include "analyzer/profile/profile_order.h"
#include "formats/base/threads/lock.h"

#define ROWS_AHEAD ((size_t)8)

struct sums {
	struct hash_table rows, branches;
	VECTOR(struct profile_row *) as_met; /* which is the order of their frames in memory too */
	struct arena arena;
};

struct builder {
	struct profile *profile;
	const struct profile_options *options;
	bool reads_values;
	pthread_mutex_t lock; /* of @stacks and the profile's arena */
	struct hash_table stacks;
	struct sums sums;
};

struct profile_worker {
	struct sums sums;
	struct weight *excluded; /* by event */
	struct value_reader values;
	struct branch_history history;
	struct hash_table tasks_by_comm;
	const struct task *last_task, *last_label;
};

static void sums_deinit(struct sums *sums)
{
	hash_table_deinit(&sums->rows);
	hash_table_deinit(&sums->branches);
	vector_deinit(&sums->as_met);
	arena_deinit(&sums->arena);
}

static bool is_same_row(const void *item, const void *key)
{
	const struct profile_row *a = item, *b = key;

	return a->leaf == b->leaf && a->task == b->task && a->event == b->event &&
	       a->parts[0] == b->parts[0] && a->parts[1] == b->parts[1] && a->values == b->values;
}

static uint64_t hash_row(const struct profile_row *row)
{
	return hash_u64(
		(uintptr_t)row->leaf + (uintptr_t)row->task * 3 + (uintptr_t)row->event * 7 +
		(uintptr_t)row->values * 5 +
		hash_u64((uintptr_t)row->parts[0] + ((uint64_t)(uintptr_t)row->parts[1] << 20)));
}

/* The row of @sums that is like @row; a new one has no weight yet. */
static struct pp_error *find_row(struct sums *sums, const struct profile_row *row,
				 struct profile_row **out)
{
	uint64_t hash = hash_row(row);

	*out = hash_table_find(&sums->rows, hash, is_same_row, row);
	if (*out)
		return NULL;
	*out = arena_copy(&sums->arena, row, sizeof(*row));
	if (!*out)
		return error_no_memory();
	(*out)->weight = (struct weight){ 0 };
	TRY(vector_push(&sums->as_met, *out));
	return hash_table_insert(&sums->rows, hash, *out);
}

static bool is_same_branch(const void *item, const void *key)
{
	return compare_branches(item, key) == 0;
}

static struct pp_error *add_branch(struct sums *sums, const struct branch_row *row)
{
	uint64_t hash = hash_combine(hash_combine((uintptr_t)row->from + row->cycles,
						  (uintptr_t)row->to + (uintptr_t)row->values),
				     (uintptr_t)row->block_start + (uintptr_t)row->task * 3 +
					     row->event->index);
	struct branch_row *known = hash_table_find(&sums->branches, hash, is_same_branch, row);

	if (known) {
		known->count += row->count;
		return NULL;
	}
	known = arena_copy(&sums->arena, row, sizeof(*row));
	return known ? hash_table_insert(&sums->branches, hash, known) : error_no_memory();
}

static bool is_same_stack(const void *item, const void *key)
{
	const struct stack *a = item, *b = key;

	return a->depth == b->depth &&
	       memcmp(a->frames, b->frames, a->depth * sizeof(struct frame *)) == 0;
}

/* Gives a worker's stack its one lasting copy. */
static struct pp_error *intern_stack(struct builder *builder, const struct stack *cached,
				     const struct stack **out)
{
	size_t size = cached->depth * sizeof(struct frame *);
	uint64_t hash = hash_bytes(cached->frames, size, 0);
	struct arena *arena = &builder->profile->arena;
	hold_lock(&builder->lock);
	struct stack *stack;

	*out = hash_table_find(&builder->stacks, hash, is_same_stack, cached);
	if (*out)
		return NULL;
	*out = stack = arena_new(arena, struct stack);
	if (!stack)
		return error_no_memory();
	*stack = (struct stack){ arena_copy(arena, cached->frames, size), cached->depth };
	return stack->frames ? hash_table_insert(&builder->stacks, hash, stack) : error_no_memory();
}

static struct pp_error *label_by_comm(struct builder *builder, struct profile_worker *worker,
				      const struct task *task)
{
	worker->last_task = task;
	worker->last_label = hash_table_get(&worker->tasks_by_comm, (uintptr_t)task->comm);
	if (worker->last_label)
		return NULL;
	TRY(task_intern(&builder->profile->analysis->frames, 0, 0, task->comm,
			&worker->last_label));
	return hash_table_put(&worker->tasks_by_comm, (uintptr_t)task->comm,
			      (void *)worker->last_label);
}

static struct pp_error *sum_branches(struct profile_worker *worker, const struct sample *sample,
				     const struct profile_row *row)
{
	/* Only with every branch recorded is the code between two records a straight run. */
	bool is_unfiltered = (sample->raw->event->attr.branch_sample_type &
			      (BRANCH_ANY | BRANCH_CALL_STACK)) == BRANCH_ANY;
	struct branch_entry entry, older;

	for (size_t i = 0; sample_branch(sample->raw, i, &entry); i++) {
		struct branch_row branch = {
			.event = row->event,
			.task = row->task,
			.values = row->values,
			.cycles = entry.cycles,
			.mispredicted = entry.mispredicted,
			.predicted = entry.predicted,
			.in_transaction = entry.in_transaction,
			.aborted = entry.aborted,
			.count = 1,
		};

		if (!entry.from && !entry.to)
			continue;
		TRY(resolve_code_address(sample, entry.from, &branch.from));
		TRY(resolve_code_address(sample, entry.to, &branch.to));
		if (is_unfiltered && sample_branch(sample->raw, i + 1, &older) && older.to &&
		    older.to <= entry.from)
			TRY(resolve_code_address(sample, older.to, &branch.block_start));
		TRY(add_branch(&worker->sums, &branch));
	}
	return NULL;
}

static struct pp_error *set_stack(struct builder *builder, const struct sample *sample,
				  void *const earlier[2], struct profile_row *row)
{
	size_t depth = 0;

	for (size_t i = 0; i < ARRAY_SIZE(row->parts); i++) {
		if (!sample->parts[i])
			continue;
		if (earlier[i])
			row->parts[i] = ((const struct profile_row *)earlier[i])->parts[i];
		else
			TRY(intern_stack(builder, sample->parts[i], &row->parts[i]));
		depth += sample->parts[i]->depth;
	}
	row->depth =
		(uint32_t)(builder->options->max_stack ? MIN(depth, builder->options->max_stack) :
							 depth);
	return NULL;
}

static void add_history(struct profile_row *row, const struct branch_sum *more)
{
	for (size_t i = 0; i < row->depth; i++)
		branch_sum_add(&row->history[i], &more[i]);
}

static struct pp_error *find_history_sum(struct builder *builder, struct profile_worker *worker,
					 const struct sample *sample, struct profile_row *row,
					 void **out)
{
	struct branch_history *history = &worker->history;
	struct profile_row *sum;

	TRY(branch_history_read(history, sample));
	row->depth = (uint32_t)MIN(history->frames.count, builder->options->max_stack ?: SIZE_MAX);
	TRY(intern_stack(builder, &(struct stack){ history->frames.items, row->depth },
			 &row->parts[0]));
	TRY(find_row(&worker->sums, row, &sum));
	if (!sum->history) {
		hold_lock(&builder->lock);

		sum->history =
			arena_array(&builder->profile->arena, row->depth, sizeof(*sum->history));
	}
	if (!sum->history)
		return error_no_memory();
	add_history(sum, history->sums.items);
	*out = sum;
	return NULL;
}

static struct pp_error *add_excluded(void *context, void *state, const struct perf_event *event,
				     struct weight weight)
{
	const struct builder *builder = context;
	struct profile_worker *worker = state;

	if (!worker->excluded)
		worker->excluded = calloc(builder->profile->analysis->capture->events.all.count,
					  sizeof(*worker->excluded));
	if (!worker->excluded)
		return error_no_memory();
	weight_add(&worker->excluded[event->counts_as->index], weight);
	return NULL;
}

static struct pp_error *find_sum(void *context, void *state, const struct sample *sample,
				 void *const earlier[2], void **out)
{
	struct profile_row row = { .event = sample->event->counts_as,
				   .task = sample->task,
				   .leaf = sample->leaf,
				   .depth = 1 };
	struct profile_row *sum = earlier[sample->parts[0] ? 0 : 1]; /* likely to be it again */
	struct builder *builder = context;
	const struct profile_options *options = builder->options;
	struct profile_worker *worker = state;

	if (!options->by_thread) {
		if (worker->last_task != sample->task)
			TRY(label_by_comm(builder, worker, sample->task));
		row.task = worker->last_label;
	}
	if (builder->reads_values)
		TRY(sample_values_read(&builder->profile->values, &worker->values, options->keys,
				       options->key_count, sample, &row.values));
	if (unlikely(options->with_branch_history))
		return find_history_sum(builder, worker, sample, &row, out);
	if (options->by_stack)
		TRY(set_stack(builder, sample, earlier, &row));
	if (options->with_branches)
		TRY(sum_branches(worker, sample, &row));
	if (unlikely(!sum || !is_same_row(sum, &row)))
		TRY(find_row(&worker->sums, &row, &sum));
	*out = sum;
	return NULL;
}

static struct pp_error *merge_sums(struct sums *into, struct sums *from)
{
	const struct branch_row *branch;

	if (!into->rows.count) {
		*into = *from;
		*from = (struct sums){ 0 };
	}
	for (size_t i = 0; i < from->as_met.count; i++) {
		struct profile_row *const *rows = from->as_met.items, *sum;

		if (i + 2 * ROWS_AHEAD < from->as_met.count) {
			hash_table_prefetch(&into->rows, hash_row(rows[i + 2 * ROWS_AHEAD]));
			prefetch(hash_table_find(&into->rows, hash_row(rows[i + ROWS_AHEAD]), NULL,
						 NULL));
		}
		TRY(find_row(into, rows[i], &sum));
		weight_add(&sum->weight, rows[i]->weight);
		if (sum->history != rows[i]->history)
			add_history(sum, rows[i]->history);
	}
	hash_table_for_each(branch, &from->branches)
		TRY(add_branch(into, branch));
	return NULL;
}

static struct pp_error *finish_worker(void *context, void *state)
{
	struct builder *builder = context;
	struct profile *profile = builder->profile;
	struct profile_worker *worker = state;
	struct pp_error *error =
		worker->sums.rows.count ? merge_sums(&builder->sums, &worker->sums) : NULL;

	for (size_t i = 0; worker->excluded && i < profile->analysis->capture->events.all.count;
	     i++)
		weight_add(&profile->events[i].all, worker->excluded[i]);
	sums_deinit(&worker->sums);
	hash_table_deinit(&worker->tasks_by_comm);
	value_reader_deinit(&worker->values);
	branch_history_deinit(&worker->history);
	free(worker->excluded);
	return error;
}

static struct pp_error *build(struct builder *builder)
{
	struct profile *profile = builder->profile;
	struct analysis *analysis = profile->analysis;
	const struct profile_options *options = builder->options;
	const struct walk walk = {
		.filter = options->filter,
		.wants_chains = options->by_stack,
		.context = builder,
		.worker_size = sizeof(struct profile_worker),
		.finish_worker = finish_worker,
	};
	struct walk_sums sums = { SUM_BY_ANYTHING, find_sum, add_excluded };
	const struct branch_row *branch;

	profile->events = arena_array(&profile->arena, analysis->capture->events.all.count,
				      sizeof(*profile->events));
	if (!profile->events)
		return error_no_memory();
	if (!builder->reads_values && !options->with_branches && !options->with_branch_history)
		sums.key = options->by_thread ? SUM_BY_THREAD : SUM_BY_COMM;
	TRY(walk_summing(analysis, &walk, &sums));
	TRY(vector_reserve(&profile->rows, builder->sums.rows.count));
	vector_for_each(item, &builder->sums.as_met) {
		const struct profile_row *row = *item;

		weight_add(&profile->events[row->event->index].all, row->weight);
		weight_add(&profile->events[row->event->index].kept, row->weight);
		TRY(vector_push(&profile->rows, *row));
	}
	hash_table_for_each(branch, &builder->sums.branches)
		TRY(vector_push(&profile->branches, *branch));
	return frames_tell_apart(&analysis->frames);
}

struct pp_error *profile_build(struct analysis *analysis, const struct profile_options *options,
			       struct profile **out)
{
	auto_profile struct profile *profile = calloc(1, sizeof(*profile));
	struct profile_options needed = *options;
	struct builder builder = { profile, &needed, .lock = PTHREAD_MUTEX_INITIALIZER };
	struct pp_error *error;

	if (!profile)
		return error_no_memory();
	profile->analysis = analysis;
	profile->values = (struct value_store){ PTHREAD_MUTEX_INITIALIZER };
	for (size_t i = 0; i < options->key_count; i++) {
		needed.by_thread |= options->keys[i]->of_thread != NULL;
		needed.with_branches |= key_needs_branches(options->keys[i]);
		builder.reads_values |= options->keys[i]->of_sample != NULL;
	}
	error = build(&builder);
	sums_deinit(&builder.sums);
	hash_table_deinit(&builder.stacks);
	TRY(error);
	if (!options->in_any_order) {
		vector_sort(&profile->rows, compare_rows);
		vector_sort(&profile->branches, compare_branches);
	}
	*out = take(profile);
	return NULL;
}

void profile_destroy(struct profile *profile)
{
	if (!profile)
		return;
	vector_deinit(&profile->rows);
	vector_deinit(&profile->branches);
	value_store_deinit(&profile->values);
	arena_deinit(&profile->arena);
	free(profile);
}
