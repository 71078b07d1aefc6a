#include "formats/perf/perf_sample.h"

#define BRANCH_ENTRY_SIZE 24
#define BRANCH_TYPE_EXTENDED 15
#define ID_FIELDS \
	(SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER)

/* A tracepoint seldom has any of these. */
#define AFTER_RAW                                                                           \
	(SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER | SAMPLE_STACK_USER | SAMPLE_WEIGHT |       \
	 SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION | SAMPLE_REGS_INTR |   \
	 SAMPLE_PHYS_ADDR | SAMPLE_CGROUP | SAMPLE_DATA_PAGE_SIZE | SAMPLE_CODE_PAGE_SIZE | \
	 SAMPLE_AUX)

static size_t size_of_fields(uint64_t fields)
{
	size_t size = 0;

	for (; fields; fields &= fields - 1)
		size += 8;
	return size;
}

static inline struct bytes take_array(struct cursor *cursor, uint64_t count, size_t item_size)
{
	const uint8_t *start = cursor_take(cursor, count, item_size);

	return (struct bytes){ start, start ? (size_t)count * item_size : 0 };
}

static uint64_t take_if(struct cursor *cursor, uint64_t is_present)
{
	return is_present ? cursor_u64(cursor) : 0;
}

/* In a group each counter is a value, an id and a loss; alone, the two times follow the value. */
static size_t counter_size(uint64_t format)
{
	return 8 +
	       size_of_fields(format &
			      (READ_ID | READ_LOST |
			       (format & READ_GROUP ? 0 : READ_TIME_ENABLED | READ_TIME_RUNNING)));
}

static struct bytes take_counters(struct cursor *cursor, uint64_t format)
{
	uint64_t count = 1;

	if (format & READ_GROUP) {
		count = cursor_u64(cursor);
		cursor_take(cursor, 1,
			    size_of_fields(format & (READ_TIME_ENABLED | READ_TIME_RUNNING)));
	}
	return take_array(cursor, count, counter_size(format));
}

static struct bytes take_branches(struct cursor *cursor, const struct perf_event *event)
{
	uint64_t count = cursor_u64(cursor);
	struct bytes entries;

	take_if(cursor, event->attr.branch_sample_type & BRANCH_HW_INDEX);
	entries = take_array(cursor, count, BRANCH_ENTRY_SIZE);
	if (event->has_branch_counters)
		cursor_take(cursor, count, 8);
	return entries;
}

static struct sampled_registers take_registers(struct cursor *cursor, uint64_t mask)
{
	struct sampled_registers registers = { .abi = cursor_u64(cursor) };

	if (registers.abi)
		registers.values = cursor_take(cursor, 1, size_of_fields(mask));
	if (registers.abi & REGS_SIMD) {
		uint64_t words = 0;

		for (int kind = 0; kind < 2; kind++) { /* vectors, then predicates */
			uint64_t count = cursor_u64(cursor), each = cursor_u64(cursor);

			words += MIN(count, UINT16_MAX) * MIN(each, UINT16_MAX);
		}
		cursor_take(cursor, words, 8);
	}
	return registers;
}

static struct bytes take_user_stack(struct cursor *cursor)
{
	struct bytes dump = cursor_bytes(cursor, cursor_u64(cursor));
	uint64_t valid = take_if(cursor, dump.size);

	dump.size = (size_t)MIN(dump.size, valid);
	return dump;
}

/* What follows the call chain. */
static void decode_tail(struct cursor *cursor, const struct perf_event *event,
			struct rare_sample_fields *out)
{
	uint64_t type = event->attr.sample_type;

	if (type & SAMPLE_RAW)
		out->raw = cursor_bytes(cursor, cursor_u32(cursor));
	if (!(type & AFTER_RAW))
		return;
	if (type & SAMPLE_BRANCH_STACK)
		out->branches = take_branches(cursor, event);
	if (type & SAMPLE_REGS_USER)
		out->user_regs = take_registers(cursor, event->attr.user_regs_mask);
	if (type & SAMPLE_STACK_USER)
		out->user_stack = take_user_stack(cursor);
	out->weight = take_if(cursor, type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT));
	if (type & SAMPLE_WEIGHT_STRUCT) {
		out->insn_latency = (uint16_t)(out->weight >> 32);
		out->stage_latency = (uint16_t)(out->weight >> 48);
		out->weight = (uint32_t)out->weight;
	}
	out->data_source = take_if(cursor, type & SAMPLE_DATA_SRC);
	out->transaction = take_if(cursor, type & SAMPLE_TRANSACTION);
	if (type & SAMPLE_REGS_INTR)
		out->intr_regs = take_registers(cursor, event->attr.intr_regs_mask);
	out->phys_addr = take_if(cursor, type & SAMPLE_PHYS_ADDR);
	out->cgroup = take_if(cursor, type & SAMPLE_CGROUP);
	out->data_page_size = take_if(cursor, type & SAMPLE_DATA_PAGE_SIZE);
	out->code_page_size = take_if(cursor, type & SAMPLE_CODE_PAGE_SIZE);
	if (type & SAMPLE_AUX)
		cursor_bytes(cursor, cursor_u64(cursor));
}

