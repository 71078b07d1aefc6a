/* What each event of a capture does to intervals. plan.c has the one table that says so. */
#pragma once

#include "analyzer/intervals/custom_pair.h"
#include "analyzer/intervals/interval.h"
#include "analyzer/session/analysis.h"

#define MOST_PAIR_KEYS 8

/* Whose beginning an end may close, besides having the same keys. */
enum pair_scope {
	SCOPE_ANY = 0,
	SCOPE_THREAD = 1 << 0,
	SCOPE_PROCESS = 1 << 1,
	SCOPE_CPU = 1 << 2,
};

/* What a beginning does when its interval is open already. */
enum pair_repeat {
	REPEAT_REPLACES,
	REPEAT_IS_IGNORED,
	REPEAT_NESTS,
};

/* One event's part in one kind of pair. */
struct pair_side {
	struct pair_side *next; /* of the same event; ends come before beginnings */
	enum interval_kind kind;
	bool is_end;
	bool may_never_end; /* a probe that perhaps has no return probe */
	uint32_t pair; /* the same number on both sides */
	unsigned int scope;
	enum pair_repeat repeat;
	const struct trace_field *keys[MOST_PAIR_KEYS], *subject, *flags, *text, *result;
	size_t key_count;
	const char *name; /* where the event itself says what the interval is called */
};

enum scheduler_role {
	ROLE_UNRELATED,
	ROLE_SWITCH,
	ROLE_SWITCH_STACK, /* a sample that gives the stack of the switch record after it */
	ROLE_WAKING,
	ROLE_WAKEUP,
	ROLE_WAKEUP_NEW,
	ROLE_MIGRATION,
	ROLE_RUNTIME,
	ROLE_OFF_CPU, /* perf record --off-cpu has paired these itself */
	ROLE_ON_CPU,
	ROLE_COUNT,
};

struct event_plan {
	struct pair_side *sides;
	enum scheduler_role role;
	const struct trace_field *common_pid, *common_flags;
	const struct trace_field *task, *comm; /* the one that leaves, or is woken or moved */
	const struct trace_field *first, *second; /* depend on the role: see scheduler_rules */
};

/* From the last record before a loss to the first after it. */
struct interval_gap {
	uint64_t from, until;
};

/* All of it lasts as long as the capture. */
struct interval_plan {
	struct analysis *analysis;
	uint64_t kinds; /* that the capture's events can give */
	struct event_plan *events; /* by index */
	size_t event_count;
	bool has_role[ROLE_COUNT];
	bool has_switch_records;
	bool ends_at_next_sample; /* an early simpleperf recorded no switch in */
	bool knows_gaps;
	const struct interval_gap *gaps; /* apart from each other, and in order */
	size_t gap_count;
};

/* Reads no sample. @custom may be NULL. */
must_check struct pp_error *interval_plan_make(struct analysis *analysis,
					       const struct custom_pair *custom,
					       struct interval_plan **out);

/* Warns of events that cannot be paired, because only a sample of them was recorded. */
void interval_plan_warn(const struct interval_plan *plan);
