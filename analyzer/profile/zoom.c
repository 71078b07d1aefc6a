#include "analyzer/profile/zoom.h"

static bool is_in_zoom(const struct task *task, struct task_zoom zoom)
{
	return zoom.whole_command ? task->comm == zoom.task->comm : task == zoom.task;
}

struct pp_error *profile_zoom(const struct profile *whole, struct task_zoom zoom,
			      struct profile **out)
{
	auto_profile struct profile *part = calloc(1, sizeof(*part));
	size_t event_count = whole->analysis->capture->events.all.count;

	if (!part ||
	    !(part->events = arena_array(&part->arena, event_count, sizeof(*part->events))))
		return error_no_memory();
	part->analysis = whole->analysis;
	for (size_t i = 0; i < event_count; i++)
		part->events[i].all = whole->events[i].all;
	vector_for_each(row, &whole->rows) {
		if (!is_in_zoom(row->task, zoom))
			continue;
		TRY(vector_push(&part->rows, *row));
		weight_add(&part->events[row->event->index].kept, row->weight);
	}
	vector_for_each(row, &whole->branches) {
		if (is_in_zoom(row->task, zoom))
			TRY(vector_push(&part->branches, *row));
	}
	*out = take(part);
	return NULL;
}

static int compare_shares(const void *left, const void *right)
{
	const struct thread_share *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: task_compare(a->task, b->task);
}

struct pp_error *profile_threads(const struct profile *profile, const char *comm,
				 thread_share_vector *out)
{
	cleanup(hash_table_deinit) struct hash_table shares = { 0 };
	cleanup(arena_deinit) struct arena arena = { 0 };
	struct thread_share *share;

	vector_for_each(row, &profile->rows) {
		if (comm && row->task->comm != comm)
			continue;
		share = hash_table_get(&shares, (uintptr_t)row->task);
		if (!share) {
			share = arena_copy(&arena, &(struct thread_share){ row->task },
					   sizeof(*share));
			TRY(share ? hash_table_put(&shares, (uintptr_t)row->task, share) :
				    error_no_memory());
		}
		share->samples += row->weight.samples;
	}
	hash_table_for_each(share, &shares)
		TRY(vector_push(out, *share));
	vector_sort(out, compare_shares);
	return NULL;
}
