/*
 * The records in which the recorder describes its events, CPUs and threads, and perf stat its
 * counts. Each decoder returns false for a body that is too short.
 */
#pragma once

#include "formats/base/vector.h"
#include "formats/perf/record.h"

#define ANY_CPU (-1)

typedef VECTOR(int32_t) cpu_vector;

/* Replaces @out by the CPUs of a CPU_MAP or of an UPDATE_CPUS. It is empty if @map is damaged. */
must_check struct pp_error *decode_cpu_map(struct bytes map, bool big_endian, cpu_vector *out);

struct mapped_thread {
	int32_t tid; /* -1 for all */
	char comm[17];
};

/* One entry of a THREAD_MAP. False past the last. */
bool decode_mapped_thread(const struct record *record, size_t index, struct mapped_thread *out);

enum event_update {
	UPDATE_UNIT,
	UPDATE_SCALE,
	UPDATE_NAME,
	UPDATE_CPUS,
};

struct event_update_body {
	uint64_t kind, id;
	const char *text; /* a unit or a name */
	double scale;
	struct bytes cpus;
};

struct stat_config_body {
	uint64_t grouping; /* perf's aggr_mode */
	uint64_t interval_ms;
	bool scales;
};

/* The figures run from the start of the recording. */
struct counter_reading {
	uint64_t value, enabled, running;
};

struct stat_body {
	uint64_t id;
	uint32_t cpu; /* its number, or before perf 5.17 its index in the map */
	uint32_t thread_index;
	struct counter_reading reading;
};

struct stat_round_body {
	bool is_final;
	uint64_t time; /* since the start */
};

bool decode_event_update(const struct record *record, struct event_update_body *out);
bool decode_stat_config(const struct record *record, struct stat_config_body *out);
bool decode_stat(const struct record *record, struct stat_body *out);
bool decode_stat_round(const struct record *record, struct stat_round_body *out);
