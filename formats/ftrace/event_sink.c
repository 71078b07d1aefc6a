#include "formats/ftrace/event_sink.h"

#include <inttypes.h>

#include "formats/perf/chain.h"
#include "formats/tracepoint/trace_format.h"

/* A stack finds its event unless at least this much comes between them. */
#define EVENTS_HELD 4096
#define BYTES_HELD ((size_t)1 << 20)
#define LONGEST_NAME 63

struct span {
	uint32_t at, size; /* in the data of its held_events */
};

struct held_event {
	const struct perf_event *kind; /* NULL for a gap */
	uint64_t time;
	uint64_t ip;
	int32_t pid, tid;
	uint32_t cpu;
	struct span raw, stacks[2]; /* the kernel's and the user's, as parts of a chain */
};

struct named_task {
	int32_t tid, first_pid, pid;
	bool is_written; /* its first name */
	char first_name[LONGEST_NAME + 1], name[LONGEST_NAME + 1];
};

struct pp_error *sink_add_kind(struct event_sink *sink, uint64_t id, const char *name,
			       const struct perf_event **out)
{
	const struct perf_attr attr = { .type = EVENT_TRACEPOINT,
					.config = id,
					.period = 1,
					.sample_type = SAMPLE_CALLCHAIN | SAMPLE_RAW };

	TRY(capture_writer_add_event(&sink->writer, attr, name, out));
	(*vector_last(&sink->writer.capture->events.all))->has_only_empty_chains = true;
	return NULL;
}

/* Every record belongs to an event, even in a trace that has none. */
static struct pp_error *any_kind(struct event_sink *sink, const struct perf_event **out)
{
	const struct event_list *events = &sink->writer.capture->events;
	const struct perf_attr dummy = { .type = EVENT_SOFTWARE, .config = SOFTWARE_DUMMY };

	if (!events->all.count)
		return capture_writer_add_event(&sink->writer, dummy, "dummy", out);
	*out = events->all.items[0];
	return NULL;
}

static struct pp_error *write_gap(struct event_sink *sink, struct perf_sample *id,
				  struct bytes body)
{
	TRY(any_kind(sink, &id->event));
	return capture_writer_put_record(&sink->writer, RECORD_LOST, body, id);
}

static struct pp_error *write_name(struct event_sink *sink, struct perf_sample id, const char *name)
{
	bool big_endian = sink->writer.capture->big_endian;
	uint8_t body[8 + LONGEST_NAME + 1];
	size_t size = strlen(name) + 1;

	TRY(any_kind(sink, &id.event));
	store_uint(body, 4, big_endian, (uint32_t)id.pid);
	store_uint(body + 4, 4, big_endian, (uint32_t)id.tid);
	memcpy(body + 8, name, size);
	return capture_writer_put_record(&sink->writer, RECORD_COMM,
					 (struct bytes){ body, 8 + size }, &id);
}

static struct pp_error *write_first_name(struct event_sink *sink, struct named_task *task)
{
	if (!task || task->is_written)
		return NULL;
	task->is_written = true;
	return write_name(sink, (struct perf_sample){ .pid = task->first_pid, .tid = task->tid },
			  task->first_name);
}

/* A stack starts where the event was written, so its top stands for the sample's address. */
static void add_stacks(struct event_sink *sink, const struct held_event *event, struct bytes data,
		       struct perf_sample *sample)
{
	struct capture *capture = sink->writer.capture;

	sink->scratch.size = 0;
	if (!event->stacks[0].size && event->ip) {
		chain_put(&sink->scratch, capture->big_endian, CONTEXT_KERNEL);
		chain_put(&sink->scratch, capture->big_endian, event->ip);
	}
	for (size_t i = 0; i < ARRAY_SIZE(event->stacks); i++)
		buffer_put(&sink->scratch, data.data + event->stacks[i].at, event->stacks[i].size);
	if (sink->scratch.failed)
		return;
	sample->chain = buffer_bytes(&sink->scratch);
	sample->misc = event->stacks[0].size || event->ip ? MODE_KERNEL : MODE_USER;
	sample->ip = load_u64(sample->chain.data + CHAIN_ENTRY_SIZE, capture->big_endian);
	capture->events.all.items[event->kind->index]->has_only_empty_chains = false;
}

static struct pp_error *write_held(struct event_sink *sink, const struct held_events *held)
{
	struct bytes data = buffer_bytes(&held->data);
	struct perf_sample sample = { .period = 1 };

