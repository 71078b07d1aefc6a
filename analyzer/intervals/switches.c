/* Follows each thread on and off the CPU, from tracepoints or from the records of switches. */
#include "analyzer/intervals/gaps.h"
#include "analyzer/intervals/pairing.h"

#define IN_HARD_INTERRUPT 0x48 /* of common_flags; NMIs too */
#define IN_SOFT_INTERRUPT 0x10

enum phase {
	PHASE_UNSEEN,
	PHASE_RUNNING,
	PHASE_BLOCKED,
	PHASE_RUNNABLE,
};

struct sched_thread {
	enum phase phase;
	int32_t pid, tid; /* as samples have them; the pid is -1 until it is known */
	int32_t parent;
	bool is_cpu_idler, has_exited;
	bool has_left; /* its own switches are recorded, and @left_at holds the last */
	bool is_new;
	bool was_woken_early; /* while it was still on the CPU */
	bool has_fresh_stack; /* @origin is that of the switch record to come */
	uint64_t since, left_at;
	uint64_t waited, delayed; /* before this turn */
	uint64_t counted_until, unsampled; /* time on the CPU that no sample has been given yet */
	const struct sleep_state *state;
	struct interval_peer waker;
	struct task_state task; /* holds from .from to .until */
	struct kept_record origin;
};

static const struct interval_peer nobody;

struct sched_cpu {
	struct sched_thread *current;
	bool has_missed_switch;
};

static struct pp_error *add_thread(struct pairing *pairing, uint64_t tid, uint64_t key,
				   struct sched_thread **out)
{
	*out = arena_new(&pairing->arena, struct sched_thread);
	if (!*out)
		return error_no_memory();
	(*out)->tid = (int32_t)tid;
	(*out)->is_cpu_idler = !(uint32_t)tid;
	(*out)->pid = (*out)->is_cpu_idler ? 0 : -1;
	(*out)->parent = -1;
	TRY(vector_push(&pairing->all_threads, *out));
	return id_table_add(&pairing->threads, key, *out);
}

/* Each CPU has an idle task of its own, and all have the id 0. */
static inline struct pp_error *find_thread(struct pairing *pairing, uint64_t tid, uint32_t cpu,
					   struct sched_thread **out)
{
	uint64_t key = (uint32_t)tid ?: BIT(32) | cpu;

	*out = id_table_get(&pairing->threads, key);
	return likely(*out) ? NULL : add_thread(pairing, tid, key, out);
}

/* Tracepoints have the kernel's own ids, and all else those of the recorder's namespace. */
static struct pp_error *find_recorded_thread(struct pairing *pairing, int32_t tid, uint32_t cpu,
					     struct sched_thread **out)
{
	*out = hash_table_get(&pairing->renumbered_threads, (uint32_t)tid);
	return *out ? NULL : find_thread(pairing, (uint32_t)tid, cpu, out);
}

static struct interval_peer peer_of(const struct sched_thread *thread,
				    const struct timed_record *record)
{
	return (struct interval_peer){ PEER_TASK, thread->pid, thread->tid, record->moment };
}

/* Gives the origin of @thread its ids, which the sample of an exiting task lacks. */
static void own_origin(const struct pairing *pairing, struct sched_thread *thread)
{
	struct timed_record *origin = &thread->origin.copy;

	if (unlikely(thread->pid == -1))
		thread->pid = timeline_pid_of(&pairing->plan->analysis->timeline, thread->tid,
					      origin->moment);
	origin->raw.pid = thread->pid;
	origin->raw.tid = thread->tid;
}

static bool is_kernel_thread(const struct pairing *pairing, struct sched_thread *thread,
			     struct moment moment)
{
	if (!moment_before(moment, thread->task.until))
		thread->task = timeline_task_at(&pairing->plan->analysis->timeline, thread->pid,
						thread->tid, moment);
	return !thread->task.space &&
	       (thread->state->is_idle || thread->parent == KTHREADD ||
		(thread->task.comm && names_kernel_thread(thread->task.comm)));
}

static struct pp_error *end_blocked(struct pairing *pairing, struct sched_thread *thread,
				    uint64_t time)
{
	const struct timed_record *origin = &thread->origin.copy;
	struct interval interval;

	if (!pairing_wants(pairing, INTERVAL_BLOCKED))
		return NULL;
	interval = (struct interval){ thread->since,
				      MAX(time, thread->since),
				      INTERVAL_BLOCKED,
				      origin->raw.cpu,
				      .is_idle = thread->state->may_be_idle &&
						 is_kernel_thread(pairing, thread, origin->moment),
				      .is_estimated = pairing->plan->ends_at_next_sample,
				      .waker = thread->waker };
	memcpy(interval.text, thread->state->name, sizeof(thread->state->name));
	return pairing_emit(pairing, &interval, origin);
}

