/* A sample's fields. The long ones stay views into the record, in its byte order. */
#pragma once

#include "formats/perf/events.h"

#define NO_CPU UINT32_MAX

struct sampled_registers {
	uint64_t abi; /* enum register_abi; 0 if there are none */
	const uint8_t *values; /* 8 bytes for each bit of the attribute's mask */
};

/* An absent field is zero, except that pid and tid are -1 and cpu is NO_CPU. */
struct perf_sample {
	const struct perf_event *event;
	uint16_t misc;
	bool big_endian;
	int32_t pid, tid;
	uint32_t cpu;
	uint64_t ip, time, addr, id, period;
	struct bytes chain; /* 8 bytes an entry */
	bool has_rare_fields; /* else the rest is not filled in: see sample_rare_fields() */
	struct rare_sample_fields {
		struct bytes counters; /* see sample_counter() */
		struct bytes raw;
		struct bytes branches; /* see sample_branch() */
		struct sampled_registers user_regs, intr_regs;
		struct bytes user_stack; /* the valid part */
		uint64_t weight, data_source, transaction, phys_addr, cgroup;
		uint64_t data_page_size, code_page_size;
		uint16_t insn_latency, stage_latency;
	} rare;
};

/* What follows the leading fields, for sample_decode(). */
bool sample_decode_rest(struct bytes rest, struct perf_sample *out, size_t *unread);

static always_inlined void sample_decode_leading(const struct perf_event *event,
						 const uint8_t *body, bool big_endian,
						 struct perf_sample *out)
{
	const struct sample_plan *plan = &event->plan;

	out->ip = plan->ip < 0 ? 0 : load_u64(body + plan->ip, big_endian);
	out->pid = plan->tid < 0 ? -1 : (int32_t)load_u32(body + plan->tid, big_endian);
	out->tid = plan->tid < 0 ? -1 : (int32_t)load_u32(body + plan->tid + 4, big_endian);
	out->time = plan->time < 0 ? 0 : load_u64(body + plan->time, big_endian);
	out->addr = plan->addr < 0 ? 0 : load_u64(body + plan->addr, big_endian);
	out->id = plan->id < 0 ? 0 : load_u64(body + plan->id, big_endian);
	out->cpu = plan->cpu < 0 ? NO_CPU : load_u32(body + plan->cpu, big_endian);
	out->period =
		plan->period < 0 ? event->attr.period : load_u64(body + plan->period, big_endian);
}

/* False if the record is shorter than its event says. @unread, if given, gets what is left over. */
static always_inlined bool sample_decode(const struct perf_event *event,
					 const struct record *record, struct perf_sample *out,
					 size_t *unread)
{
	struct bytes rest = { record->body.data + event->plan.size,
			      record->body.size - event->plan.size };
	uint64_t depth;

	if (record->body.size < event->plan.size)
		return false;
	out->event = event;
	out->misc = record->misc;
	out->big_endian = record->big_endian;
	out->has_rare_fields = event->plan.has_rare_fields;
	/* Twice, so that each byte order gets code of its own. */
	if (record->big_endian)
		sample_decode_leading(event, record->body.data, true, out);
	else
		sample_decode_leading(event, record->body.data, false, out);
	if (event->plan.has_rare_fields || unread)
		return sample_decode_rest(rest, out, unread);
	out->chain = (struct bytes){ 0 };
	if (!(event->attr.sample_type & SAMPLE_CALLCHAIN))
		return true;
	if (rest.size < 8 || (depth = load_u64(rest.data, record->big_endian)) >= rest.size / 8)
		return false;
	out->chain = (struct bytes){ rest.data + 8, (size_t)depth * 8 };
	return true;
}

/* The same for a sample of any of @events. False also if it belongs to none. */
static always_inlined bool sample_decode_any(const struct event_list *events,
					     const struct record *record, struct perf_sample *out)
{
	const struct perf_event *event = event_of_record(events, record);

	return event && sample_decode(event, record, out, NULL);
}

/* The task, time and CPU at the end of any other record that the kernel wrote. */
void sample_decode_id(const struct event_list *events, const struct record *record,
		      struct perf_sample *out);

/* Clearing these for every sample would cost as much as decoding the others. */
static inline const struct rare_sample_fields *sample_rare_fields(const struct perf_sample *sample)
{
	static const struct rare_sample_fields absent;

	return sample->has_rare_fields ? &sample->rare : &absent;
}

static inline enum cpu_mode sample_mode(const struct perf_sample *sample)
{
	return sample->misc & MISC_MODE_MASK;
}

/* One counter of PERF_SAMPLE_READ. False past the last. */
bool sample_counter(const struct perf_sample *sample, size_t index, uint64_t *id, uint64_t *value);

struct branch_entry {
	uint64_t from, to;
	uint16_t cycles;
	uint8_t type; /* for branch_type_name() */
	bool mispredicted, predicted, in_transaction, aborted;
};

/* The newest is first. False past the last. */
bool sample_branch(const struct perf_sample *sample, size_t index, struct branch_entry *out);

/* "" if the hardware did not say. */
const char *branch_type_name(uint8_t type);