	TRY(buffer_check(&held->data));
	vector_for_each(event, &held->events) {
		sample.event = event->kind;
		sample.time = event->time;
		sample.pid = event->pid;
		sample.tid = event->tid;
		sample.cpu = event->cpu;
		sample.misc = event->ip ? MODE_KERNEL : MODE_UNKNOWN;
		if (!event->kind) {
			TRY(write_gap(sink, &sample,
				      bytes_slice(data, event->raw.at, event->raw.size)));
			continue;
		}
		/* Of records with one time, the first in the spool comes first. */
		if (unlikely(!event->time))
			TRY(write_first_name(
				sink, hash_table_get(&sink->tasks_by_tid, (uint32_t)event->tid)));
		sample.ip = event->ip;
		sample.chain = (struct bytes){ 0 };
		sample.rare.raw = (struct bytes){ data.data + event->raw.at, event->raw.size };
		if (event->stacks[0].size || event->stacks[1].size)
			add_stacks(sink, event, data, &sample);
		TRY(capture_writer_put_sample(&sink->writer, &sample));
	}
	return buffer_check(&sink->scratch);
}

static struct pp_error *write_older(struct event_sink *sink)
{
	struct held_events emptied = sink->older;

	TRY(write_held(sink, &emptied));
	emptied.events.count = emptied.data.size = 0;
	emptied.first = sink->newer.first + sink->newer.events.count;
	sink->older = sink->newer;
	sink->newer = emptied;
	return NULL;
}

static struct pp_error *make_room(struct event_sink *sink)
{
	if (unlikely(sink->newer.events.count >= EVENTS_HELD ||
		     sink->newer.data.size >= BYTES_HELD))
		TRY(write_older(sink));
	return vector_reserve(&sink->newer.events, EVENTS_HELD);
}

/* NULL if it is written by now. */
static struct held_event *find_held(struct event_sink *sink, uint64_t serial,
				    struct held_events **owner)
{
	*owner = serial > sink->newer.first ? &sink->newer : &sink->older;
	return serial > (*owner)->first ? &(*owner)->events.items[serial - (*owner)->first - 1] :
					  NULL;
}

struct pp_error *sink_put_event(struct event_sink *sink, const struct entry_head *head,
				const struct perf_event *kind, uint64_t ip, struct bytes raw)
{
	struct held_events *held = &sink->newer, *owner;
	struct lane *lane = head->lane;

	TRY(make_room(sink));
	if (head->context == IN_UNKNOWN_CONTEXT) {
		const struct held_event *last =
			find_held(sink, lane->latest[head->context], &owner);

		if (last && !last->stacks[0].size && !last->stacks[1].size)
			lane->interrupted = lane->latest[head->context];
	}
	held->events.items[held->events.count++] =
		(struct held_event){ kind,
				     head->time,
				     ip,
				     head->pid,
				     head->tid,
				     lane->cpu,
				     { (uint32_t)held->data.size, (uint32_t)raw.size } };
	buffer_put(&held->data, raw.data, raw.size);
	lane->last_time = head->time;
	lane->latest[head->context] = held->first + held->events.count;
	return NULL;
}

void sink_put_stack(struct event_sink *sink, const struct entry_head *head, bool is_user,
		    const uint64_t *frames, size_t depth)
{
	bool big_endian = sink->writer.capture->big_endian;
	struct held_events *owner;
	struct held_event *event = find_held(sink, head->lane->latest[head->context], &owner);

	if (!depth)
		return;
	if (event && event->stacks[is_user].size && head->context == IN_UNKNOWN_CONTEXT)
		event = find_held(sink, head->lane->interrupted, &owner);
	if (!event || event->tid != head->tid || event->stacks[is_user].size) {
		sink->stray_stacks++;
		return;
	}
	event->stacks[is_user] = (struct span){ (uint32_t)owner->data.size,
						(uint32_t)(depth + 1) * CHAIN_ENTRY_SIZE };
	chain_put(&owner->data, big_endian, is_user ? CONTEXT_USER : CONTEXT_KERNEL);
	for (size_t i = 0; i < depth; i++)
		chain_put(&owner->data, big_endian, MIN(frames[i], CONTEXT_LOWEST - 1));
}

struct pp_error *sink_put_gap(struct event_sink *sink, struct lane *lane, uint64_t time,
			      uint64_t count, bool is_last)
{
	bool big_endian = sink->writer.capture->big_endian;
	struct held_event gap = { NULL, time, 0, -1, -1, lane->cpu };
	uint8_t body[LOST_UNTIL_AT + sizeof(uint64_t)] = { 0 };

	TRY(make_room(sink));
	store_u64(body + sizeof(uint64_t), big_endian, count);
	store_u64(body + LOST_FROM_AT, big_endian, lane->last_time);
	store_u64(body + LOST_UNTIL_AT, big_endian, is_last ? UINT64_MAX : time);
	gap.raw = (struct span){ (uint32_t)sink->newer.data.size, sizeof(body) };
	buffer_put(&sink->newer.data, body, sizeof(body));
	*lane = (struct lane){ lane->cpu, lane->last_time };
	return vector_push(&sink->newer.events, gap);
}

