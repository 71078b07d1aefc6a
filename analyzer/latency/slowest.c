#include "analyzer/latency/slowest.h"

static struct pp_error *copy_stack(const struct sample *sample, struct stack *out)
{
	const struct frame **frames;
	size_t depth = 0;

	/* A record of a switch has no address. */
	if (sample_mode(sample->raw) == MODE_UNKNOWN)
		return NULL;
	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++)
		depth += sample->parts[part] ? sample->parts[part]->depth : 0;
	frames = calloc(depth + 1, sizeof(const struct frame *));
	if (!frames)
		return error_no_memory();
	*out = (struct stack){ frames, 0 };
	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++) {
		for (size_t i = 0; sample->parts[part] && i < sample->parts[part]->depth; i++)
			frames[out->depth++] = sample->parts[part]->frames[i];
	}
	return NULL;
}

static int compare_slow(const void *left, const void *right)
{
	const struct latency_item *a = left, *b = right;

	return COMPARE(b->end - b->begin, a->end - a->begin) ?:
		       COMPARE(a->begin, b->begin)	     ?:
		       task_compare(a->task, b->task)	     ?:
		       COMPARE(a->cpu, b->cpu)		     ?:
							       strcmp(a->name, b->name);
}

static void cut_to(struct latency_table *table, size_t count)
{
	vector_sort(&table->slowest, compare_slow);
	for (; table->slowest.count > count; table->slowest.count--) {
		free((void *)vector_last(&table->slowest)->stack.frames);
		free((void *)vector_last(&table->slowest)->waker_stack.frames);
	}
}

/* Once there are @most, those are in order, and later ones follow them until the next cut. */
bool slowest_has_room(const struct latency_table *table, size_t most, uint64_t length)
{
	const struct latency_item *last;

	if (!most || table->slowest.count < most)
		return most;
	last = &table->slowest.items[most - 1].item;
	return length >= last->end - last->begin;
}

struct pp_error *slowest_add(struct latency_table *table, size_t most,
			     const struct latency_item *item, const struct interval *interval,
			     const struct sample *sample)
{
	TRY(vector_push(&table->slowest,
			(struct slow_interval){ *item, .woken_at = interval->waker.moment }));
	TRY(copy_stack(sample, &vector_last(&table->slowest)->stack));
	if (table->slowest.count % most == 0)
		cut_to(table, most);
	return NULL;
}

/* By the position of the wake-up, for blocked and for runnable intervals. */
struct wakeups {
	struct hash_table of_kind[2];
};

static struct pp_error *pick_wakeup(void *context, void *state, const struct timed_record *record,
				    struct stage_output *out)
{
	const struct wakeups *wakeups = context;

	(void)state;
	for (size_t kind = 0; kind < ARRAY_SIZE(wakeups->of_kind); kind++) {
		if (hash_table_get(&wakeups->of_kind[kind], record->moment.position))
			return NULL;
	}
	stage_drop(out);
	return NULL;
}

static struct pp_error *take_wakeup(void *context, void *worker, const struct sample *sample)
{
	const struct wakeups *wakeups = context;

	(void)worker;
	for (size_t kind = 0; kind < ARRAY_SIZE(wakeups->of_kind); kind++) {
		struct slow_interval *slow =
			hash_table_get(&wakeups->of_kind[kind], sample->moment.position);

		if (slow && !slow->waker_stack.frames)
			TRY(copy_stack(sample, &slow->waker_stack));
	}
	return NULL;
}

struct pp_error *slowest_finish(struct latency *latency, size_t most, struct analysis *analysis)
{
	struct wakeups wakeups = { 0 };
	struct pp_error *error = NULL;

	vector_for_each(table, &latency->tables) {
		cut_to(table, most);
		vector_for_each(slow, &table->slowest) {
			if (slow->item.waker && !error)
				error = hash_table_put(
					&wakeups.of_kind[table->kind == INTERVAL_RUNNABLE],
					slow->woken_at.position, slow);
		}
	}
	if (!error && wakeups.of_kind[0].count + wakeups.of_kind[1].count)
		error = walk_stage(analysis, &(struct stage){ &wakeups, .feed = pick_wakeup },
				   &(struct walk){ NULL, true, &wakeups }, take_wakeup);
	for (size_t kind = 0; kind < ARRAY_SIZE(wakeups.of_kind); kind++)
		hash_table_deinit(&wakeups.of_kind[kind]);
	return error;
}

void slowest_deinit(struct latency_table *table)
{
	cut_to(table, 0);
	vector_deinit(&table->slowest);
}
