#include "analyzer/latency/sched_summary.h"

#include "analyzer/intervals/names.h"

enum order_key {
	BY_AVERAGE,
	BY_MOST,
	BY_SWITCHES,
	BY_RUNTIME,
	BY_PID,
	ORDER_KEY_COUNT,
};

struct pp_error *sched_plan_make(struct analysis *analysis, struct interval_plan **out)
{
	TRY(interval_plan_make(analysis, NULL, out));
	interval_plan_warn(*out);
	if (!((*out)->kinds & BIT(INTERVAL_RUNNABLE)))
		return interval_kinds_missing(analysis->capture, OFF_CPU_KINDS);
	return NULL;
}

static struct pp_error *find_thread(struct sched_summary *summary, int32_t pid, int32_t tid,
				    struct thread_schedule **out)
{
	*out = id_table_get(&summary->by_tid, (uint32_t)tid);
	if (likely(*out))
		return NULL;
	*out = arena_new(&summary->arena, struct thread_schedule);
	if (!*out)
		return error_no_memory();
	**out = (struct thread_schedule){ pid, tid, -1, .merged = 1 };
	TRY(vector_push(&summary->threads, *out));
	return id_table_add(&summary->by_tid, (uint32_t)tid, *out);
}

static struct pp_error *add_to_cpu(struct sched_summary *summary, const struct interval *turn)
{
	struct cpu_schedule *cpu = id_table_get(&summary->by_cpu, turn->cpu);

	summary->first_switch = summary->first_switch ?: turn->end;
	summary->last_switch = turn->end;
	if (unlikely(!cpu)) {
		if (turn->cpu == NO_CPU)
			return NULL;
		cpu = arena_new(&summary->arena, struct cpu_schedule);
		TRY(cpu ? vector_push(&summary->cpus, cpu) : error_no_memory());
		TRY(id_table_add(&summary->by_cpu, turn->cpu, cpu));
		cpu->cpu = turn->cpu;
	}
	cpu->was_idle |= turn->is_idle;
	cpu->idle_time += turn->is_idle ? interval_length(turn) : 0;
	return NULL;
}

static struct pp_error *add_interval(void *context, const struct interval *interval,
				     const struct timed_record *origin, struct stage_output *out)
{
	bool is_migration = interval->kind == INTERVAL_MIGRATION;
	struct thread_schedule *thread;

	(void)out;
	if (interval->kind == INTERVAL_RUNNING)
		TRY(add_to_cpu(context, interval));
	if (!(is_migration ? interval->other.tid : origin->raw.tid))
		return NULL;
	TRY(find_thread(context, is_migration ? interval->other.pid : origin->raw.pid,
			is_migration ? interval->other.tid : origin->raw.tid, &thread));
	thread->last_seen = origin->moment.clock;
	if (interval->kind == INTERVAL_RUNNABLE) {
		tally_add(&thread->delays, interval);
	} else if (interval->kind == INTERVAL_RUNNING) {
		tally_add(&thread->turns, interval);
		thread->pid = origin->raw.pid;
		thread->parent = (int32_t)interval->flags;
		thread->has_ended = interval->is_last;
	} else {
		thread->migrations += is_migration;
		thread->runtime += interval_length(interval);
	}
	return NULL;
}

static int compare_tids(const void *left, const void *right)
{
	return COMPARE((*(struct thread_schedule *const *)left)->tid,
		       (*(struct thread_schedule *const *)right)->tid);
}

static int compare_cpus(const void *left, const void *right)
{
	return COMPARE((*(struct cpu_schedule *const *)left)->cpu,
		       (*(struct cpu_schedule *const *)right)->cpu);
}

