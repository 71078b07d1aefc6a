/* The kinds that one event begins and another ends, matched by a key. */
#include "analyzer/intervals/gaps.h"
#include "analyzer/intervals/names.h"
#include "analyzer/intervals/pairing.h"

#define DEEPEST_NESTING 1024

struct open_pair {
	struct digest key;
	struct open_pair *outer; /* with the same key; or the next spare one */
	size_t depth;
	size_t lookalikes; /* further ones under way, which no end can be told from */
	bool is_ambiguous;
	const struct pair_side *side;
	struct interval interval;
	struct kept_record origin;
};

static bool has_key(const void *item, const void *key)
{
	return ((const struct open_pair *)item)->key.high == ((const struct digest *)key)->high;
}

/* A task that is exiting has no id in the sample. Every CPU's idle task has the id 0. */
static uint64_t thread_of(const struct event_plan *event, const struct timed_record *record)
{
	uint64_t tid = record->raw.tid > 0 ? (uint64_t)record->raw.tid :
					     record_field(record, event->common_pid).number;

	return tid ?: BIT(63) | record->raw.cpu;
}

static void put_number(struct buffer *key, uint64_t number)
{
	buffer_put(key, &number, sizeof(number));
}

/* Text gives a probe's place as "name+0x4/0x80", and that of its return as "name". */
static struct trace_value read_key(const struct pair_side *side, const struct trace_field *field,
				   const struct timed_record *record)
{
	struct trace_value value = record_field(record, field);
	const uint8_t *plus;

	if (side->kind != INTERVAL_FUNCTION || value.kind != TRACE_TEXT || !value.bytes.size)
		return value;
	plus = memchr(value.bytes.data, '+', value.bytes.size);
	/* Further in than a landing pad or two, a probe is not at the entry. */
	if (plus && memchr(plus, '/', MIN(value.bytes.size - (size_t)(plus - value.bytes.data), 5)))
		value.bytes.size = (size_t)(plus - value.bytes.data);
	value.number = hash_bytes(value.bytes.data, value.bytes.size, 0);
	return value;
}

/* The operation's letter follows that of a flush before it, which the completion may lack. */
static uint8_t block_operation(struct bytes rwbs)
{
	if (rwbs.size > 1 && rwbs.data[0] == 'F' && strchr("WRDN", rwbs.data[1]))
		return rwbs.data[1];
	return rwbs.size ? rwbs.data[0] : 0;
}

static struct pp_error *make_key(struct pairing *pairing, const struct event_plan *event,
				 const struct pair_side *side, const struct timed_record *record,
				 struct digest *out)
{
	struct buffer *key = &pairing->key;
	size_t count = side->key_count;

	key->size = 0;
	put_number(key, side->pair);
	if (side->scope & SCOPE_THREAD || (side->scope & SCOPE_CPU && record->raw.cpu == NO_CPU))
		put_number(key, thread_of(event, record));
	if (side->scope & SCOPE_PROCESS)
		put_number(key, (uint64_t)record->raw.pid);
	if (side->scope & SCOPE_CPU)
		put_number(key, record->raw.cpu);
	if (side->kind == INTERVAL_BLOCK) {
		put_number(key, block_operation(record_field(record, side->text).bytes));
		/* A request with no data, such as a flush, has no sector to go by. */
		count -= !record_field(record, side->keys[1]).number;
	}
	for (size_t i = 0; i < count; i++) {
		struct trace_value value = read_key(side, side->keys[i], record);

		put_number(key, trace_is_number(value.kind) ? value.number : value.bytes.size);
		if (!trace_is_number(value.kind))
			buffer_put(key, value.bytes.data, value.bytes.size);
	}
	TRY(buffer_check(key));
	*out = digest_bytes(key->data, key->size);
	return NULL;
}

static void describe(struct pairing *pairing, const struct pair_side *side,
		     const struct timed_record *record, struct interval *out)
{
	struct trace_value subject = read_key(side, side->subject, record);
	struct trace_value flags = record_field(record, side->flags);
	struct buffer *text = &pairing->key;

	*out = (struct interval){ .begin = record->raw.time,
				  .end = record->raw.time,
				  .kind = side->kind,
				  .cpu = record->raw.cpu,
				  .has_subject = trace_is_number(subject.kind),
				  .subject = subject.number,
				  .flags = flags.kind == TRACE_TEXT ?
						   lock_flags_parse(flags.bytes) :
						   flags.number };
	/* Some kernels give the number of a call as unsigned. */
	if (side->kind == INTERVAL_SYSCALL)
		out->subject = (uint64_t)(int32_t)out->subject;
	text->size = 0;
	if (side->kind == INTERVAL_CUSTOM) {
		for (size_t i = 0; i < side->key_count; i++) {
			buffer_printf(text, "%s%s=", i ? " " : "", side->keys[i]->name);
			trace_value_put(text, side->keys[i], record_field(record, side->keys[i]));
		}
	} else if (side->name) {
		buffer_puts(text, side->name);
	}
	interval_set_text(out, side->text		  ? record_field(record, side->text).bytes :
			       subject.kind == TRACE_TEXT ? subject.bytes :
							    buffer_bytes(text));
}

/* Takes the innermost interval of a key out of the table. */
static struct pp_error *close_pair(struct pairing *pairing, struct open_pair *open)
{
	struct open_pair *outer = open->outer;

