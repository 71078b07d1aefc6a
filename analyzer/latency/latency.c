#include "analyzer/latency/latency.h"

#include "analyzer/latency/latency_keys.h"
#include "analyzer/latency/slowest.h"
#include "analyzer/profile/classes.h"
#include "formats/base/keyed_sort.h"

/* Intervals that the keys cannot tell apart. */
struct group {
	struct latency_table *table;
	struct subject subject;
	const struct frame *leaf;
	struct distribution durations;
	uint64_t errors;
};

struct group_set {
	struct class_table classes;
	VECTOR(struct group) all; /* by class */
};

struct builder {
	struct latency *latency;
	struct analysis *analysis;
	const struct latency_options *options;
	struct latency_table *table_of_kind[INTERVAL_KIND_COUNT];
	bool by_task, by_code, by_source;
	bool has_any;
	struct value_reader reader;
	/* Scopes are known only after the walk. Until then, frames stand in for them. */
	struct group_set by_frame, by_keys;
	struct buffer text;
};

static struct pp_error *find_group(struct group_set *set, const uint64_t *identity, size_t size,
				   const struct group *model, struct group **out)
{
	uint32_t class;

	TRY(class_of(&set->classes, identity, size, &class));
	if (class == set->all.count)
		TRY(vector_push(&set->all,
				(struct group){ model->table, model->subject, model->leaf }));
	*out = &set->all.items[class];
	return NULL;
}

static void group_set_deinit(struct group_set *set)
{
	vector_for_each(group, &set->all)
		distribution_deinit(&group->durations);
	vector_deinit(&set->all);
	class_table_deinit(&set->classes);
}

static struct pp_error *keep_text(struct builder *builder, const char *text, const char **out)
{
	*out = string_pool_intern(&builder->latency->namer.texts, text, SIZE_MAX);
	return *out ? NULL : error_no_memory();
}

static struct pp_error *make_item(struct builder *builder, const struct interval *interval,
				  const struct sample *sample, struct latency_item *out)
{
	*out = (struct latency_item){ interval->kind,
				      interval->cpu,
				      interval->begin,
				      interval->end,
				      .result = interval->result,
				      .has_result = interval->has_result,
				      .is_idle = interval->is_idle,
				      .is_estimated = interval->is_estimated,
				      .task = sample->task };
	if (interval->kind == INTERVAL_CUSTOM && *interval->text)
		TRY(keep_text(builder, interval->text, &out->key));
	if (interval_failed(interval)) {
		builder->text.size = 0;
		error_put_name(&builder->text, builder->analysis->arch, interval->result);
		TRY(keep_text(builder, buffer_string(&builder->text), &out->error));
	}
	TRY(interval_peer_task(builder->analysis, &interval->waker, &out->waker));
	TRY(interval_peer_task(builder->analysis, &interval->other, &out->previous));
	return interval_name(&builder->latency->namer, interval, sample, &out->name);
}

static struct pp_error *add_to_group(struct builder *builder, struct latency_table *table,
				     const struct interval *interval, const struct sample *sample)
{
	struct group model = { table, { sample->task }, sample->leaf }, *group;

	TRY(sample_values_read(&builder->latency->values, &builder->reader, table->keys,
			       table->key_count, sample, &model.subject.values));
	TRY(find_group(&builder->by_frame,
		       (uint64_t[]){ table->kind, builder->by_task ? (uintptr_t)sample->task : 0,
				     builder->by_code ? (uintptr_t)sample->leaf : 0,
				     (uintptr_t)model.subject.values },
		       4, &model, &group));
	table->has_results |= interval->has_result && interval->kind != INTERVAL_LOCK;
	group->errors += interval_failed(interval);
	if (!interval->is_sum)
		return distribution_add(&group->durations, interval_length(interval));
	group->durations.summed += interval_length(interval);
	return NULL;
}

