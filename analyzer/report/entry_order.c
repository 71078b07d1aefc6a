#include "analyzer/report/entry_order.h"

#include "formats/base/keyed_sort.h"

struct ordering {
	const struct report_options *options;
	size_t columns;
	size_t level; /* in a hierarchy */
};

/* Entries that stay together, and the one that stands for them: in a hierarchy, their sum. */
struct entry_run {
	struct report_entry *sum; /* first, so that runs sort as entries do */
	struct report_entry **entries;
	size_t count;
};

static int compare_weights(const struct weight *a, const struct weight *b, size_t columns)
{
	for (size_t i = 0; i < columns; i++) {
		if (a[i].period != b[i].period)
			return COMPARE(b[i].period, a[i].period);
	}
	return 0;
}

static int compare_field(struct report_field field, const struct report_entry *a,
			 const struct report_entry *b, size_t columns)
{
	if (field.key)
		return key_compare(field.key, &a->subject, &b->subject);
	if (field.figure == FIGURE_SAMPLES)
		return COMPARE(b->self->samples, a->self->samples);
	return compare_weights(entry_figure(a, field.figure, columns),
			       entry_figure(b, field.figure, columns), columns);
}

/* Of two that cost the same, the caller goes above the callee. */
static int compare_entries(const void *left, const void *right, void *context)
{
	const struct report_entry *a = *(struct report_entry *const *)left,
				  *b = *(struct report_entry *const *)right;
	const struct ordering *ordering = context;
	const struct report_options *options = ordering->options;
	int order = 0;

	for (size_t i = 0; !order && i < options->order.count; i++) {
		if (!options->is_hierarchy || !options->order.items[i].key)
			order = compare_field(options->order.items[i], a, b, ordering->columns);
	}
	order = order ?: compare_weights(a->children, b->children, ordering->columns);
	if (!order && options->with_children)
		order = options->graph.from_callers ? COMPARE(b->deepest, a->deepest) :
						      COMPARE(a->deepest, b->deepest);
	order = order ?: compare_weights(a->self, b->self, ordering->columns);
	for (size_t i = 0; !order && i < options->key_count; i++)
		order = key_compare(options->keys[i], &a->subject, &b->subject);
	return order;
}

static int compare_at_level(const void *left, const void *right, void *context)
{
	const struct ordering *ordering = context;

	return key_compare(ordering->options->keys[ordering->level],
			   &(*(struct report_entry *const *)left)->subject,
			   &(*(struct report_entry *const *)right)->subject);
}

static struct pp_error *sum_run(struct report *report, size_t columns, struct entry_run *run)
{
	run->sum = report_entry_create(report, columns);
	if (!run->sum)
		return error_no_memory();
	run->sum->subject = run->entries[0]->subject;
	for (size_t i = 0; i < run->count; i++) {
		run->sum->subject.samples += i ? run->entries[i]->subject.samples : 0;
		for (size_t w = 0; w < entry_weight_count(&report->options, columns); w++)
			weight_add(&run->sum->self[w], run->entries[i]->self[w]);
	}
	return NULL;
}

static struct pp_error *add_level(struct report *report, struct report_table *table,
				  struct entry_run all, size_t level)
{
	struct ordering ordering = { &report->options, table->event_count, level };
	bool is_last = level + 1 == report->options.key_count;
	auto_vector VECTOR(struct entry_run) runs = { 0 };

	qsort_r(all.entries, all.count, sizeof(struct report_entry *), compare_at_level, &ordering);
	for (size_t first = 0, end = 0; first < all.count; first = end) {
		struct entry_run run = { all.entries[first], all.entries + first };

		for (end++; !is_last && end < all.count &&
			    !compare_at_level(run.entries, all.entries + end, &ordering);)
			end++;
		run.count = end - first;
		if (!is_last)
			TRY(sum_run(report, table->event_count, &run));
		TRY(vector_push(&runs, run));
	}
	if (runs.count)
		qsort_r(runs.items, runs.count, sizeof(*runs.items), compare_entries, &ordering);
	vector_for_each(run, &runs) {
		run->sum->level = (uint8_t)level;
		TRY(vector_push(&table->outline, run->sum));
		if (!is_last)
			TRY(add_level(report, table, *run, level + 1));
	}
	return NULL;
}

