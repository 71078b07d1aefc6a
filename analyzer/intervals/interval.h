/* An interval: something that a task waited for or did, from one event to another. */
#pragma once

#include "formats/perf/capture.h"

enum interval_kind {
	INTERVAL_BLOCKED,
	INTERVAL_RUNNABLE,
	INTERVAL_SYSCALL,
	INTERVAL_BLOCK,
	INTERVAL_LOCK,
	INTERVAL_IRQ,
	INTERVAL_SOFTIRQ,
	INTERVAL_WORK,
	INTERVAL_FUNCTION,
	INTERVAL_CUSTOM,
	INTERVAL_KIND_COUNT,

	/* The rest are no waits. The same pass gives them to the views that show the scheduler. */
	INTERVAL_RUNNING = INTERVAL_KIND_COUNT, /* a turn on a CPU, with the stack at its end */
	INTERVAL_CPU_TIME, /* the time on a CPU that one sample stands for */
	INTERVAL_CHARGED, /* the time on a CPU that the scheduler itself counted */
	INTERVAL_WAKEUP, /* an instant of the waker */
	INTERVAL_MIGRATION, /* an instant of the task that moved another */
};

#define EVERY_INTERVAL_KIND (BIT(INTERVAL_KIND_COUNT) - 1)
#define OFF_CPU_KINDS (BIT(INTERVAL_BLOCKED) | BIT(INTERVAL_RUNNABLE))

enum peer_role {
	PEER_UNKNOWN,
	PEER_TASK,
	PEER_IRQ, /* the task only happened to be on the CPU */
	PEER_SOFTIRQ,
};

/* Another task that has a part in an interval. */
struct interval_peer {
	enum peer_role role;
	int32_t pid, tid; /* the pid is -1 if it is not known */
	struct moment moment; /* of the record that shows it */
};

struct interval {
	uint64_t begin, end;
	enum interval_kind kind;
	uint32_t cpu; /* where it began; of a wait for a CPU, the one that it got */
	bool is_idle; /* a kernel thread that waits for work, or a turn of the idle task */
	bool is_sum; /* of many waits, so only its length means anything */
	bool is_estimated; /* the end is only the next time that the task was seen */
	bool lacks_begin, lacks_end; /* see wants_halves; the two times are then equal */
	bool is_last; /* a turn after which the task is dead */
	bool has_subject, has_result;
	/* A call's number, a device, a lock, a vector or a function. Of a migration, the old CPU.
	 */
	uint64_t subject;
	uint64_t flags; /* of a lock. Of a migration, the new CPU. Of a turn, the task's parent */
	int64_t result;
	struct interval_peer waker;
	/* Who had the CPU before a runnable task, gets it after a turn, is woken or is moved. */
	struct interval_peer other;
	uint64_t waited, delayed; /* before a turn: off the CPU in all, and runnable */
	char text[64]; /* a state, an operation, a key, or a name that the events give as text */
};

static inline uint64_t interval_length(const struct interval *interval)
{
	return interval->end - interval->begin;
}

/* NULL from INTERVAL_KIND_COUNT on. */
const char *interval_kind_name(size_t kind);
/* One line that says what the kind measures. */
const char *interval_kind_meaning(enum interval_kind kind);
/* Errors are PP_EUSAGE. "off-cpu" stands for two kinds. */
must_check struct pp_error *interval_kinds_parse(const string_vector *names, uint64_t *out);
/* Says that @capture has none of @kinds, and how to record them. */
error_maker struct pp_error *interval_kinds_missing(const struct capture *capture, uint64_t kinds);