static struct pp_error *add_interval(void *context, const struct interval *interval,
				     const struct sample *sample)
{
	struct builder *builder = context;
	struct latency_table *table = builder->table_of_kind[interval->kind];
	const struct latency_options *options = builder->options;
	bool is_slow = slowest_has_room(table, options->slowest, interval_length(interval));
	struct latency_item item;

	builder->has_any = true;
	if (!options->lists)
		TRY(add_to_group(builder, table, interval, sample));
	if (interval->is_sum)
		note(builder->analysis->warnings,
		     "%s: perf record --off-cpu kept only sums of the shorter waits, and those count towards totals alone; record with a lower --off-cpu-thresh to see each",
		     builder->analysis->capture->name);
	if (interval->is_sum || !(is_slow || options->lists))
		return NULL;
	TRY(make_item(builder, interval, sample, &item));
	if (is_slow)
		TRY(slowest_add(table, options->slowest, &item, interval, sample));
	return options->lists ? vector_push(&builder->latency->list, item) : NULL;
}

static struct pp_error *merge_group(struct builder *builder, struct group *part)
{
	uint64_t identity[1 + MOST_LATENCY_KEYS * IDENTITY_SIZE] = { part->table->kind };
	const struct latency_table *table = part->table;
	struct group *whole;

	if (builder->by_code)
		part->subject.scope = &builder->latency->scopes.by_frame[part->leaf->id].own;
	for (size_t i = 0; i < table->key_count; i++)
		key_identity(table->keys[i], &part->subject, identity + 1 + i * IDENTITY_SIZE);
	TRY(find_group(&builder->by_keys, identity, 1 + table->key_count * IDENTITY_SIZE, part,
		       &whole));
	whole->errors += part->errors;
	TRY(distribution_merge(&whole->durations, &part->durations));
	distribution_deinit(&part->durations);
	return NULL;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct latency_row *a = left, *b = right;
	const struct latency_table *table = context;
	int order = COMPARE(b->durations.total, a->durations.total);

	for (size_t i = 0; !order && i < table->key_count; i++)
		order = key_compare(table->keys[i], &a->subject, &b->subject);
	return order;
}

static struct pp_error *make_rows(struct builder *builder, struct latency_table *table)
{
	cleanup(distribution_deinit) struct distribution all = { 0 };

	vector_for_each(group, &builder->by_keys.all) {
		if (group->table != table)
			continue;
		TRY(vector_push(&table->rows,
				(struct latency_row){ group->subject, .errors = group->errors }));
		distribution_summarize(&group->durations, &vector_last(&table->rows)->durations);
		TRY(distribution_merge(&all, &group->durations));
		table->errors += group->errors;
	}
	distribution_summarize(&all, &table->all);
	if (table->rows.count)
		qsort_r(table->rows.items, table->rows.count, sizeof(*table->rows.items),
			compare_rows, table);
	return NULL;
}

static struct pp_error *make_tables(struct builder *builder, struct interval_options *wanted,
				    bool *names_code)
{
	struct latency *latency = builder->latency;

	TRY(vector_reserve(&latency->tables, INTERVAL_KIND_COUNT));
	for (enum interval_kind kind = 0; kind < INTERVAL_KIND_COUNT; kind++) {
		struct latency_table *table = &latency->tables.items[latency->tables.count];

		if (!(wanted->kinds & BIT(kind)))
			continue;
		*table = (struct latency_table){ kind };
		latency->tables.count++;
		builder->table_of_kind[kind] = table;
		TRY(latency_choose_keys(latency, &builder->options->keys, table));
		wanted->wants_chains |= latency_table_needs_chains(table);
		*names_code |= latency_table_names_code(table);
		for (size_t i = 0; i < table->key_count; i++) {
			builder->by_task |= table->keys[i]->of_comm || table->keys[i]->of_thread;
			builder->by_code |= key_is_of_scope(table->keys[i]);
			builder->by_source |= table->keys[i]->of_source != NULL;
		}
	}
	return NULL;
}

