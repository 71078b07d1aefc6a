#include "analyzer/intervals/names.h"

#include <fnmatch.h>
#include <inttypes.h>

enum lock_flag {
	LOCK_SPIN = 1,
	LOCK_READ = 2,
	LOCK_WRITE = 4,
	LOCK_RT = 8,
	LOCK_PERCPU = 16,
	LOCK_MUTEX = 32,
};

/* The kernel keeps the code that sleeps and the code that spins in a section each. */
struct waiting_code {
	struct {
		uint64_t start, end;
	} sections[2];
};

void interval_namer_init(struct interval_namer *namer, struct analysis *analysis)
{
	pthread_mutex_init(&namer->lock, NULL);
	namer->analysis = namer->syscalls.analysis = analysis;
}

void interval_namer_deinit(struct interval_namer *namer)
{
	syscall_names_deinit(&namer->syscalls);
	hash_table_deinit(&namer->waiting_code);
	hash_table_deinit(&namer->verdicts);
	string_pool_deinit(&namer->texts);
	buffer_deinit(&namer->scratch);
}

struct pp_error *interval_peer_task(struct analysis *analysis, const struct interval_peer *peer,
				    const struct task **out)
{
	int32_t pid = peer->pid;

	*out = NULL;
	if (peer->role == PEER_UNKNOWN)
		return NULL;
	if (peer->role != PEER_TASK)
		return task_intern(&analysis->frames, -1, -1,
				   peer->role == PEER_IRQ ? "[irq]" : "[softirq]", out);
	if (pid == -1)
		pid = timeline_pid_of(&analysis->timeline, peer->tid, peer->moment);
	return task_intern(&analysis->frames, pid, peer->tid,
			   timeline_task_at(&analysis->timeline, pid, peer->tid, peer->moment).comm,
			   out);
}

static struct pp_error *find_waiting_code(struct interval_namer *namer, const struct image *image,
					  const struct waiting_code **out)
{
	static const char *const bounds[][2] = { { "__sched_text_start", "__sched_text_end" },
						 { "__lock_text_start", "__lock_text_end" } };
	struct waiting_code *code;

	*out = hash_table_get(&namer->waiting_code, (uintptr_t)image);
	if (*out)
		return NULL;
	*out = code = arena_new(&namer->texts.arena, struct waiting_code);
	if (!code)
		return error_no_memory();
	for (size_t i = 0; i < ARRAY_SIZE(bounds); i++) {
		const struct symbol *start = symtab_find(&image->symbols, bounds[i][0], NULL);
		const struct symbol *end = symtab_find(&image->symbols, bounds[i][1], NULL);

		if (start && end) {
			code->sections[i].start = start->addr;
			code->sections[i].end = end->addr;
		}
	}
	return hash_table_put(&namer->waiting_code, (uintptr_t)image, code);
}

/* The tracer, and what is outside those sections or comes with no address. */
static bool names_waiting_code(const char *name)
{
	static const char *const patterns[] = {
		"__traceiter_*",
		"perf_trace_*",
		"trace_event_raw_event_*",
		"trace_contention_*",
		"*queued_*_lock_slowpath*",
		"*rwsem_down_*",
		"*percpu_down_*",
		"percpu_rwsem_wait",
		"_raw_*_lock*",
		"do_raw_*_lock",
		"*mutex_lock*",
		"down_read*",
		"down_write*",
		"__schedule",
		"schedule",
		"schedule_timeout*",
		"schedule_preempt_disabled",
		"io_schedule*",
		"preempt_schedule*",
		"__cond_resched",
		"wait_for_completion*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (fnmatch(patterns[i], name, 0) == 0)
			return true;
	}
	return false;
}

static struct pp_error *is_waiting_code(struct interval_namer *namer, const struct frame *frame,
					bool *out)
{
	static const bool answers[] = { false, true };
	const bool *known = hash_table_get(&namer->verdicts, (uintptr_t)frame->function);
	const struct waiting_code *code = NULL;

	*out = known && *known;
	if (known || frame->mode != MODE_KERNEL || !frame->function)
		return NULL;
	*out = names_waiting_code(frame->function->name);
	if (frame->place.image)
		TRY(find_waiting_code(namer, frame->place.image, &code));
	for (size_t i = 0; code && i < ARRAY_SIZE(code->sections); i++) {
		uint64_t addr = frame->place.link_addr - frame->place.offset;

		*out |= addr >= code->sections[i].start && addr < code->sections[i].end;
	}
	return hash_table_put(&namer->verdicts, (uintptr_t)frame->function, (void *)&answers[*out]);
}

struct pp_error *interval_caller(struct interval_namer *namer, const struct sample *sample,
				 const struct frame **out)
{
	*out = NULL;
	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++) {
		for (size_t i = 0; sample->parts[part] && i < sample->parts[part]->depth; i++) {
			const struct frame *frame = sample->parts[part]->frames[i];
			bool is_waiting;

			/* With no names, nothing tells where the kernel's own waiting ends. */
			if (frame->mode != MODE_USER && !frame->function &&
			    (!frame->place.object || frame->place.object->kind == OBJECT_KERNEL))
				return NULL;
			TRY(is_waiting_code(namer, frame, &is_waiting));
			if (!is_waiting) {
				*out = frame;
				return NULL;
			}
		}
	}
	return NULL;
}

void caller_put(struct buffer *out, const struct frame *caller)
{
	if (!caller)
		buffer_puts(out, "[unknown]");
	else if (caller->function)
		buffer_printf(out, "%s+0x%" PRIx64, caller->function->name, caller->place.offset);
	else
		buffer_printf(out, "0x%" PRIx64, frame_address(caller));
}

