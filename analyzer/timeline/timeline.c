#include "analyzer/timeline/timeline.h"

#define END_OF_TIME ((struct moment){ UINT64_MAX, UINT64_MAX })

/* Each history is an array of states that start with the moment from which they hold. */
struct process_state {
	struct moment since;
	const struct address_space *space, *space_before_exec;
};

struct process {
	int32_t pid;
	struct space_editor editor;
	VECTOR(struct process_state) history;
};

/* A tid that is used again just gets a new state. An exit changes nothing: samples follow it. */
struct thread_state {
	struct moment since;
	const char *comm;
	struct process *process;
};

struct thread {
	VECTOR(struct thread_state) history;
};

static struct thread *find_thread(const struct timeline *timeline, int32_t tid)
{
	return hash_table_get(&timeline->threads, (uint32_t)tid);
}

/* NULL unless @tid is, by now, a thread of @pid. */
static const struct thread_state *latest_state(const struct timeline *timeline, int32_t pid,
					       int32_t tid)
{
	const struct thread *thread = find_thread(timeline, tid);
	const struct thread_state *state =
		thread && thread->history.count ? vector_last(&thread->history) : NULL;

	return state && state->process->pid == pid ? state : NULL;
}

static struct pp_error *set_thread(struct timeline *timeline, int32_t tid,
				   struct thread_state state)
{
	struct thread *thread = find_thread(timeline, tid);

	if (!thread) {
		thread = arena_new(&timeline->arena, struct thread);
		if (!thread)
			return error_no_memory();
		TRY(hash_table_put(&timeline->threads, (uint32_t)tid, thread));
	}
	return vector_push(&thread->history, state);
}

static struct pp_error *new_process(struct timeline *timeline, int32_t pid, struct process **out)
{
	*out = arena_new(&timeline->arena, struct process);
	if (!*out)
		return error_no_memory();
	(*out)->pid = pid;
	return vector_push(&timeline->processes, *out);
}

/* The process of a thread whose FORK may be missing: its own, its leader's, or a new one. */
static struct pp_error *process_of(struct timeline *timeline, struct moment moment, int32_t pid,
				   int32_t tid, struct process **out)
{
	const struct thread_state *known =
		latest_state(timeline, pid, tid) ?: latest_state(timeline, pid, pid);

	if (known) {
		*out = known->process;
		return NULL;
	}
	TRY(new_process(timeline, pid, out));
	return set_thread(timeline, pid, (struct thread_state){ .since = moment, .process = *out });
}

static struct pp_error *publish(struct process *process, struct moment moment,
				const struct address_space *before_exec)
{
	return vector_push(&process->history,
			   (struct process_state){ moment, process->editor.latest, before_exec });
}

struct pp_error *timeline_fork(struct timeline *timeline, struct moment moment,
			       const struct task_body *fork, bool inherits_maps)
{
	const struct thread_state *parent =
		latest_state(timeline, fork->parent_pid, fork->parent_tid);
	struct thread_state child = { .since = moment, .comm = parent ? parent->comm : NULL };

	if (fork->pid != fork->tid) {
		TRY(process_of(timeline, moment, fork->pid, fork->pid, &child.process));
		return set_thread(timeline, fork->tid, child);
	}
	TRY(new_process(timeline, fork->pid, &child.process));
	parent = parent ?: latest_state(timeline, fork->parent_pid, fork->parent_pid);
	if (parent && inherits_maps) {
		child.process->editor = space_editor_fork(&parent->process->editor);
		TRY(publish(child.process, moment, NULL));
	}
	return set_thread(timeline, fork->tid, child);
}

struct pp_error *timeline_rename(struct timeline *timeline, struct moment moment,
				 const struct comm_body *comm, bool is_exec)
{
	struct thread_state state = { moment,
				      string_pool_intern(&timeline->comms, comm->comm, SIZE_MAX) };

	if (!state.comm)
		return error_no_memory();
	TRY(process_of(timeline, moment, comm->pid, comm->tid, &state.process));
	if (is_exec) {
		const struct address_space *old_program = state.process->editor.latest;

		state.process->editor = (struct space_editor){ 0 };
		TRY(publish(state.process, moment, old_program));
	}
	return set_thread(timeline, comm->tid, state);
}

struct pp_error *timeline_map(struct timeline *timeline, struct moment moment, int32_t pid,
			      int32_t tid, const struct mapping *mapping)
{
	struct process *process;

	TRY(process_of(timeline, moment, pid, tid, &process));
	TRY(space_editor_map(&process->editor, mapping, ++timeline->map_count, &timeline->arena));
	return publish(process, moment,
		       process->history.count ? vector_last(&process->history)->space_before_exec :
						NULL);
}

const struct address_space *timeline_latest_space(struct timeline *timeline, int32_t pid,
						  int32_t tid)
{
	const struct thread_state *known =
		latest_state(timeline, pid, tid) ?: latest_state(timeline, pid, pid);

	return known ? known->process->editor.latest : NULL;
}

void timeline_deinit(struct timeline *timeline)
{
	struct thread *thread;

	hash_table_for_each(thread, &timeline->threads)
		vector_deinit(&thread->history);
	vector_for_each(process, &timeline->processes)
		vector_deinit(&(*process)->history);
	vector_deinit(&timeline->processes);
	vector_deinit(&timeline->provisional);
	hash_table_deinit(&timeline->threads);
	string_pool_deinit(&timeline->comms);
	arena_deinit(&timeline->arena);
}

/* The state in force at @moment, or NULL. Narrows @task to the time for which that is so. */
static const void *state_at(const void *history, size_t count, size_t state_size,
			    struct moment moment, struct task_state *task)
{
	const struct moment *found = NULL;
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct moment *since =
			(const void *)((const char *)history + middle * state_size);

		if (moment_before(moment, *since)) {
			high = middle;
			if (moment_before(*since, task->until))
				task->until = *since;
		} else {
			low = middle + 1;
			found = since;
		}
	}
	if (found && moment_before(task->from, *found))
		task->from = *found;
	return found;
}

#define history_at(history, moment, task) \
	state_at((history)->items, (history)->count, sizeof(*(history)->items), (moment), (task))

static const struct thread_state *thread_at(const struct timeline *timeline, int32_t pid,
					    int32_t tid, struct moment moment,
					    struct task_state *task)
{
	const struct thread *thread = find_thread(timeline, tid);
	const struct thread_state *state =
		thread ? history_at(&thread->history, moment, task) : NULL;

	/* A task that is being torn down reports pid -1. Any other pid means that a FORK was lost.
	 */
	return state && (state->process->pid == pid || pid == -1) ? state : NULL;
}

struct task_state timeline_task_at(const struct timeline *timeline, int32_t pid, int32_t tid,
				   struct moment moment)
{
	struct task_state task = { .until = END_OF_TIME };
	const struct thread_state *thread = thread_at(timeline, pid, tid, moment, &task);
	const struct process_state *process;

	if (thread)
		task.comm = thread->comm;
	else
		thread = thread_at(timeline, pid, pid, moment, &task);
	process = thread ? history_at(&thread->process->history, moment, &task) : NULL;
	if (process) {
		task.space = process->space;
		task.space_before_exec = process->space_before_exec;
	}
	return task;
}

int32_t timeline_pid_of(const struct timeline *timeline, int32_t tid, struct moment moment)
{
	struct task_state task = { .until = END_OF_TIME };
	const struct thread_state *thread = thread_at(timeline, -1, tid, moment, &task);

	return thread ? thread->process->pid : tid;
}