/* @trusts_strangers: every switch is recorded, so one that was never seen leaving has not run. */
static struct pp_error *switch_in(struct pairing *pairing, struct sched_thread *thread,
				  const struct timed_record *record,
				  const struct interval_peer *previous, bool trusts_strangers)
{
	uint64_t time = MAX(record->raw.time, thread->since);
	struct interval *runnable = &pairing->runnable;
	bool was_runnable = thread->phase == PHASE_RUNNABLE ||
			    (thread->phase == PHASE_BLOCKED && thread->was_woken_early);

	thread->waited = thread->has_left ? time - thread->left_at : 0;
	thread->delayed = 0;
	if (was_runnable && (trusts_strangers || thread->has_left || thread->is_new)) {
		thread->delayed = time - thread->since;
		runnable->kind = INTERVAL_RUNNABLE;
		runnable->begin = thread->since;
		runnable->end = time;
		runnable->cpu = record->raw.cpu;
		runnable->is_estimated = pairing->plan->ends_at_next_sample;
		runnable->waker = thread->waker;
		runnable->other = *previous;
		if (!thread->is_cpu_idler)
			TRY(pairing_emit(pairing, runnable, &thread->origin.copy));
	} else if (thread->phase == PHASE_BLOCKED) {
		thread->waker.role = PEER_UNKNOWN;
		TRY(end_blocked(pairing, thread, time));
	}
	if (unlikely(interval_plan_has_gap(pairing->plan, time - thread->waited, time)))
		thread->waited = 0;
	if (unlikely(interval_plan_has_gap(pairing->plan, time - thread->delayed, time)))
		thread->delayed = 0;
	thread->phase = PHASE_RUNNING;
	thread->since = thread->counted_until = time;
	thread->was_woken_early = thread->is_new = false;
	return NULL;
}

static struct pp_error *end_turn(struct pairing *pairing, struct sched_thread *thread,
				 const struct timed_record *record,
				 const struct interval_peer *next)
{
	uint64_t time = MAX(record->raw.time, thread->since);
	bool is_whole = thread->phase == PHASE_RUNNING &&
			!interval_plan_has_gap(pairing->plan, thread->since, time);
	struct timed_record stackless;
	struct interval *turn = &pairing->turn;

	thread->unsampled += is_whole ? time - MIN(thread->counted_until, time) : 0;
	if (!(pairing->job->options.kinds & (BIT(INTERVAL_RUNNING) | BIT(INTERVAL_CPU_TIME))))
		return NULL;
	turn->kind = INTERVAL_RUNNING;
	turn->begin = is_whole ? thread->since : time;
	turn->end = time;
	turn->cpu = record->raw.cpu;
	turn->is_idle = thread->is_cpu_idler;
	turn->lacks_begin = !is_whole;
	turn->is_last = thread->state->is_dead;
	turn->flags = (uint64_t)thread->parent;
	turn->other = *next;
	turn->waited = is_whole ? thread->waited : 0;
	turn->delayed = is_whole ? thread->delayed : 0;
	memcpy(turn->text, thread->state->name, sizeof(thread->state->name));
	if (is_whole || pairing->job->options.wants_halves)
		TRY(pairing_emit(pairing, turn, &thread->origin.copy));
	if (!is_whole || pairing->plan->has_role[ROLE_ON_CPU] ||
	    !pairing_wants(pairing, INTERVAL_CPU_TIME))
		return NULL;
	/* With no samples, nothing says where the task ran. */
	turn->kind = INTERVAL_CPU_TIME;
	record_without_stack(&thread->origin.copy, &stackless);
	return pairing_emit(pairing, turn, &stackless);
}

static void give_up(struct pairing *pairing, const struct sched_thread *thread)
{
	pairing_give_up(pairing,
			&(struct interval){ thread->since, .cpu = thread->origin.copy.raw.cpu,
					    .kind = thread->phase == PHASE_BLOCKED ?
							    INTERVAL_BLOCKED :
							    INTERVAL_RUNNABLE },
			&thread->origin.copy);
}