struct entry_rank {
	uint64_t addr, kin, lightness;
	struct report_entry *entry;
};

static void sort_run(struct entry_run run, struct ordering *ordering)
{
	for (size_t i = 1; i < run.count; i++) {
		entries_look_ahead(run.entries + i, run.count - i);
		if (compare_entries(&run.entries[i - 1], &run.entries[i], ordering) > 0) {
			qsort_r(run.entries, run.count, sizeof(struct report_entry *),
				compare_entries, ordering);
			return;
		}
	}
}

/* Puts entries of one weight in @out. Those of one kin mostly stay together, and are in order. */
static struct pp_error *sort_equals(const struct entry_rank *ranks, size_t count,
				    struct ordering *ordering, struct report_entry **out)
{
	auto_free struct report_entry **by_kin =
		reallocarray(NULL, count, sizeof(struct report_entry *));
	auto_vector VECTOR(struct entry_run) runs = { 0 };
	bool is_sorted = true;
	size_t done = 0;

	if (!by_kin)
		return error_no_memory();
	for (size_t first = 0, end = 0; first < count; first = end) {
		for (; end < count && ranks[end].kin == ranks[first].kin; end++)
			by_kin[end] = ranks[end].entry;
		sort_run((struct entry_run){ NULL, by_kin + first, end - first }, ordering);
		TRY(vector_push(&runs,
				(struct entry_run){ by_kin[first], by_kin + first, end - first }));
	}
	qsort_r(runs.items, runs.count, sizeof(*runs.items), compare_entries, ordering);
	vector_for_each(run, &runs) {
		is_sorted = is_sorted &&
			    (!done || compare_entries(&out[done - 1], &run->sum, ordering) <= 0);
		memcpy(out + done, run->entries, run->count * sizeof(struct report_entry *));
		done += run->count;
	}
	if (!is_sorted)
		qsort_r(out, count, sizeof(struct report_entry *), compare_entries, ordering);
	return NULL;
}

/* Equal for entries that, at one weight, only their addresses set apart. */
static uint64_t kin_of(const struct report_entry *entry)
{
	const struct frame_scope *scope = entry->subject.scope;

	return (uint32_t)hash_combine(
		hash_combine((uintptr_t)entry->subject.task, (uintptr_t)scope->object_name),
		entry->deepest << 2 | (size_t)!scope->name << 1 | !entry->self[0].period);
}

/*
 * Comparing two entries misses the cache several times. So they are first sorted by numbers alone,
 * after which the unnamed addresses that make a table large need little comparing.
 */
static struct pp_error *sort_entries(struct report_table *table, struct ordering *ordering)
{
	struct report_entry **entries = table->entries.items;
	bool is_by_weight = !ordering->options->order.count;
	auto_vector VECTOR(struct entry_rank) ranks = { 0 };

	TRY(vector_reserve(&ranks, table->entries.count));
	for (size_t i = 0; i < table->entries.count; i++) {
		entries_look_ahead(entries + i, table->entries.count - i);
		ranks.items[ranks.count++] = (struct entry_rank){
			entries[i]->subject.scope->frame->addr, kin_of(entries[i]),
			is_by_weight ? ~entries[i]->children[0].period : 0, entries[i]
		};
	}
	TRY(vector_sort_by(&ranks, addr));
	TRY(vector_sort_by(&ranks, kin));
	TRY(vector_sort_by(&ranks, lightness));
	for (size_t first = 0, end = 0; first < ranks.count; first = end) {
		while (end < ranks.count &&
		       ranks.items[end].lightness == ranks.items[first].lightness)
			end++;
		TRY(sort_equals(ranks.items + first, end - first, ordering, entries + first));
	}
	return NULL;
}

struct pp_error *table_put_in_order(struct report *report, struct report_table *table)
{
	if (!table->entries.count)
		return NULL;
	if (report->options.is_hierarchy)
		TRY(add_level(
			report, table,
			(struct entry_run){ NULL, table->entries.items, table->entries.count }, 0));
	return sort_entries(table, &(struct ordering){ &report->options, table->event_count });
}