/* The outer fields are zero, or those of whichever task ran the recorder's BPF program. */
static bool decode_off_cpu(struct perf_sample *out)
{
	struct cursor raw = cursor_over(out->rare.raw, out->big_endian), chain;

	out->pid = (int32_t)cursor_u32(&raw);
	out->tid = (int32_t)cursor_u32(&raw);
	out->period = cursor_u64(&raw);
	out->chain = take_array(&raw, cursor_u64(&raw), 8);
	out->rare.cgroup = cursor_u64(&raw);
	chain = cursor_over(out->chain, out->big_endian);
	out->misc = cursor_u64(&chain) == CONTEXT_KERNEL ? MODE_KERNEL : MODE_USER;
	out->ip = cursor_u64(&chain);
	return out->chain.data;
}

bool sample_decode_rest(struct bytes rest, struct perf_sample *out, size_t *unread)
{
	struct cursor cursor = cursor_over(rest, out->big_endian);
	const struct perf_attr *attr = &out->event->attr;

	/* Clearing all at once would take a slow string instruction. */
	out->rare.counters = out->rare.raw = out->rare.branches = (struct bytes){ 0 };
	out->rare.user_stack = (struct bytes){ 0 };
	out->rare.user_regs = out->rare.intr_regs = (struct sampled_registers){ 0 };
	out->rare.weight = out->rare.data_source = out->rare.transaction = out->rare.phys_addr = 0;
	out->rare.cgroup = out->rare.data_page_size = out->rare.code_page_size = 0;
	out->rare.insn_latency = out->rare.stage_latency = 0;
	if (attr->sample_type & SAMPLE_READ)
		out->rare.counters = take_counters(&cursor, attr->read_format);
	out->chain = take_array(&cursor, take_if(&cursor, attr->sample_type & SAMPLE_CALLCHAIN), 8);
	decode_tail(&cursor, out->event, &out->rare);
	if (unread)
		*unread = cursor.left;
	return !cursor.overrun && (!event_samples_in_raw(out->event) || decode_off_cpu(out));
}

void sample_decode_id(const struct event_list *events, const struct record *record,
		      struct perf_sample *out)
{
	const struct perf_event *event = event_of_record(events, record);
	uint64_t type = 0;
	struct cursor cursor;

	if (!event && events->all.count)
		event = events->all.items[0];
	if (event && attr_has(&event->attr, ATTR_SAMPLE_ID_ALL))
		type = event->attr.sample_type & ID_FIELDS;
	*out = (struct perf_sample){ .event = event,
				     .misc = record->misc,
				     .big_endian = record->big_endian };
	cursor = cursor_over(bytes_from(record->body, record->body.size - size_of_fields(type)),
			     record->big_endian);
	out->pid = type & SAMPLE_TID ? (int32_t)cursor_u32(&cursor) : -1;
	out->tid = type & SAMPLE_TID ? (int32_t)cursor_u32(&cursor) : -1;
	out->time = take_if(&cursor, type & SAMPLE_TIME);
	out->id = take_if(&cursor, type & SAMPLE_ID);
	take_if(&cursor, type & SAMPLE_STREAM_ID);
	out->cpu = type & SAMPLE_CPU ? cursor_u32(&cursor) : NO_CPU;
	if (type & SAMPLE_IDENTIFIER && record->body.size >= sizeof(uint64_t))
		out->id = load_u64(record->body.data + record->body.size - sizeof(uint64_t),
				   record->big_endian);
}

bool sample_counter(const struct perf_sample *sample, size_t index, uint64_t *id, uint64_t *value)
{
	uint64_t format = sample->event->attr.read_format;
	size_t size = counter_size(format);
	struct bytes counter =
		bytes_slice(sample_rare_fields(sample)->counters, index * size, size);

	if (!counter.size)
		return false;
	*value = load_u64(counter.data, sample->big_endian);
	*id = sample->id;
	if (format & READ_ID)
		*id = load_u64(counter.data + size - (format & READ_LOST ? 16 : 8),
			       sample->big_endian);
	return true;
}

bool sample_branch(const struct perf_sample *sample, size_t index, struct branch_entry *out)
{
	struct bytes entry = bytes_slice(sample_rare_fields(sample)->branches,
					 index * BRANCH_ENTRY_SIZE, BRANCH_ENTRY_SIZE);
	bool big_endian = sample->big_endian;
	uint64_t flags;

	if (!entry.size)
		return false;
	flags = load_u64(entry.data + 16, big_endian);
	*out = (struct branch_entry){
		.from = load_u64(entry.data, big_endian),
		.to = load_u64(entry.data + 8, big_endian),
		.mispredicted = bit_field(flags, 0, 1, big_endian),
		.predicted = bit_field(flags, 1, 1, big_endian),
		.in_transaction = bit_field(flags, 2, 1, big_endian),
		.aborted = bit_field(flags, 3, 1, big_endian),
		.cycles = (uint16_t)bit_field(flags, 4, 16, big_endian),
		.type = (uint8_t)bit_field(flags, 20, 4, big_endian),
	};
	if (out->type == BRANCH_TYPE_EXTENDED)
		out->type += (uint8_t)bit_field(flags, 26, 4, big_endian);
	return true;
}

const char *branch_type_name(uint8_t type)
{
	/* clang-format off */
	static const char *const names[] = {
		"", "COND", "UNCOND", "IND", "CALL", "IND_CALL", "RET", "SYSCALL", "SYSRET",
		"COND_CALL", "COND_RET", "ERET", "IRQ", "SERROR", "NO_TX", "FAULT_ALGN",
		"FAULT_DATA", "FAULT_INST", "ARCH_1", "ARCH_2", "ARCH_3", "ARCH_4", "ARCH_5",
	};
	/* clang-format on */

	return type < ARRAY_SIZE(names) ? names[type] : "";
}