/* The origin of @thread is that of this switch by now. */
static struct pp_error *switch_out(struct pairing *pairing, struct sched_thread *thread,
				   const struct timed_record *record,
				   const struct sleep_state *state,
				   const struct interval_peer *next)
{
	if (thread->phase == PHASE_RUNNABLE && !thread->has_left && !thread->is_new) {
		thread->was_woken_early =
			true; /* it has been on the CPU since the recording began */
	} else if (unlikely(thread->phase >= PHASE_BLOCKED) && !thread->is_cpu_idler) {
		give_up(pairing, thread);
		pairing->missed_switches++;
		thread->was_woken_early = false;
	}
	pairing->switches++;
	own_origin(pairing, thread);
	thread->state = state;
	TRY(end_turn(pairing, thread, record, next));
	thread->phase = state->is_dead				   ? PHASE_UNSEEN :
			state->is_runnable || thread->is_cpu_idler ? PHASE_RUNNABLE :
								     PHASE_BLOCKED;
	thread->since = thread->left_at = record->raw.time;
	thread->has_left = !state->is_dead;
	thread->has_fresh_stack = thread->is_new = false;
	if (!thread->was_woken_early || state->is_runnable)
		thread->waker.role = PEER_UNKNOWN;
	if (state->is_dead) {
		buffer_deinit(&thread->origin.body);
		thread->pid = -1;
		thread->was_woken_early = false;
	}
	return NULL;
}

static struct pp_error *learn_ids(struct pairing *pairing, struct sched_thread *thread,
				  const struct perf_sample *raw)
{
	if (raw->tid <= 0 || thread->is_cpu_idler)
		return NULL;
	thread->pid = raw->pid;
	if (likely(raw->tid == thread->tid))
		return NULL;
	thread->tid = raw->tid;
	return hash_table_put(&pairing->renumbered_threads, (uint32_t)raw->tid, thread);
}

static struct pp_error *find_cpu(struct pairing *pairing, uint32_t number, struct sched_cpu **out)
{
	*out = id_table_get(&pairing->cpus, number);
	if (likely(*out))
		return NULL;
	*out = arena_new(&pairing->arena, struct sched_cpu);
	return *out ? id_table_add(&pairing->cpus, number, *out) : error_no_memory();
}

static struct pp_error *see_switch(struct pairing *pairing, const struct event_plan *event,
				   const struct timed_record *record)
{
	struct trace_value leaving = record_field(record, event->task);
	struct trace_value coming = record_field(record, event->second);
	struct trace_value left = record_field(record, event->first);
	struct sched_thread *previous, *next;
	const struct sleep_state *state;
	struct interval_peer peers[2];
	struct sched_cpu *cpu;

	if (!trace_is_number(leaving.kind) || !trace_is_number(coming.kind))
		return NULL;
	TRY(find_thread(pairing, leaving.number, record->raw.cpu, &previous));
	TRY(find_thread(pairing, coming.number, record->raw.cpu, &next));
	TRY(find_cpu(pairing, record->raw.cpu, &cpu));
	state = trace_is_number(left.kind) ? id_table_get(&pairing->states.by_value, left.number) :
					     NULL;
	if (unlikely(!state))
		TRY(sleep_state_of(&pairing->states, pairing->plan->analysis->capture, &record->raw,
				   left, &state));
	TRY(learn_ids(pairing, previous, &record->raw));
	if (pairing->plan->ends_at_next_sample && previous->phase >= PHASE_BLOCKED)
		TRY(switch_in(pairing, previous, record, &nobody, false));
	cpu->has_missed_switch |= cpu->current && cpu->current != previous &&
				  !previous->is_cpu_idler && !pairing->plan->gap_count;
	cpu->current = next;
	TRY(pairing_keep(pairing, &previous->origin, record));
	own_origin(pairing, previous);
	peers[0] = peer_of(previous, record);
	peers[1] = peer_of(next, record);
	TRY(switch_out(pairing, previous, record, state, &peers[1]));
	return switch_in(pairing, next, record, &peers[0], !cpu->has_missed_switch);
}

static struct interval_peer waker_of(const struct event_plan *event,
				     const struct timed_record *record)
{
	uint64_t flags = record_field(record, event->common_flags).number;

	return (struct interval_peer){ flags & IN_HARD_INTERRUPT ? PEER_IRQ :
				       flags & IN_SOFT_INTERRUPT ? PEER_SOFTIRQ :
								   PEER_TASK,
				       record->raw.pid, record->raw.tid, record->moment };
}

static struct pp_error *emit_instant(struct pairing *pairing, enum interval_kind kind,
				     const struct event_plan *event,
				     const struct timed_record *record,
				     const struct sched_thread *thread)
{
	struct interval instant;

	if (!pairing_wants(pairing, kind))
		return NULL;
	instant = (struct interval){ record->raw.time,
				     record->raw.time,
				     kind,
				     record->raw.cpu,
				     .subject = record_field(record, event->first).number,
				     .flags = record_field(record, event->second).number,
				     .other = peer_of(thread, record) };
	interval_set_text(&instant, record_field(record, event->comm).bytes);
	return pairing_emit(pairing, &instant, record);
}