struct pp_error *sched_summary_build(struct interval_plan *plan, const struct filter *filter,
				     bool with_turns, struct sched_summary *out)
{
	struct interval_options options = { BIT(INTERVAL_RUNNABLE) | BIT(INTERVAL_CHARGED), filter,
					    .keeps_idle = true, .wants_halves = true };

	if (with_turns || !plan->has_role[ROLE_RUNTIME])
		options.kinds |= BIT(INTERVAL_RUNNING) | BIT(INTERVAL_MIGRATION);
	TRY(intervals_scan(plan, &options, add_interval, out));
	vector_for_each(item, &out->threads) {
		struct thread_schedule *thread = *item;
		const struct task *task;

		TRY(interval_peer_task(plan->analysis,
				       &(struct interval_peer){ PEER_TASK,
								thread->pid,
								thread->tid,
								{ thread->last_seen, UINT64_MAX } },
				       &task));
		thread->comm = task->comm;
		thread->pid = task->pid;
		if (!plan->has_role[ROLE_RUNTIME])
			thread->runtime = thread->turns.total;
	}
	vector_sort(&out->threads, compare_tids);
	vector_sort(&out->cpus, compare_cpus);
	return NULL;
}

void sched_summary_deinit(struct sched_summary *summary)
{
	vector_deinit(&summary->threads);
	vector_deinit(&summary->cpus);
	hash_table_deinit(&summary->by_tid.all);
	hash_table_deinit(&summary->by_cpu.all);
	arena_deinit(&summary->arena);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp((*(struct thread_schedule *const *)left)->comm,
		      (*(struct thread_schedule *const *)right)->comm) ?:
		       compare_tids(left, right);
}

void sched_summary_merge_namesakes(struct sched_summary *summary)
{
	struct thread_schedule *first = NULL;
	size_t kept = 0;

	vector_sort(&summary->threads, compare_names);
	vector_for_each(item, &summary->threads) {
		const struct thread_schedule *thread = *item;

		if (!first || first->comm != thread->comm) {
			first = summary->threads.items[kept++] = *item;
			continue;
		}
		first->merged++;
		first->runtime += thread->runtime;
		first->delays.count += thread->delays.count;
		first->delays.total += thread->delays.total;
		if (thread->delays.most > first->delays.most) {
			first->delays.most = thread->delays.most;
			first->delays.most_begin = thread->delays.most_begin;
		}
	}
	summary->threads.count = kept;
}

static uint64_t figure_of(const struct thread_schedule *thread, enum order_key key)
{
	const uint64_t figures[] = { tally_mean(&thread->delays), thread->delays.most,
				     thread->delays.count, thread->runtime, (uint32_t)thread->tid };

	return figures[key];
}

static int compare_figures(const void *left, const void *right, void *context)
{
	const struct thread_schedule *a = *(struct thread_schedule *const *)left;
	const struct thread_schedule *b = *(struct thread_schedule *const *)right;
	int order = 0;

	for (const enum order_key *key = context; !order && *key != ORDER_KEY_COUNT; key++)
		order = COMPARE(figure_of(b, *key), figure_of(a, *key));
	return order;
}

struct pp_error *sched_summary_sort(struct sched_summary *summary, const string_vector *keys)
{
	static const char *const names[] = { "avg", "max", "switch", "runtime", "pid" };
	auto_vector VECTOR(enum order_key) order = { 0 };

	vector_for_each(word, keys) {
		enum order_key key = 0;

		while (key < ORDER_KEY_COUNT && !text_equal(*word + (**word == ' '), names[key]))
			key++;
		if (key == ORDER_KEY_COUNT)
			return error_new(PP_EUSAGE,
					 "--sort takes avg, max, switch, runtime or pid, not '%s'",
					 *word);
		TRY(vector_push(&order, key));
	}
	for (enum order_key key = 0; key <= ORDER_KEY_COUNT; key++)
		TRY(vector_push(&order, key));
	if (summary->threads.count)
		qsort_r((void *)summary->threads.items, summary->threads.count,
			sizeof(struct thread_schedule *), compare_figures, order.items);
	return NULL;
}
