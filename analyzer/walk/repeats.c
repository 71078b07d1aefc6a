#include "analyzer/walk/repeats.h"

#include "formats/base/pages.h"
#include "formats/perf/chain.h"

#define MOST_SLOTS 32768
#define MOST_SLOTS_OF_CHAINS 65536
#define SAMPLES_PER_SLOT 16
#define SLOTS_AHEAD 32
#define MOST_REPEATS ((1U << 30) - 1)

/* It fills one cache line. */
struct repeat {
	uint64_t ip, space;
	const void *task; /* NULL in an unused slot */
	uint32_t kind;
	uint32_t samples : 30, was_exact : 1, holds_always : 1;
	uint64_t period;
	struct cached_stack *parts[2];
	struct weight *sum;
};

/*
 * Consecutive samples mostly come from one thread and one event. While they do, a few comparisons
 * of raw words stand in for decoding them and finding their task.
 */
struct streak {
	size_t least_size; /* of a body; SIZE_MAX if there is no streak */
	size_t id_at, tid_at, ip_at, time_at;
	size_t period_at, chain_at; /* 0 for none, since an address comes before either */
	uint64_t id_word, tid_word, period;
	struct time_span time;
	struct repeat_key key; /* of user code, without its address and misc field */
};

struct query {
	struct repeat_key key;
	struct repeat *slot; /* NULL if it cannot be a repeat */
	uint64_t clock, period;
	struct bytes body;
};

struct pp_error *repeats_init(struct repeats *repeats, struct resolver *resolver, bool by_thread)
{
	const struct capture *capture = resolver->analysis->capture;
	uint64_t samples = capture->totals.by_type[RECORD_SAMPLE];
	size_t count = 2, most = resolver->wants_chains ? MOST_SLOTS_OF_CHAINS : MOST_SLOTS;

	if (resolver->wants_chains &&
	    capture_any_event_has(capture, SAMPLE_REGS_USER | SAMPLE_BRANCH_STACK))
		return NULL;
	while (count < most && count * SAMPLES_PER_SLOT < samples)
		count *= 2;
	*repeats = (struct repeats){ pages_alloc(count * sizeof(struct repeat)), count - 1,
				     by_thread, resolver };
	return repeats->slots ? NULL : error_no_memory();
}

void repeats_deinit(struct repeats *repeats)
{
	if (repeats->slots)
		pages_free(repeats->slots, (repeats->mask + 1) * sizeof(struct repeat));
	repeats->slots = NULL;
}

/* Inside execve, a chain is of the old program. */
static struct repeat_key key_of_task(const struct repeats *repeats, const struct perf_event *event,
				     const struct cached_task *task)
{
	return (struct repeat_key){
		0,
		(uintptr_t)task->state.space + hash_u64((uintptr_t)task->state.space_before_exec),
		repeats->by_thread ? (const void *)task->task : task->task->comm, event->index << 16
	};
}

/* Whether @chain surely has no user address: a kernel that cannot walk those ends with the marker.
 */
static inline bool ends_before_user(struct bytes chain, bool big_endian)
{
	return load_u64(chain.data + chain.size - CHAIN_ENTRY_SIZE, big_endian) == CONTEXT_USER;
}

/* @chain is empty if it does not count. */
static always_inlined struct repeat_key key_at(struct repeat_key key, uint64_t ip, uint16_t misc,
					       struct bytes chain, bool big_endian)
{
	key.ip = ip;
	key.kind |= misc;
	if ((misc & MISC_MODE_MASK) == MODE_KERNEL &&
	    (!chain.size || ends_before_user(chain, big_endian)))
		key.space = 0;
	if (chain.size) {
		struct digest digest = digest_bytes(chain.data, chain.size);

		key.ip += digest.low;
		key.space += digest.high;
	}
	return key;
}

static inline struct repeat *slot_of(const struct repeats *repeats, struct repeat_key key)
{
	uint64_t context = ((uintptr_t)key.task + key.space + key.kind) << 16;

	return &repeats->slots[hash_u64(key.ip + context) & repeats->mask];
}

/* Where a key goes whose own slot is taken. */
static inline struct repeat *neighbour_of(const struct repeats *repeats, const struct repeat *slot)
{
	return &repeats->slots[(size_t)(slot - repeats->slots) ^ 1];
}

static void start_streak(const struct repeats *repeats, const struct perf_sample *raw,
			 struct bytes body, const struct cached_task *task, struct streak *out)
{
	const struct event_list *events = &repeats->resolver->analysis->capture->events;
	const struct sample_plan plan = raw->event->plan;
	bool has_chain = raw->event->attr.sample_type & SAMPLE_CALLCHAIN;
	size_t id_at =
		(size_t)(events->all.count > 1 && events->id_offset >= 0 ? events->id_offset :
									   plan.tid);