/*
 * A wake-up of a task that is still on the CPU either stops it from sleeping, or races with its
 * switch out. Only what comes next tells which: another wake-up, or the switch in.
 */
static struct pp_error *see_wakeup(struct pairing *pairing, const struct event_plan *event,
				   const struct timed_record *record, struct sched_thread *thread)
{
	bool is_echo = event->role == ROLE_WAKEUP && pairing->plan->has_role[ROLE_WAKING];

	if (!is_echo && pairing_wants(pairing, INTERVAL_WAKEUP))
		TRY(emit_instant(pairing, INTERVAL_WAKEUP, event, record, thread));
	if (event->role == ROLE_WAKEUP_NEW) {
		thread->phase = PHASE_UNSEEN;
		thread->has_left = thread->has_exited = false;
		thread->is_new = true;
		thread->pid = -1;
	}
	if (thread->is_cpu_idler || (thread->phase == PHASE_RUNNABLE && thread->has_left) ||
	    (is_echo && (thread->phase != PHASE_BLOCKED || thread->was_woken_early)))
		return NULL;
	thread->waker = waker_of(event, record);
	thread->was_woken_early = thread->phase == PHASE_RUNNING;
	if (thread->was_woken_early)
		return NULL;
	if (thread->phase == PHASE_BLOCKED) {
		TRY(end_blocked(pairing, thread, record->raw.time));
	} else {
		record_without_stack(record, &thread->origin.copy);
		own_origin(pairing, thread);
	}
	thread->phase = PHASE_RUNNABLE;
	thread->since = MAX(record->raw.time, thread->since);
	return NULL;
}

static struct pp_error *see_runtime(struct pairing *pairing, const struct event_plan *event,
				    const struct timed_record *record,
				    const struct sched_thread *thread)
{
	uint64_t time = record->raw.time, length = record_field(record, event->first).number;
	struct timed_record origin;

	if (!pairing_wants(pairing, INTERVAL_CHARGED))
		return NULL;
	record_without_stack(record, &origin);
	origin.raw.pid = thread->pid;
	origin.raw.tid = thread->tid;
	return pairing_emit(pairing,
			    &(struct interval){ time - MIN(length, time), time, INTERVAL_CHARGED,
						record->raw.cpu },
			    &origin);
}

static struct pp_error *see_other_task(struct pairing *pairing, const struct event_plan *event,
				       const struct timed_record *record)
{
	struct trace_value task = record_field(record, event->task);
	struct sched_thread *thread;

	/* Old kernels also trace a wake-up that found nothing to do. */
	if (!trace_is_number(task.kind) || (event->role == ROLE_WAKEUP && event->first &&
					    !record_field(record, event->first).number))
		return NULL;
	TRY(find_thread(pairing, task.number, record->raw.cpu, &thread));
	if (event->role == ROLE_MIGRATION)
		return emit_instant(pairing, INTERVAL_MIGRATION, event, record, thread);
	return (event->role == ROLE_RUNTIME ? see_runtime(pairing, event, record, thread) :
					      see_wakeup(pairing, event, record, thread));
}

/* A clock's sample says how long it stands for. Any other gets the time since the one before. */
static struct pp_error *see_cpu_sample(struct pairing *pairing, struct sched_thread *thread,
				       const struct timed_record *record)
{
	const struct perf_event *event = record->raw.event;
	uint64_t time = record->raw.time, length = thread->unsampled;

	if (event_counts_time(event))
		length = record->raw.period;
	else if (pairing->plan->has_role[ROLE_OFF_CPU])
		length = NS_PER_SECOND / MAX(event->attr.period, 1);
	else if (thread->phase <= PHASE_RUNNING && thread->counted_until &&
		 !interval_plan_has_gap(pairing->plan, thread->counted_until, time))
		length += time - MIN(thread->counted_until, time);
	thread->unsampled = 0;
	thread->counted_until = time;
	/* The times are only there to give the length, where the clock started a moment ago. */
	return pairing_emit(pairing,
			    &(struct interval){ time - MIN(length, time), MAX(time, length),
						INTERVAL_CPU_TIME, record->raw.cpu,
						.is_idle = thread->is_cpu_idler },
			    record);
}

static struct pp_error *see_paired_wait(struct pairing *pairing, const struct timed_record *record)
{
	uint64_t time = record->raw.time, length = record->raw.period;
	bool is_sum = time >= CLOSING_TIME || time < length;