struct pp_error *sink_name_task(struct event_sink *sink, const struct entry_head *head,
				struct bytes name)
{
	struct named_task *task = hash_table_get(&sink->tasks_by_tid, (uint32_t)head->tid);
	bool is_new = !task;

	name.size = MIN(name.size, LONGEST_NAME);
	if (head->tid <= 0 || !name.size ||
	    (task && task->pid == head->pid && trace_text_is(name, task->name)))
		return NULL;
	task = task ?: arena_new(&sink->arena, struct named_task);
	if (!task)
		return error_no_memory();
	task->tid = head->tid;
	task->pid = head->pid;
	memcpy(task->name, name.data, name.size);
	task->name[name.size] = 0;
	if (!is_new)
		return write_name(sink,
				  (struct perf_sample){ .pid = head->pid,
							.tid = head->tid,
							.cpu = head->lane ? head->lane->cpu : 0,
							.time = head->time },
				  task->name);
	task->first_pid = head->pid;
	memcpy(task->first_name, task->name, sizeof(task->name));
	TRY(vector_push(&sink->tasks, task));
	return hash_table_put(&sink->tasks_by_tid, (uint32_t)head->tid, task);
}

void sink_skip(struct event_sink *sink, uint64_t where, uint64_t amount)
{
	struct capture_damage *damage = &sink->writer.capture->damage;

	if (!damage->skipped_places++ || where < damage->first_skipped_offset)
		damage->first_skipped_offset = where;
	damage->skipped_bytes += MAX(amount, 1);
}

void sink_check_clock(struct event_sink *sink, const char *clock)
{
	static const char *const ticking[] = { "counter", "uptime", "x86-tsc", "ppc-tb",
					       "s390-tod" };

	for (size_t i = 0; i < ARRAY_SIZE(ticking); i++) {
		if (text_equal(clock, ticking[i]))
			warn(sink->writer.options->warnings,
			     "%s: its clock counts ticks, which are shown as if they were nanoseconds; for true times, record with the clock local or mono (trace-cmd record -C, or trace_clock in tracefs)",
			     sink->writer.capture->name);
	}
}

/* However a file is hurt, that makes one warning. */
static struct pp_error *account_for_damage(struct event_sink *sink)
{
	struct capture *capture = sink->writer.capture;
	struct capture_damage *damage = &capture->damage;
	bool is_cut = damage->cut || damage->bad_compression;
	auto_buffer struct buffer text = { 0 };

	if (!is_cut && !damage->skipped_places)
		return NULL;
	if (damage->skipped_places)
		buffer_printf(&text,
			      "skipped %" PRIu64 " damaged %s%s, the first at %s %" PRIu64 "%s",
			      damage->skipped_bytes, sink->unit_of_damage,
			      damage->skipped_bytes > 1 ? "s" : "",
			      text_equal(sink->unit_of_damage, "line") ? "line" : "offset",
			      damage->first_skipped_offset, is_cut ? ", and " : "");
	if (is_cut)
		buffer_puts(&text, "it is cut short");
	buffer_printf(&text, ". Kept: %" PRIu64 " whole events. %s%sTo have it all, copy it again",
		      capture->totals.by_type[RECORD_SAMPLE], sink->doubt ?: "",
		      sink->doubt ? ". " : "");
	damage->account = arena_strdup(&capture->arena, buffer_string(&text));
	return damage->account ? buffer_check(&text) : error_no_memory();
}

struct pp_error *sink_finish(struct event_sink *sink)
{
	struct capture *capture = sink->writer.capture;
	const struct perf_event *kind;

	TRY(write_older(sink));
	TRY(write_older(sink));
	TRY(any_kind(sink, &kind));
	/* Last, because the merge holds each chunk from its earliest time on. */
	vector_for_each(task, &sink->tasks)
		TRY(write_first_name(sink, *task));
	TRY(capture_writer_finish(&sink->writer));
	capture->totals.lost_records += sink->unplaced_losses;
	capture->totals.may_have_lost_more = sink->has_uncounted_losses;
	if (sink->stray_stacks)
		note(sink->writer.options->warnings,
		     "%s: left out %" PRIu64 " stack%s that no event of the same task comes before",
		     capture->name, sink->stray_stacks, sink->stray_stacks > 1 ? "s" : "");
	return account_for_damage(sink);
}

void sink_deinit(struct event_sink *sink)
{
	capture_writer_deinit(&sink->writer);
	vector_deinit(&sink->older.events);
	vector_deinit(&sink->newer.events);
	buffer_deinit(&sink->older.data);
	buffer_deinit(&sink->newer.data);
	buffer_deinit(&sink->scratch);
	hash_table_deinit(&sink->tasks_by_tid);
	vector_deinit(&sink->tasks);
	arena_deinit(&sink->arena);
}