	hash_table_remove(&pairing->open_pairs, open->key.low, open);
	open->outer = pairing->spare_pairs;
	pairing->spare_pairs = open;
	return outer ? hash_table_insert(&pairing->open_pairs, outer->key.low, outer) : NULL;
}

static void count_unended(struct pairing *pairing, const struct open_pair *open)
{
	if (!open->side->may_never_end ||
	    hash_table_get(&pairing->returning_probes, open->interval.subject))
		pairing_give_up(pairing, &open->interval, &open->origin.copy);
}

static struct pp_error *begin_pair(struct pairing *pairing, const struct pair_side *side,
				   const struct timed_record *record, struct digest key)
{
	struct open_pair *outer = hash_table_find(&pairing->open_pairs, key.low, has_key, &key);
	bool is_stale = outer && interval_plan_has_gap(pairing->plan, outer->interval.begin,
						       record->raw.time);
	struct open_pair *open = outer;
	struct interval half;

	if (outer && side->repeat == REPEAT_IS_IGNORED && !is_stale)
		return NULL;
	/* Each queue of a device may have a flush under way. */
	if (outer && !is_stale && side->kind == INTERVAL_BLOCK &&
	    !record_field(record, side->keys[1]).number) {
		outer->lookalikes++;
		outer->is_ambiguous = true;
		count_unended(pairing, outer);
		return NULL;
	}
	if (is_stale) {
		pairing->losses.across_gaps[side->kind]++;
	} else if (outer && (side->repeat != REPEAT_NESTS || outer->depth == DEEPEST_NESTING)) {
		count_unended(pairing, outer);
	} else {
		open = pairing->spare_pairs ?: arena_new(&pairing->arena, struct open_pair);
		if (!open)
			return error_no_memory();
		if (outer)
			hash_table_remove(&pairing->open_pairs, key.low, outer);
		TRY(hash_table_insert(&pairing->open_pairs, key.low, open));
		pairing->spare_pairs = open->outer;
		open->outer = outer;
		open->depth = outer ? outer->depth + 1 : 1;
	}
	open->lookalikes = 0;
	open->is_ambiguous = false;
	open->key = key;
	open->side = side;
	describe(pairing, side, record, &open->interval);
	TRY(pairing_keep(pairing, &open->origin, record));
	if (!pairing->job->options.wants_halves)
		return NULL;
	half = open->interval;
	half.lacks_end = true;
	return pairing_emit(pairing, &half, record);
}

/*
 * A return from a signal handler has lost its number by its end. A successful execve may end with
 * the number that it has in the new program's ABI.
 */
static bool is_other_call(const struct interval *begun, const struct interval *end)
{
	return begun->kind == INTERVAL_SYSCALL && begun->subject != end->subject &&
	       (int64_t)end->subject >= 0 && end->result;
}

static struct pp_error *end_pair(struct pairing *pairing, const struct pair_side *side,
				 const struct timed_record *record, struct digest key)
{
	struct open_pair *open = hash_table_find(&pairing->open_pairs, key.low, has_key, &key);
	struct trace_value result = record_field(record, side->result);
	struct interval end;

	describe(pairing, side, record, &end);
	end.has_result = trace_is_number(result.kind);
	end.result = (int64_t)result.number;
	if (side->may_never_end)
		TRY(hash_table_put(&pairing->returning_probes,
				   read_key(side, side->keys[0], record).number, pairing));
	if (open && open->lookalikes) {
		open->lookalikes--;
		return NULL;
	}
	if (open) {
		TRY(close_pair(pairing, open));
		open->interval.end = MAX(end.end, open->interval.begin);
		open->interval.has_result = end.has_result;
		open->interval.result = end.result;
		if (open->is_ambiguous || is_other_call(&open->interval, &end)) {
			count_unended(pairing, open);
		} else {
			TRY(pairing_emit(pairing, &open->interval, &open->origin.copy));
			if (!interval_plan_has_gap(pairing->plan, open->interval.begin, end.end))
				return NULL;
		}
	}
	end.lacks_begin = true;
	return pairing->job->options.wants_halves ? pairing_emit(pairing, &end, record) : NULL;
}

struct pp_error *pairs_feed(struct pairing *pairing, const struct event_plan *event,
			    const struct timed_record *record)
{
	for (const struct pair_side *side = event->sides; side; side = side->next) {
		struct digest key;

		if (!pairing_wants(pairing, side->kind))
			continue;
		TRY(make_key(pairing, event, side, record, &key));
		TRY((side->is_end ? end_pair : begin_pair)(pairing, side, record, key));
	}
	return NULL;
}

void pairs_finish(struct pairing *pairing)
{
	struct open_pair *innermost;

	hash_table_for_each(innermost, &pairing->open_pairs) {
		for (const struct open_pair *open = innermost; open; open = open->outer)
			count_unended(pairing, open);
	}
}

static void free_chain(struct open_pair *open)
{
	for (; open; open = open->outer)
		buffer_deinit(&open->origin.body);
}

void pairs_deinit(struct pairing *pairing)
{
	struct open_pair *open;

	hash_table_for_each(open, &pairing->open_pairs)
		free_chain(open);
	free_chain(pairing->spare_pairs);
	hash_table_deinit(&pairing->open_pairs);
	hash_table_deinit(&pairing->returning_probes);
	buffer_deinit(&pairing->key);
}