uint64_t lock_flags_parse(struct bytes text)
{
	static const char *const names[] = { "SPIN", "READ", "WRITE", "RT", "PERCPU", "MUTEX" };
	uint64_t flags = 0;

	for (size_t bit = 0; text.size && bit < ARRAY_SIZE(names); bit++)
		flags |=
			memmem(text.data, text.size, names[bit], strlen(names[bit])) ? BIT(bit) : 0;
	return flags;
}

const char *lock_kind_name(uint64_t flags)
{
	static const char *const names[] = {
		[0] = "semaphore",
		[LOCK_SPIN] = "spinlock",
		[LOCK_SPIN | LOCK_READ] = "rwlock:R",
		[LOCK_SPIN | LOCK_WRITE] = "rwlock:W",
		[LOCK_READ] = "rwsem:R",
		[LOCK_WRITE] = "rwsem:W",
		[LOCK_RT] = "rt-mutex",
		[LOCK_RT | LOCK_READ] = "rwlock-rt:R",
		[LOCK_RT | LOCK_WRITE] = "rwlock-rt:W",
		[LOCK_PERCPU | LOCK_READ] = "pcpu-sem:R",
		[LOCK_PERCPU | LOCK_WRITE] = "pcpu-sem:W",
		[LOCK_MUTEX] = "mutex",
		[LOCK_MUTEX | LOCK_SPIN] = "mutex",
	};

	return (flags < ARRAY_SIZE(names) ? names[flags] : NULL) ?: "unknown";
}

struct pp_error *lock_put_symbol(struct analysis *analysis, const struct interval *interval,
				 struct buffer *out)
{
	struct place place = { 0 };

	if (interval->has_subject)
		TRY(kernel_space_resolve_data(analysis->kernel, interval->subject, interval->begin,
					      &place));
	if (place.symbol)
		buffer_puts(out, place.symbol->name);
	if (place.symbol && place.offset)
		buffer_printf(out, "+0x%" PRIx64, place.offset);
	return NULL;
}

static struct pp_error *put_lock(struct interval_namer *namer, const struct interval *interval,
				 const struct sample *sample, struct buffer *out)
{
	const struct frame *caller;
	size_t before;

	TRY(interval_caller(namer, sample, &caller));
	buffer_puts(out, lock_kind_name(interval->flags));
	if (caller) {
		buffer_putc(out, ' ');
		caller_put(out, caller);
	}
	before = out->size;
	buffer_puts(out, " on ");
	TRY(lock_put_symbol(namer->analysis, interval, out));
	if (out->size == before + strlen(" on "))
		out->size = before;
	return NULL;
}

/* A probe's own name stands in for a function that has none. */
static struct pp_error *put_function(struct analysis *analysis, const struct interval *interval,
				     const struct sample *sample, struct buffer *out)
{
	const struct frame *frame = NULL;

	if (interval->has_subject && sample_mode(sample->raw) == MODE_USER)
		TRY(resolve_code_address(sample, interval->subject, &frame));
	else if (interval->has_subject)
		TRY(resolve_address(
			analysis,
			&(struct address_context){ NULL, sample->moment.clock, MODE_KERNEL },
			interval->subject, &frame));
	if (frame && frame->function)
		buffer_puts(out, frame->function->name);
	else if (interval->text[0] || !frame)
		buffer_puts(out, interval->text[0] ? interval->text : "[unknown]");
	else
		buffer_printf(out, "0x%" PRIx64, interval->subject);
	return NULL;
}

static void put_softirq(const struct interval *interval, struct buffer *out)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	if (interval->subject < ARRAY_SIZE(names))
		buffer_puts(out, names[interval->subject]);
	else
		buffer_printf(out, "softirq_%" PRIu64, interval->subject);
}

struct pp_error *interval_put_name(struct interval_namer *namer, const struct interval *interval,
				   const struct sample *sample, struct buffer *out)
{
	const char *name = interval->text;
	const struct task *task;

	switch (interval->kind) {
	case INTERVAL_BLOCKED:
		name = *name ? name : "sleeping";
		break;
	case INTERVAL_RUNNABLE:
		TRY(interval_peer_task(namer->analysis, &interval->other, &task));
		name = task ? task->comm : "";
		break;
	case INTERVAL_SYSCALL:
		if (interval->has_subject)
			TRY(syscall_name(&namer->syscalls, sample, (int64_t)interval->subject,
					 &name));
		break;
	case INTERVAL_BLOCK:
		buffer_printf(out, "%" PRIu64 ",%" PRIu64 " ", interval->subject >> 20,
			      interval->subject & (BIT(20) - 1));
		break;
	case INTERVAL_LOCK:
		return put_lock(namer, interval, sample, out);
	case INTERVAL_SOFTIRQ:
		put_softirq(interval, out);
		return NULL;
	case INTERVAL_WORK:
	case INTERVAL_FUNCTION:
		return put_function(namer->analysis, interval, sample, out);
	case INTERVAL_CPU_TIME:
		name = "running";
		break;
	case INTERVAL_CUSTOM:
		name = sample->raw->event->name;
		break;
	default:
		break;
	}
	buffer_puts(out, *name ? name : "[unknown]");
	return NULL;
}

struct pp_error *interval_name(struct interval_namer *namer, const struct interval *interval,
			       const struct sample *sample, const char **out)
{
	namer->scratch.size = 0;
	TRY(interval_put_name(namer, interval, sample, &namer->scratch));
	TRY(buffer_check(&namer->scratch));
	*out = string_pool_intern(&namer->texts, buffer_string(&namer->scratch), SIZE_MAX);
	return *out ? NULL : error_no_memory();
}
