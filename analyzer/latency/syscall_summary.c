#include "analyzer/latency/syscall_summary.h"

#include "analyzer/intervals/names.h"

static struct pp_error *add_failure(struct call_tally *call, int64_t result)
{
	call->errors++;
	vector_for_each(failure, &call->failures) {
		if (failure->result == result) {
			failure->count++;
			return NULL;
		}
	}
	return vector_push(&call->failures, (struct failure_count){ result, 1 });
}

struct pp_error *syscall_summary_add(struct syscall_summary *summary,
				     const struct interval *interval, const struct task *task,
				     const char *name)
{
	struct thread_calls *thread = hash_table_get(&summary->by_tid, (uint32_t)task->tid);
	size_t index = 0;

	if (!thread) {
		thread = arena_new(&summary->arena, struct thread_calls);
		TRY(thread ? vector_push(&summary->threads, thread) : error_no_memory());
		TRY(hash_table_put(&summary->by_tid, (uint32_t)task->tid, thread));
	}
	thread->task = task;
	thread->events++;
	summary->events++;
	if (interval->lacks_begin || interval->lacks_end)
		return NULL;
	while (index < thread->calls.count && thread->calls.items[index].name != name)
		index++;
	if (index == thread->calls.count)
		TRY(vector_push(&thread->calls, (struct call_tally){ name }));
	tally_add(&thread->calls.items[index].durations, interval);
	return interval_failed(interval) ?
		       add_failure(&thread->calls.items[index], interval->result) :
		       NULL;
}

static int compare_threads(const void *left, const void *right)
{
	const struct thread_calls *a = *(struct thread_calls *const *)left;
	const struct thread_calls *b = *(struct thread_calls *const *)right;

	return COMPARE(a->events, b->events) ?: COMPARE(a->task->tid, b->task->tid);
}

static int compare_calls(const void *left, const void *right)
{
	const struct call_tally *a = left, *b = right;

	return COMPARE(b->durations.total, a->durations.total) ?: strcmp(a->name, b->name);
}

static int compare_failures(const void *left, const void *right)
{
	const struct failure_count *a = left, *b = right;

	return COMPARE(b->result, a->result);
}

void syscall_summary_finish(struct syscall_summary *summary)
{
	vector_sort(&summary->threads, compare_threads);
	vector_for_each(thread, &summary->threads) {
		vector_sort(&(*thread)->calls, compare_calls);
		vector_for_each(call, &(*thread)->calls)
			vector_sort(&call->failures, compare_failures);
	}
}

void syscall_summary_deinit(struct syscall_summary *summary)
{
	vector_for_each(thread, &summary->threads) {
		vector_for_each(call, &(*thread)->calls)
			vector_deinit(&call->failures);
		vector_deinit(&(*thread)->calls);
	}
	vector_deinit(&summary->threads);
	hash_table_deinit(&summary->by_tid);
	arena_deinit(&summary->arena);
}