	if (plan.has_rare_fields || plan.ip < 0 || plan.tid < 0 || !events->all_timed ||
	    repeats->resolver->filter->selects_samples ||
	    task->state.from.clock == task->state.until.clock)
		return;
	*out = (struct streak){
		.least_size = MAX(plan.size + (has_chain ? sizeof(uint64_t) : 0),
				  id_at + sizeof(uint64_t)),
		.id_at = id_at,
		.tid_at = (size_t)plan.tid,
		.ip_at = (size_t)plan.ip,
		.time_at = (size_t)plan.time,
		.period_at = (size_t)MAX(plan.period, 0),
		.chain_at = has_chain ? plan.size : 0,
		.id_word = load_u64(body.data + id_at, HOST_BIG_ENDIAN),
		.tid_word = load_u64(body.data + plan.tid, HOST_BIG_ENDIAN),
		.period = raw->period,
		/* At either end, the position in the file decides. */
		.time = { task->state.from.clock + 1, task->state.until.clock },
		.key = key_of_task(repeats, raw->event, task),
	};
}

/* Leaves @query with no slot for a sample that is malformed or filtered out. */
static struct pp_error *query_in_full(const struct repeats *repeats, const struct chunk *chunk,
				      struct record record, struct streak *streak,
				      struct query *query)
{
	struct resolver *resolver = repeats->resolver;
	const struct capture *capture = resolver->analysis->capture;
	const struct cached_task *task;
	struct perf_sample raw;
	struct moment moment;

	query->slot = NULL;
	query->key = (struct repeat_key){ .kind = record.misc };
	if (!sample_decode_any(&capture->events, &record, &raw) ||
	    (resolver->filter->selects_samples &&
	     !filter_has_sample(resolver->filter, &raw, raw.event)))
		return NULL;
	moment = capture_moment(capture, raw.time, chunk_position_of(chunk, &record));
	TRY(resolve_task(resolver, &raw, moment, &task));
	if (task->is_excluded)
		return NULL;
	query->key =
		key_at(key_of_task(repeats, raw.event, task), raw.ip, raw.misc,
		       resolver->wants_chains ? raw.chain : (struct bytes){ 0 }, raw.big_endian);
	query->slot = slot_of(repeats, query->key);
	query->clock = moment.clock;
	query->period = raw.period;
	start_streak(repeats, &raw, record.body, task, streak);
	return NULL;
}

/* False unless @record goes on with the streak. */
static always_inlined bool query_by_streak(const struct repeats *repeats,
					   const struct streak *streak, const struct record *record,
					   bool with_chain, struct query *query)
{
	const uint8_t *body = record->body.data;
	bool big_endian = record->big_endian;
	struct bytes chain = { 0 };
	struct repeat_key key;
	uint64_t time;

	if (record->body.size < streak->least_size ||
	    load_u64(body + streak->id_at, HOST_BIG_ENDIAN) != streak->id_word ||
	    load_u64(body + streak->tid_at, HOST_BIG_ENDIAN) != streak->tid_word)
		return false;
	time = load_u64(body + streak->time_at, big_endian);
	if (!time_span_holds(streak->time, time))
		return false;
	if (streak->chain_at) {
		uint64_t depth = load_u64(body + streak->chain_at, big_endian);

		if (depth >= (record->body.size - streak->chain_at) / CHAIN_ENTRY_SIZE)
			return false;
		if (with_chain)
			chain = (struct bytes){ body + streak->chain_at + sizeof(depth),
						(size_t)depth * CHAIN_ENTRY_SIZE };
	}
	query->key = key = key_at(streak->key, load_u64(body + streak->ip_at, big_endian),
				  record->misc, chain, big_endian);
	query->slot = slot_of(repeats, key);
	query->clock = time;
	query->period =
		streak->period_at ? load_u64(body + streak->period_at, big_endian) : streak->period;
	return true;
}

static bool is_valid_at(const struct repeat *slot, uint64_t clock)
{
	return (!slot->parts[0] || time_span_holds(slot->parts[0]->valid, clock)) &&
	       (!slot->parts[1] || time_span_holds(slot->parts[1]->valid, clock));
}

static inline bool holds(const struct repeat *slot, const struct query *query)
{
	return slot->ip == query->key.ip && slot->task == query->key.task &&
	       slot->space == query->key.space && slot->kind == query->key.kind &&
	       slot->samples != MOST_REPEATS &&
	       (slot->holds_always || is_valid_at(slot, query->clock));
}