	return pairing_emit(pairing,
			    &(struct interval){ is_sum ? 0 : time - length, is_sum ? length : time,
						INTERVAL_BLOCKED, record->raw.cpu,
						.is_sum = is_sum },
			    record);
}

struct pp_error *switches_feed_sample(struct pairing *pairing, const struct event_plan *event,
				      const struct timed_record *record)
{
	struct sched_thread *thread;

	if (event->role == ROLE_SWITCH)
		return see_switch(pairing, event, record);
	if (event->role == ROLE_OFF_CPU)
		return see_paired_wait(pairing, record);
	if (event->role != ROLE_ON_CPU && event->role != ROLE_SWITCH_STACK)
		return see_other_task(pairing, event, record);
	if (record->raw.tid < 0)
		return NULL;
	TRY(find_recorded_thread(pairing, record->raw.tid, record->raw.cpu, &thread));
	TRY(learn_ids(pairing, thread, &record->raw));
	if (pairing->plan->ends_at_next_sample && thread->phase != PHASE_RUNNING)
		TRY(switch_in(pairing, thread, record, &nobody, false));
	if (event->role == ROLE_ON_CPU)
		return see_cpu_sample(pairing, thread, record);
	thread->has_fresh_stack = true;
	TRY(pairing_keep(pairing, &thread->origin, record));
	if (!pairing->plan->ends_at_next_sample)
		return NULL;
	return switch_out(pairing, thread, record, &unknown_sleep, &nobody);
}

static struct pp_error *see_task_record(struct pairing *pairing, const struct timed_record *record)
{
	struct sched_thread *thread;
	struct task_body task;

	if (!decode_task(&record->record, &task) || task.tid <= 0)
		return NULL;
	TRY(find_recorded_thread(pairing, task.tid, record->raw.cpu, &thread));
	thread->has_exited = record->record.type == RECORD_EXIT;
	if (thread->has_exited)
		return NULL;
	thread->parent = task.parent_pid;
	thread->pid = task.pid;
	if (!thread->is_new) {
		thread->phase = PHASE_UNSEEN;
		thread->has_left = false;
	}
	return NULL;
}

struct pp_error *switches_feed_record(struct pairing *pairing, const struct timed_record *record)
{
	struct cursor body = record_cursor(&record->record);
	struct interval_peer other = { .moment = record->moment };
	bool has_tracepoint = pairing->plan->has_role[ROLE_SWITCH];
	struct sched_thread *thread;

	if (record->record.type == RECORD_FORK || record->record.type == RECORD_EXIT)
		return see_task_record(pairing, record);
	if (record->raw.tid < 0)
		return NULL;
	if (record->record.type == RECORD_SWITCH_CPU_WIDE) {
		other.pid = (int32_t)cursor_u32(&body);
		other.tid = (int32_t)cursor_u32(&body);
		other.role = other.tid < 0 ? PEER_UNKNOWN : PEER_TASK;
	}
	TRY(find_recorded_thread(pairing, record->raw.tid, record->raw.cpu, &thread));
	TRY(learn_ids(pairing, thread, &record->raw));
	if (!(record->record.misc & MISC_SWITCH_OUT))
		return has_tracepoint && thread->phase == PHASE_RUNNING ?
			       NULL :
			       switch_in(pairing, thread, record, &other, true);
	if (has_tracepoint)
		return NULL;
	if (!thread->has_fresh_stack ||
	    interval_plan_has_gap(pairing->plan, thread->origin.copy.raw.time, record->raw.time))
		record_without_stack(record, &thread->origin.copy);
	return switch_out(pairing, thread, record,
			  record->record.misc & MISC_SWITCH_PREEMPT ? &preempted :
			  thread->has_exited			    ? &exited :
								      &unknown_sleep,
			  &other);
}

void switches_finish(struct pairing *pairing)
{
	vector_for_each(item, &pairing->all_threads) {
		struct sched_thread *thread = *item;

		if (thread->phase >= PHASE_BLOCKED && !thread->is_cpu_idler && !thread->has_exited)
			give_up(pairing, thread);
	}
}

void switches_deinit(struct pairing *pairing)
{
	vector_for_each(thread, &pairing->all_threads)
		buffer_deinit(&(*thread)->origin.body);
	vector_deinit(&pairing->all_threads);
	hash_table_deinit(&pairing->threads.all);
	hash_table_deinit(&pairing->renumbered_threads);
	hash_table_deinit(&pairing->cpus.all);
	sleep_states_deinit(&pairing->states);
}