static struct pp_error *finish_tables(struct builder *builder, const struct interval_losses *losses)
{
	struct analysis *analysis = builder->analysis;
	struct latency *latency = builder->latency;

	TRY(slowest_finish(latency, builder->options->slowest, analysis));
	TRY(frames_tell_apart(&analysis->frames));
	if (builder->by_source)
		TRY(frames_find_sources(&analysis->frames, SOURCE_LINE_ONLY, analysis->warnings));
	if (builder->by_code)
		TRY(scope_table_init(
			&latency->scopes, &analysis->frames,
			&(struct scope_options){ .with_sources = builder->by_source }));
	vector_for_each(group, &builder->by_frame.all)
		TRY(merge_group(builder, group));
	vector_for_each(table, &latency->tables) {
		table->left_open = losses->left_open[table->kind];
		table->across_gaps = losses->across_gaps[table->kind];
		TRY(make_rows(builder, table));
	}
	latency->idle_count = losses->idle_count;
	latency->idle_time = losses->idle_time;
	return vector_sort_by(&latency->list, begin);
}

static struct pp_error *build(struct builder *builder)
{
	const struct latency_options *options = builder->options;
	struct analysis *analysis = builder->analysis;
	struct interval_losses losses = { 0 };
	struct interval_options wanted = { options->kinds ?: EVERY_INTERVAL_KIND, options->filter,
					   options->keeps_idle, options->slowest,
					   .losses = &losses };
	bool names_code = options->slowest || (options->filter && options->filter->selects_places);
	struct interval_plan *plan;

	TRY(interval_plan_make(analysis, options->custom, &plan));
	interval_plan_warn(plan);
	if (!(wanted.kinds & plan->kinds))
		return interval_kinds_missing(analysis->capture, wanted.kinds);
	if (options->kinds & ~plan->kinds) {
		struct pp_error *missing =
			interval_kinds_missing(analysis->capture, options->kinds & ~plan->kinds);

		warn(analysis->warnings, "%s", missing->message);
		error_free(missing);
	}
	wanted.kinds &= plan->kinds;
	TRY(make_tables(builder, &wanted, &names_code));
	TRY(intervals_walk(plan, &wanted, add_interval, builder));
	if (!builder->has_any)
		note(analysis->warnings,
		     "%s: no interval both begins and ends in it and passes the filters",
		     analysis->capture->name);
	if (names_code)
		analysis_warn(analysis);
	return finish_tables(builder, &losses);
}

struct pp_error *latency_create(struct analysis *analysis, struct latency **out)
{
	*out = calloc(1, sizeof(**out));
	if (!*out)
		return error_no_memory();
	pthread_mutex_init(&(*out)->values.lock, NULL);
	interval_namer_init(&(*out)->namer, analysis);
	return NULL;
}

struct pp_error *latency_build(struct analysis *analysis, const struct latency_options *options,
			       struct latency **out)
{
	auto_latency struct latency *latency = NULL;
	struct builder builder = { NULL, analysis, options };
	struct pp_error *error;

	TRY(latency_create(analysis, &latency));
	builder.latency = latency;
	error = build(&builder);
	value_reader_deinit(&builder.reader);
	group_set_deinit(&builder.by_frame);
	group_set_deinit(&builder.by_keys);
	buffer_deinit(&builder.text);
	if (!error)
		*out = take(latency);
	return error;
}

void latency_destroy(struct latency *latency)
{
	if (!latency)
		return;
	vector_for_each(table, &latency->tables) {
		vector_deinit(&table->rows);
		slowest_deinit(table);
	}
	vector_deinit(&latency->tables);
	vector_deinit(&latency->list);
	scope_table_deinit(&latency->scopes);
	value_store_deinit(&latency->values);
	interval_namer_deinit(&latency->namer);
	arena_deinit(&latency->arena);
	free(latency);
}