static inline bool count_if_repeat(const struct repeats *repeats, const struct query *query)
{
	struct repeat *slot = query->slot;

	if (unlikely(!slot ||
		     (!holds(slot, query) && !holds(slot = neighbour_of(repeats, slot), query))))
		return false;
	slot->samples++;
	slot->period += query->period;
	return true;
}

static always_inlined struct pp_error *sift(const struct repeats *repeats,
					    const struct chunk *chunk, struct bytes *stream,
					    bool big_endian, bool with_chains,
					    struct sifted *others)
{
	struct query queries[SIFTED_AT_ONCE], *end = queries;
	struct streak streak = { .least_size = SIZE_MAX };
	struct bytes rest = *stream;
	struct record record;

	while (end < queries + SIFTED_AT_ONCE && record_next(&rest, big_endian, &record)) {
		if (record.type != RECORD_SAMPLE)
			continue;
		if (unlikely(!query_by_streak(repeats, &streak, &record, with_chains, end)))
			TRY(query_in_full(repeats, chunk, record, &streak, end));
		prefetch(end->slot);
		end++->body = record.body;
	}
	*stream = rest;
	others->count = 0;
	for (const struct query *query = queries; query < end; query++) {
		if (count_if_repeat(repeats, query))
			continue;
		others->keys[others->count] = query->key;
		others->samples[others->count++] =
			(struct record){ RECORD_SAMPLE, (uint16_t)query->key.kind, big_endian,
					 query->body };
	}
	return NULL;
}

struct pp_error *repeats_sift(struct repeats *repeats, const struct chunk *chunk,
			      struct bytes *rest, struct sifted *others)
{
	bool big_endian = repeats->resolver->analysis->capture->big_endian;

	/* So that a flat profile gets code of its own for each byte order. */
	if (repeats->resolver->wants_chains)
		return sift(repeats, chunk, rest, big_endian, true, others);
	if (big_endian)
		return sift(repeats, chunk, rest, true, false, others);
	return sift(repeats, chunk, rest, false, false, others);
}

static void settle(struct repeats *repeats, struct repeat *slot)
{
	struct walk_totals *totals = &repeats->resolver->usage.totals;
	uint32_t samples = slot->samples;

	if (samples) {
		weight_add(slot->sum, (struct weight){ samples, slot->period });
		for (size_t i = 0; i < ARRAY_SIZE(slot->parts); i++) {
			if (slot->parts[i])
				slot->parts[i]->samples += samples;
		}
		totals->samples += samples;
		totals->rewinds[slot->was_exact ? PEBS_EXACT : PEBS_NOT_PRECISE] += samples;
	}
	*slot = (struct repeat){ 0 };
}

/* Whether the key that @work had says all about it. */
static bool follows_from_key(const struct sample_work *work)
{
	const struct perf_sample *raw = work->sample.raw;

	/* Where a late sample belongs depends on its branch records. */
	if (work->sample.rewind != PEBS_NOT_PRECISE && work->sample.rewind != PEBS_EXACT)
		return false;
	if (!work->has_chain)
		return true;
	return work->follows_from_chain && !(work->entries[1] && sample_mode(raw) == MODE_KERNEL &&
					     ends_before_user(raw->chain, raw->big_endian));
}

void repeats_remember(struct repeats *repeats, const struct repeat_key *key,
		      const struct sample_work *work, struct weight *sum)
{
	struct cached_stack *const *parts = work->entries;
	struct repeat *slot = slot_of(repeats, *key);

	if (!key->task || !follows_from_key(work))
		return;
	if (slot->task && neighbour_of(repeats, slot)->samples <= slot->samples)
		slot = neighbour_of(repeats, slot);
	settle(repeats, slot);
	*slot = (struct repeat){
		.ip = key->ip,
		.space = key->space,
		.task = key->task,
		.kind = key->kind,
		.was_exact = work->sample.rewind == PEBS_EXACT,
		.holds_always = (!parts[0] || time_span_is_all(parts[0]->valid)) &&
				(!parts[1] || time_span_is_all(parts[1]->valid)),
		.parts = { parts[0], parts[1] },
		.sum = sum,
	};
}

void repeats_drain(struct repeats *repeats)
{
	for (size_t i = 0; repeats->slots && i <= repeats->mask; i++) {
		const struct repeat *soon = &repeats->slots[(i + SLOTS_AHEAD) & repeats->mask];

		if (soon->samples) {
			prefetch(soon->sum);
			prefetch(soon->parts[0]);
			prefetch(soon->parts[1]);
		}
		settle(repeats, &repeats->slots[i]);
	}
}
