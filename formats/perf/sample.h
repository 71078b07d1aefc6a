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
		uint16_t insn_latency;
	} rare;
};

/* False if the record is shorter than its event says. @unread, if given, gets what is left over. */
bool sample_decode(const struct perf_event *event, const struct record *record,
		   struct perf_sample *out, size_t *unread);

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
