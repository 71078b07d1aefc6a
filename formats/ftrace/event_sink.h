/*
 * Turns ftrace's events, from a file of either kind, into a capture's records. ftrace writes a
 * stack as an entry of its own, so events are held back for a while to be joined with theirs.
 */
#pragma once

#include "formats/perf/capture_writer.h"

#define MOST_CPUS 8192
/* Together they fit in one record. No kernel comes near either. */
#define LARGEST_EVENT 40000
#define DEEPEST_STACK 1024

/* An interrupt may come between an event and its stack, with events and stacks of its own. */
enum trace_context {
	IN_TASK,
	IN_SOFTIRQ,
	IN_HARDIRQ,
	IN_NMI,
	IN_UNKNOWN_CONTEXT,
};

/* Every entry starts with its format's id, these flags, a preempt count and its task. */
#define COMMON_SIZE 8
enum entry_flag {
	FLAG_IRQS_OFF = 0x01,
	FLAG_HARDIRQ = 0x08,
	FLAG_SOFTIRQ = 0x10,
	FLAG_NMI = 0x40,
};

static inline enum trace_context context_of_flags(unsigned int flags)
{
	if (flags & (FLAG_NMI | FLAG_HARDIRQ))
		return flags & FLAG_NMI ? IN_NMI : IN_HARDIRQ;
	return flags & FLAG_SOFTIRQ ? IN_SOFTIRQ : IN_TASK;
}

/* One CPU's buffer in one instance. Zeroed but for @cpu. */
struct lane {
	uint32_t cpu;
	uint64_t last_time; /* of its events */
	uint64_t latest[IN_UNKNOWN_CONTEXT + 1]; /* serial numbers of events, from 1 */
	uint64_t interrupted; /* of an unknown context: the one that waited when the latest came */
};

/* What every entry of a buffer says. */
struct entry_head {
	struct lane *lane;
	uint64_t time;
	int32_t pid, tid;
	enum trace_context context;
};

struct held_events {
	VECTOR(struct held_event) events;
	struct buffer data;
	uint64_t first; /* how many were held before these */
};

/* Zeroed, with the writer's first two members set. */
struct event_sink {
	struct capture_writer writer;
	struct held_events older, newer;
	struct buffer scratch;
	struct hash_table tasks_by_tid;
	VECTOR(struct named_task *) tasks;
	struct arena arena;
	uint64_t stray_stacks;
	uint64_t unplaced_losses; /* that statistics count, and no entry marks */
	bool has_uncounted_losses;
	const char *unit_of_damage; /* "byte" or "line" */
	const char *doubt; /* a sentence that the warning of damage ends with; or NULL */
};

/* @id is that of its format among the capture's tracepoints. */
must_check struct pp_error *sink_add_kind(struct event_sink *sink, uint64_t id, const char *name,
					  const struct perf_event **out);

/* @ip is 0 unless the event names the code that it is about. @raw is at most LARGEST_EVENT. */
must_check struct pp_error *sink_put_event(struct event_sink *sink, const struct entry_head *head,
					   const struct perf_event *kind, uint64_t ip,
					   struct bytes raw);

/* Gives the event that @head follows its kernel or user stack, innermost frame first. */
void sink_put_stack(struct event_sink *sink, const struct entry_head *head, bool is_user,
		    const uint64_t *frames, size_t depth);

/*
 * Marks a gap from the last event of @lane to @time, so that nothing pairs across it. It never ends
 * if @is_last. @count is what the kernel dropped.
 */
must_check struct pp_error *sink_put_gap(struct event_sink *sink, struct lane *lane, uint64_t time,
					 uint64_t count, bool is_last);

/* A task's first name holds from the start, and a later one from @head's time. */
must_check struct pp_error *sink_name_task(struct event_sink *sink, const struct entry_head *head,
					   struct bytes name);

static inline bool sink_knows_task(const struct event_sink *sink, int32_t tid)
{
	return !tid || hash_table_get(&sink->tasks_by_tid, (uint32_t)tid);
}

/* Counts @amount bytes or lines that could not be read, from offset or line @where on. */
void sink_skip(struct event_sink *sink, uint64_t where, uint64_t amount);

/* Says so if @clock, as tracefs names it, does not count nanoseconds. */
void sink_check_clock(struct event_sink *sink, const char *clock);

must_check struct pp_error *sink_finish(struct event_sink *sink);
void sink_deinit(struct event_sink *sink);
