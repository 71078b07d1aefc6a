/* What an interval is called, who woke its task, and who asked for its wait. For one thread. */
#pragma once

#include "analyzer/intervals/interval.h"
#include "analyzer/intervals/syscalls.h"

/* Zeroed, then interval_namer_init(). */
struct interval_namer {
	struct analysis *analysis;
	pthread_mutex_t lock; /* for those who share it among threads */
	bool needs_chains; /* a sort key has been made that may look at callers */
	struct syscall_names syscalls;
	struct hash_table waiting_code; /* by image */
	struct hash_table verdicts; /* by function: whether it is such code */
	struct string_pool texts;
	struct buffer scratch;
};

void interval_namer_init(struct interval_namer *namer, struct analysis *analysis);
void interval_namer_deinit(struct interval_namer *namer);

/* The text is as it came, so pass it through buffer_put_safe(). A lock's needs call chains. */
must_check struct pp_error *interval_put_name(struct interval_namer *namer,
					      const struct interval *interval,
					      const struct sample *sample, struct buffer *out);
/* The same, kept for as long as @namer. Equal names are one pointer. */
must_check struct pp_error *interval_name(struct interval_namer *namer,
					  const struct interval *interval,
					  const struct sample *sample, const char **out);

/* NULL if it is unknown. An interrupt is a task "[irq]" or "[softirq]" whose ids are -1. */
must_check struct pp_error *interval_peer_task(struct analysis *analysis,
					       const struct interval_peer *peer,
					       const struct task **out);

/* The innermost frame that is not the scheduler's, a lock's or the tracer's. NULL if none is. */
must_check struct pp_error *interval_caller(struct interval_namer *namer,
					    const struct sample *sample, const struct frame **out);
/* "function+0x1c", an address, or "[unknown]" for NULL. */
void caller_put(struct buffer *out, const struct frame *caller);

/* From their text, as "SPIN|MUTEX". */
uint64_t lock_flags_parse(struct bytes text);
/* As "rwsem:W". */
const char *lock_kind_name(uint64_t flags);
/* Puts nothing for a lock that has no symbol. */
must_check struct pp_error *lock_put_symbol(struct analysis *analysis,
					    const struct interval *interval, struct buffer *out);

static inline bool interval_failed(const struct interval *interval)
{
	return interval->has_result && is_error_result(interval->result);
}
